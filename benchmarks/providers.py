"""Pair precision and recall of provider merging, on generated duplicates.

python benchmarks/providers.py [SEED...]

Records arrive site by site, as in a crawl. The weights were tuned on seed 0.
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import islice
from pathlib import Path

from providers_noise import KINDS, SITES, World
from sqlalchemy import insert, select

from whodoes.catalog import Catalog, schema
from whodoes.catalog.fields import dump
from whodoes.catalog.runs import start_run
from whodoes.model import Record
from whodoes.providers import update_providers

RECORDS = 20_000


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


def merged(path: Path, found: list[tuple[int, Record]], step: int) -> list[int]:
    """Return each record's provider, with the stage run after every `step` records."""
    with new_catalog(path) as catalog:
        for start in range(0, len(found), step):
            add_records(catalog, found[start : start + step])
            update_providers(catalog)
        with catalog.reading() as connection:
            owners = select(schema.records.c.provider_id).order_by(schema.records.c.id)
            return list(connection.scalars(owners))


def pairs(labels: Iterable[Hashable]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(labels).values())


def scores(truth: list[int], providers: list[int], chosen: list[bool]) -> str:
    """Score the pairs that hold at least one chosen record."""

    def touching(labels: list[Hashable]) -> int:
        others = (label for label, keep in zip(labels, chosen, strict=True) if not keep)
        return pairs(labels) - pairs(others)

    right = touching(list(zip(truth, providers, strict=True)))
    true, found = touching(list(truth)), touching(list(providers))
    return f"{true:,} | {100 * right / found:.1f} | {100 * right / true:.1f}"


def main() -> None:
    adverts = {
        seed: sorted(islice(World(seed).advertisements(), RECORDS), key=lambda advert: advert[2])
        for seed in map(int, sys.argv[1:] or ["1", "2", "3"])
    }
    truth = [(seed, advert[0]) for seed in adverts for advert in adverts[seed]]
    kinds = [advert[1] for world in adverts.values() for advert in world]
    print("| pairs of | true pairs | precision | recall |\n|---|--:|--:|--:|")
    for step in (RECORDS, 100):
        providers = []
        for seed, world in adverts.items():
            with tempfile.TemporaryDirectory() as folder:
                found = merged(Path(folder, "w.db"), [advert[2:] for advert in world], step)
            providers += [(seed, provider) for provider in found]
        label = "all" if step == RECORDS else f"all, merged after every {step} records"
        print(f"| {label} | {scores(truth, providers, [True] * len(truth))} |")
        for kind in KINDS if step == RECORDS else ():
            print(f"| {kind} | {scores(truth, providers, [k == kind for k in kinds])} |")


if __name__ == "__main__":
    main()
