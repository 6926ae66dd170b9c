"""The requests that a crawl of a generated directory needs for 90% of the wanted providers."""

import tempfile
from pathlib import Path

from benchmarks.common import parser
from benchmarks.focus.page_server import serving
from tests.support.trade_directory import Directory
from whodoes import CrawlSettings, run_crawl

VARIANTS = {"plain": {}, "opaque": {"opaque": True}, "decoy": {"decoy": True}}
VARIANTS["both"] = VARIANTS["opaque"] | VARIANTS["decoy"]
VARIANTS["bare"] = VARIANTS["both"] | {"bare": True}
BUDGET, SLICE = 2000, 200


def crawl(directory, strategy="focused"):
    """Return the requests until 90% of the providers were seen, and 90% of their profiles read."""
    with serving(directory.pages.get) as (origin, asked), tempfile.TemporaryDirectory() as folder:
        seed, db = f"{origin}/", Path(folder, "focus.db")
        for spent in range(0, BUDGET, SLICE):  # in slices, so as to stop once the goal is met
            settings = CrawlSettings(
                max_pages=min(SLICE, BUDGET - spent), delay=0, strategy=strategy
            )
            run_crawl(seed, directory.ontology, db, settings=settings, matcher="fast")
            if all(needed := directory.requests_for(0.9, asked)):
                break
    return needed


def main(seeds):
    print(f"{'site':8}{'trade':26}{'providers':>10}{'profiles':>10}")
    for seed in seeds:
        for number, (name, variant) in enumerate(VARIANTS.items()):
            directory = Directory(seed=seed * len(VARIANTS) + number, **variant)
            needed = (f"{requests or f'>{BUDGET}':>10}" for requests in crawl(directory))
            print(f"{name:8}{directory.trade:26}", *needed, sep="", flush=True)


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument(
        "seeds", nargs="*", type=int, default=[0], help="each gives another layout and trade"
    )
    main(command.parse_args().seeds)
