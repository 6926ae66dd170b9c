"""The CPU time of a whole crawl of the saved real sites, beside Scrapy's.

whodoes extracts, classifies against `transport`, stores, merges and indexes. Scrapy only follows
the same sites' links. Start-up counts for both, and both stop at 400 pages of a site. Each round
begins with a cache that holds the models and the ontology's vectors, and nothing of these sites.
Needs `pip install scrapy`, and POSIX.
"""

import os
import shutil
import sys
from pathlib import Path
from statistics import median
from subprocess import DEVNULL, Popen
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.common import parser, print_row
from benchmarks.crawling.saved_sites import read_truths, serving, start_url
from tests.support.server import Site

MATCHERS = ("fast", "semantic")
PAGES_A_SITE = 400
# One in English and one not, so that both encoders embed the ontology.
FIRMS = """name,description,address
Acme Freight,Refrigerated road freight and warehousing,"1 Mill Lane, Leeds, United Kingdom"
Spedition Nord,"Wir transportieren Stückgut und Paletten, und lagern Ihre Waren bei uns ein",
"""


class Cost(NamedTuple):
    seconds: float
    requests: float
    megabytes: float


def _run(arguments: list[object], proxy: Site, cache: Path) -> Cost:
    proxy.hits.clear()
    env = os.environ | {"WHODOES_CACHE": str(cache)}
    process = Popen([sys.executable, "-m", *map(str, arguments)], stdout=DEVNULL, env=env)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed")
    return Cost(usage.ru_utime + usage.ru_stime, len(proxy.hits), usage.ru_maxrss / 1024)


def _prepared_cache(folder: Path, proxy: Site) -> Path:
    (firms := folder / "firms.csv").write_text(FIRMS, "utf-8")
    for matcher in MATCHERS:
        options = [
            "--ontology",
            "transport",
            "--matcher",
            matcher,
            "--db",
            folder / matcher,
        ]
        _run(["whodoes", "import", firms, *options], proxy, folder / "cache")
    return folder / "cache"


def _crawl(name: str, seeds: list[str], proxy: Site, cache: Path) -> Cost:
    if name == "Scrapy":
        arguments = ["benchmarks.crawling.scrapy_links", proxy.origin, PAGES_A_SITE, *seeds]
        return _run(arguments, proxy, cache)
    with TemporaryDirectory() as folder:
        options = ["--ontology", "transport", "--matcher", name, "--db", Path(folder, "sites.db")]
        options += ["--delay", 0, "--max-pages-per-site", PAGES_A_SITE, "--proxy", proxy.origin]
        copy = shutil.copytree(cache, Path(folder, "cache"))
        return _run(["whodoes", "crawl", *seeds, *options], proxy, copy)


def main(rounds: int) -> None:
    truths = read_truths()
    seeds = [start_url(truth) for truth in truths]
    with serving(truths) as proxy, TemporaryDirectory() as folder:
        cache = _prepared_cache(Path(folder), proxy)
        # A shared machine's speed drifts, so the crawlers take turns.
        names = ("Scrapy", *MATCHERS)
        turns = [{x: _crawl(x, seeds, proxy, cache) for x in names} for _ in range(rounds)]
    print_row("crawler", "CPU, s", "requests", "peak memory, MB", "times Scrapy's CPU, by round")
    for name in names:
        cost = Cost(*map(median, zip(*(turn[name] for turn in turns), strict=True)))
        ratios = ", ".join(f"{turn[name].seconds / turn['Scrapy'].seconds:.2f}" for turn in turns)
        print_row(name, cost.seconds, round(cost.requests), round(cost.megabytes), ratios)


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("rounds", nargs="?", type=int, default=3, help="default: %(default)s")
    main(command.parse_args().rounds)
