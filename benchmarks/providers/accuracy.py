"""Pair precision and recall of provider merging, on generated duplicates.

Records arrive site by site, as in a crawl. The weights were tuned on seed 0.
"""

import tempfile
from collections.abc import Hashable
from itertools import islice
from pathlib import Path

from sqlalchemy import select

from benchmarks.common import parser
from tests.support.filled_catalogs import add_records, new_catalog, pairs
from tests.support.noisy_businesses import KINDS, World
from whodoes.catalog import schema
from whodoes.catalog.providers import update_providers
from whodoes.model import Record

RECORDS = 20_000


def merged(path: Path, found: list[tuple[int, Record]], step: int) -> list[int]:
    """Return each record's provider, with the stage run after every `step` records."""
    with new_catalog(path) as catalog:
        for start in range(0, len(found), step):
            add_records(catalog, found[start : start + step])
            update_providers(catalog)
        with catalog.reading() as connection:
            owners = select(schema.records.c.provider_id).order_by(schema.records.c.id)
            return list(connection.scalars(owners))


def scores(truth: list[int], providers: list[int], chosen: list[bool]) -> str:
    """Score the pairs that hold at least one chosen record."""

    def touching(labels: list[Hashable]) -> int:
        others = (label for label, keep in zip(labels, chosen, strict=True) if not keep)
        return pairs(labels) - pairs(others)

    right = touching(list(zip(truth, providers, strict=True)))
    true, found = touching(list(truth)), touching(list(providers))
    return f"{true:,} | {100 * right / found:.1f} | {100 * right / true:.1f}"


def main(seeds: list[int]) -> None:
    adverts = {
        seed: sorted(islice(World(seed).advertisements(), RECORDS), key=lambda advert: advert[2])
        for seed in seeds
    }
    truth = [(seed, advert[0]) for seed in adverts for advert in adverts[seed]]
    kinds = [advert[1] for world in adverts.values() for advert in world]
    print("| pairs of | true pairs | precision | recall |\n|---|--:|--:|--:|")
    for step in (RECORDS, 1000):
        providers = []
        for seed, world in adverts.items():
            with tempfile.TemporaryDirectory() as folder:
                found = merged(Path(folder, "w.db"), [advert[2:] for advert in world], step)
            providers += [(seed, provider) for provider in found]
        label = "all" if step == RECORDS else f"all, merged after every {step:,} records"
        print(f"| {label} | {scores(truth, providers, [True] * len(truth))} |")
        for kind in KINDS if step == RECORDS else ():
            print(f"| {kind} | {scores(truth, providers, [k == kind for k in kinds])} |")


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("seeds", nargs="*", type=int, default=[1, 2, 3], help="default: 1 2 3")
    main(command.parse_args().seeds)
