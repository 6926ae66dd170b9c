"""CPU time and memory of the provider stage, beside the time to store the same records."""

import tempfile
import time
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

import psutil

from benchmarks.common import parser
from tests.support.filled_catalogs import add_records, new_catalog
from tests.support.noisy_businesses import World
from whodoes.catalog.providers import update_providers
from whodoes.model import Record

STEP = 10_000


def adverts(size: int, *, duplicates: bool) -> Iterator[tuple[int, Record]]:
    found = World(1, towns=max(150, size // 130)).advertisements()
    if not duplicates:
        found = (next(group) for _, group in groupby(found, lambda advert: advert[0]))
    return (advert[2:] for advert in islice(found, size))


def main(largest: int) -> None:
    print(
        "| records | storing, µs | merging, µs | of the last 10,000 | memory, first and last, MB |"
    )
    print("|---|--:|--:|--:|--:|")
    for size, duplicates in ((min(largest, 50_000), False), (largest, True)):
        label = "with duplicates" if duplicates else "one for each business"
        found, storing, merging, memory = adverts(size, duplicates=duplicates), 0.0, [], []
        with tempfile.TemporaryDirectory() as folder, new_catalog(Path(folder, "w.db")) as catalog:
            while step := list(islice(found, STEP)):
                started = time.process_time()
                add_records(catalog, step)
                stored = time.process_time()
                update_providers(catalog)
                storing += stored - started
                merging.append(time.process_time() - stored)
                memory.append(psutil.Process().memory_info().rss >> 20)
        times = (storing / size, sum(merging) / size, merging[-1] / (size % STEP or STEP))
        cells = " | ".join(f"{seconds * 1e6:.0f}" for seconds in times)
        print(f"| {size:,}, {label} | {cells} | {memory[0]}, {memory[-1]} |", flush=True)


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument(
        "records",
        nargs="?",
        type=int,
        default=50_000,
        help="how many to merge (default: %(default)s)",
    )
    main(command.parse_args().records)
