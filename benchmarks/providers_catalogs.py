"""Catalogs filled with records directly, with no pages behind them."""

from collections import Counter
from collections.abc import Hashable, Iterable
from pathlib import Path

from sqlalchemy import insert

from whodoes.catalog import Catalog, schema
from whodoes.catalog.runs import start_run
from whodoes.catalog.serialization import dump
from whodoes.model import Record

SITES = 12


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
    return sum(size * (size - 1) // 2 for size in Counter(labels).values())
