"""Real crawls of the generated directory: the requests that 90% of the wanted providers take.

Arguments are seeds; each gives another layout and another wanted trade.
"""

import sys
import tempfile
from pathlib import Path

from focus_directory import Directory
from page_server import serving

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


def main():
    print(f"{'site':8}{'trade':26}{'providers':>10}{'profiles':>10}")
    for seed in map(int, sys.argv[1:] or "0"):
        for number, (name, variant) in enumerate(VARIANTS.items()):
            directory = Directory(seed=seed * len(VARIANTS) + number, **variant)
            needed = (f"{requests or f'>{BUDGET}':>10}" for requests in crawl(directory))
            print(f"{name:8}{directory.trade:26}", *needed, sep="", flush=True)


if __name__ == "__main__":
    main()
