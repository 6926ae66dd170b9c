"""CPU time a page for the whole job, beside Scrapy and a bare loop.

Each crawler runs in its own process against eight loopback hosts, twice: on one page a host, and
on many. The difference leaves out the cost of starting. Needs `pip install scrapy`, and POSIX.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.common import parser
from benchmarks.crawling.generated_site import RECORDS, directories
from whodoes import catalog_status

HOSTS = 8
ROUNDS = 3
RIVALS = {
    "tuned": "Scrapy, tuned",
    "stock": "Scrapy with LinkExtractor",
    "bare": "aiohttp and selectolax",
}


def cpu_seconds(name: str, size: int) -> float:
    """Crawl a directory whole, and check that nothing was skipped."""
    with directories(HOSTS, size) as seeds, tempfile.TemporaryDirectory() as scratch:
        db = Path(scratch, "speed.db")
        if name in RIVALS:
            command = ["-m", "benchmarks.crawling.other_crawlers", name, *seeds]
        else:
            command = ["-m", "whodoes", "crawl", *seeds, "--ontology", "transport"]
            command += ["--matcher", name, "--db", db, "--delay", "0"]
        before = os.times()
        done = subprocess.run([sys.executable, *command], capture_output=True, check=True)
        after = os.times()
        found = int(done.stdout) if name in RIVALS else catalog_status(db).records
    assert found == HOSTS * size * RECORDS, f"{name} found {found} records"
    return sum(after[2:4]) - sum(before[2:4])


def per_page(name: str, size: int) -> float:
    cpu_seconds(name, 1)  # fills the caches on disk
    start = cpu_seconds(name, 1)
    milliseconds = (cpu_seconds(name, size) - start) / (HOSTS * (size - 1)) * 1000
    label = RIVALS.get(name, f"whodoes --matcher {name}")
    print(f"{label:30}{milliseconds:7.1f} ms a page, {start:.1f} s to start", flush=True)
    return milliseconds


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument(
        "pages", nargs="?", type=int, default=250, help="pages a host (default: %(default)s)"
    )
    pages = command.parse_args().pages
    # A shared machine's speed drifts, so the two that the target is about take turns.
    turns = [(per_page("fast", pages), per_page("tuned", pages)) for _ in range(ROUNDS)]
    print("fast to tuned, by round:", ", ".join(f"{ours / theirs:.2f}" for ours, theirs in turns))
    times = dict(zip(("fast", "tuned"), map(median, zip(*turns, strict=True)), strict=True))
    times |= {name: per_page(name, max(2, pages // 4)) for name in ("stock", "bare")}
    times["semantic"] = per_page("semantic", max(2, pages // 10))
    for ours in ("fast", "semantic"):
        ratios = (f"{times[ours] / times[name]:.2f} × {label}" for name, label in RIVALS.items())
        print(f"{ours}: {', '.join(ratios)}")
