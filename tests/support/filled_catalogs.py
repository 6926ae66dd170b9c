"""Catalogs filled with given records directly, without a crawl."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import islice
from pathlib import Path

from sqlalchemy import insert

from tests.support.noisy_businesses import SITES
from whodoes.catalog import Catalog, schema
from whodoes.catalog.matches import insert_matches
from whodoes.catalog.properties import store_ontology
from whodoes.catalog.runs import start_run
from whodoes.catalog.serialization import dump
from whodoes.model import Match, Record
from whodoes.ontology import Ontology

FILL_SITES, A_PAGE = 50, 20


def new_catalog(path: Path) -> Catalog:
    catalog = Catalog(path, create=True)
    with catalog.writing() as connection:
        start_run(connection, "import", {})
        names = [{"name": f"directory{site}.example"} for site in range(SITES)]
        connection.execute(insert(schema.sites), names)
    return catalog


def add_records(catalog: Catalog, found: Iterable[tuple[int, Record]]) -> None:
    rows = [{"site_id": site + 1, "name": r.name, "fields": dump(r)} for site, r in found]
    with catalog.writing() as connection:
        connection.execute(insert(schema.records).values(first_run_id=1, to_classify=False), rows)


def pairs(labels: Iterable[Hashable]) -> int:
    """Count the pairs that share a label."""
    return sum(size * (size - 1) // 2 for size in Counter(labels).values())


def fill(
    catalog: Catalog, ontology: Ontology, found: Iterable[tuple[Record, Sequence[Match]]]
) -> None:
    """Add records with ids from 1, with pages and matches, and leave them queued for the index."""
    with catalog.writing() as connection:
        store_ontology(connection, ontology)
        run = start_run(connection, "import", {}, None)
        names = [{"name": f"site{n}.example"} for n in range(FILL_SITES)]
        connection.execute(insert(schema.sites), names)
    numbered = enumerate(found, 1)
    while batch := list(islice(numbered, 500 * A_PAGE)):
        pages = [key for key, _ in batch[::A_PAGE]]
        blank = {"run_id": run, "fetched_at": 0, "title": "", "noindex": False, "links": b""}
        done = {"first_run_id": run, "to_classify": False, "to_merge": False}
        rows = {
            schema.urls: [
                {"id": n, "key": n, "url": f"/{n}", "depth": 0, "state": "fetched"} for n in pages
            ],
            schema.pages: [blank | {"id": n, "digest": n} for n in pages],
            schema.records: [
                done | {"id": n, "site_id": 1 + n % FILL_SITES, "name": r.name, "fields": dump(r)}
                for n, (r, _) in batch
            ],
            schema.sightings: [
                {"page_id": n - (n - 1) % A_PAGE, "record_id": n, "run_id": run, "fields": {}}
                for n, _ in batch
            ],
        }
        with catalog.writing() as connection:
            for table, values in rows.items():
                connection.execute(insert(table), values)
            insert_matches(connection, {n: matches for n, (_, matches) in batch})
