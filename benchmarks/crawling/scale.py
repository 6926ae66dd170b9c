"""How a crawl scales with pages, queued URLs and hosts, and how soon the command starts."""

import multiprocessing
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil

from benchmarks.common import parser
from benchmarks.crawling.generated_site import directories
from whodoes import CrawlSettings, run_crawl


def crawl(seeds: list[str], db: Path, on_progress=lambda _: None, **settings):
    chosen = CrawlSettings(**{"delay": 0} | settings)
    return run_crawl(
        seeds, "transport", db, settings=chosen, matcher="fast", on_progress=on_progress
    )


class Meter:
    """Notes pages, CPU time and the wall clock at each report of a crawl."""

    def __init__(self, every: int = 0) -> None:
        self.marks: list[tuple[int, float, float]] = []
        self._every, self._shown = every, 0

    def __call__(self, progress) -> None:
        if progress.stage != "crawling" or not progress.counts.pages:
            return
        self.marks.append((progress.counts.pages, time.process_time(), time.monotonic()))
        if (
            self._every
            and self.marks[-1][0] // self._every > self.marks[self._shown][0] // self._every
        ):
            memory = psutil.Process().memory_info().rss / 2**20
            cost = self.cpu_a_page(self._shown)
            print(f"up to {self.marks[-1][0]:7,} pages: {cost:.1f} ms, {memory:.0f} MB", flush=True)
            self._shown = len(self.marks) - 1

    def since(self, start: int) -> list[float]:
        return [last - first for first, last in zip(self.marks[start], self.marks[-1], strict=True)]

    def cpu_a_page(self, start: int = 0) -> float:
        pages, cpu, _ = self.since(start)
        return 1000 * cpu / pages


def pages(db: Path, real: int, copies: int) -> None:
    """Crawl `real` pages, grow the catalog by copying its rows, and crawl a tenth as many again.

    With no copies, give a large number: that is one long crawl, shown tenth by tenth.
    """
    tenth = real // 10
    with directories(8, real // 5) as seeds:
        in_new_process(measure_crawl, seeds, db, real, tenth)
        if copies:
            in_new_process(copy_rows, db, copies)
            in_new_process(measure_crawl, seeds, db, tenth, tenth)


def in_new_process(job, *arguments) -> None:
    """Run a job in a process of its own, so that no other's memory counts."""
    process = multiprocessing.get_context("spawn").Process(target=job, args=arguments)
    process.start()
    process.join()
    assert process.exitcode == 0


def measure_crawl(seeds: list[str], db: Path, limit: int, step: int) -> None:
    meter = Meter(every=step - 20)
    summary = crawl(seeds, db, meter, max_pages=limit)
    stages = 1000 * (time.process_time() - meter.marks[-1][1]) / limit
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{summary.status.pages:,} pages, {summary.status.records:,} records, "
        f"{db.stat().st_size / 2**20:,.0f} MB on disk: {meter.cpu_a_page():.1f} ms a page, "
        f"and {stages:.1f} in the stages; peak memory {peak:.0f} MB",
        flush=True,
    )


def copy_rows(db: Path, copies: int) -> None:
    """Repeat all that was fetched and found, under new ids and new random keys."""
    tables = ("urls", "pages", "records", "record_keys", "sightings", "matches", "blocks")
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("PRAGMA cache_size = -2000000")
        [[step]] = connection.execute("SELECT max(seq) FROM sqlite_sequence")
        for table in tables:
            names = [row[1] for row in connection.execute(f"PRAGMA table_info({table})")]
            ids = [name for name in names if name in ("id", "record_id", "page_id", "provider_id")]
            values = dict.fromkeys(names) | {name: f"{name} + :shift" for name in ids}
            values |= {"key": "random()"} if "key" in names else {}
            columns = ", ".join(value or name for name, value in values.items())
            done = " AND state != 'queued'" if table == "urls" else ""
            for copy in range(1, copies + 1):
                connection.execute(
                    f"INSERT INTO {table} SELECT {columns} FROM {table} "
                    f"WHERE {ids[0]} <= :step{done}",
                    {"shift": copy * step, "step": step},
                )
        connection.commit()
        connection.execute("PRAGMA journal_mode = WAL")


def frontier(db: Path) -> None:
    """The same crawl before and after 5 million URLs of low priority join its host's queue."""
    with directories(1, 2000) as seeds:
        before, after = Meter(), Meter()
        crawl(seeds, db, before, max_pages=400)
        with closing(sqlite3.connect(db)) as connection, connection:
            connection.execute(
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000000) "
                "INSERT INTO urls (key, url, host_id, depth, priority, state) "
                "SELECT random(), ? || i, 1, 3, -100 - i % 1000, 'queued' FROM n",
                [seeds[0] + "?filler="],
            )
        crawl(seeds, db, after, max_pages=400)
    small, large = before.cpu_a_page(), after.cpu_a_page()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{small:.1f} ms a page, then {large:.1f}: ratio {large / small:.2f}; peak {peak:.0f} MB")


def hosts(db: Path) -> None:
    """500 hosts that take half a second to answer, at the default pace."""
    meter = Meter()
    with directories(500, 1000, latency=0.5) as seeds:
        crawl(seeds, db, meter, delay=1, max_pages=2500)
    count, cpu, wall = meter.since(0)
    print(f"{count / wall:.0f} pages a second, with the CPU busy for {cpu / wall:.0%} of the time")


def start(_: Path) -> None:
    def fastest(*arguments: str) -> float:
        times = []
        for _ in range(10):
            began = time.perf_counter()
            subprocess.run([sys.executable, *arguments], capture_output=True, check=True)
            times.append(time.perf_counter() - began)
        return min(times)

    ours, python = fastest("-m", "whodoes", "--help"), fastest("-c", "import typer.rich_utils")
    print(f"whodoes --help {ours:.2f} s; Python with typer alone {python:.2f} s")


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("part", choices=("pages", "frontier", "hosts", "start"))
    command.add_argument(
        "count",
        nargs="?",
        type=int,
        default=10_000,
        help="for pages: how many to crawl (default: %(default)s)",
    )
    command.add_argument(
        "copies",
        nargs="?",
        type=int,
        default=9,
        help="for pages: how often to copy their rows (default: %(default)s)",
    )
    given = command.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "scale.db")
        if given.part == "pages":
            pages(path, given.count, given.copies)
        else:
            {"frontier": frontier, "hosts": hosts, "start": start}[given.part](path)
