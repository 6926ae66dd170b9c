"""How a job scales with pages, providers, queued URLs and hosts, and how soon the command starts.

`pages` crawls that many small pages. `stages` times each stage after a crawl, with a tenth of that
many providers and with all. Both use `--matcher fast`.
"""

import multiprocessing
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from unittest.mock import patch

import psutil
from sqlalchemy import func, select

from benchmarks.common import parser, print_row
from benchmarks.crawling.generated_site import directories
from benchmarks.crawling.small_pages import CARDS, COMPANY_PAGES, small_pages
from benchmarks.crawling.stage_costs import STAGES, multiply, peak_mb, timed_stages
from tests.support.postgresql import Server, cpu_seconds
from whodoes import CrawlSettings, FetchSettings, catalog_status, copy_catalog, run_crawl
from whodoes.catalog import Catalog
from whodoes.catalog.forgetting import forget_business
from whodoes.catalog.runs import Outcome
from whodoes.catalog.schema import records
from whodoes.pipeline.matching import open_matching
from whodoes.pipeline.progress import ignore
from whodoes.pipeline.summary import finish

SAMPLE = 1000
"""The providers that are crawled for `stages`. A tenth of them have a site of their own."""


def crawl(seeds: list[str], db: Path, on_progress=ignore, **settings):
    chosen = CrawlSettings(**{"delay": 0} | settings)
    return run_crawl(
        seeds, "transport", db, settings=chosen, matcher="fast", on_progress=on_progress
    )


class Meter:
    """Notes pages, CPU time and the wall clock at each report of a crawl."""

    def __init__(self) -> None:
        self.marks: list[tuple[int, float, float]] = []

    def __call__(self, progress) -> None:
        if progress.stage == "crawling" and progress.counts.pages:
            self.marks.append((progress.counts.pages, time.process_time(), time.monotonic()))

    def totals(self) -> list[float]:
        return [last - first for first, last in zip(self.marks[0], self.marks[-1], strict=True)]

    def cpu_a_page(self) -> float:
        pages, cpu, _ = self.totals()
        return 1000 * cpu / pages


def in_new_process(job, *arguments):
    """Run a job in a process of its own, so that no other's memory counts."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def pages(db: Path, count: int) -> None:
    """Watch the real command crawl one directory, and a quarter as many companies' pages."""
    with small_pages(count * 4 // 5, count // 5 // len(COMPANY_PAGES)) as (seeds, proxy):
        (listed := db.with_name("seeds.txt")).write_text("\n".join(seeds))
        command = [sys.executable, "-m", "whodoes", "crawl", listed, "--db", db, "--proxy", proxy]
        command += ["--ontology", "transport", "--matcher", "fast", "--delay", "0"]
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        shown, spent = 0, 0.0
        while process.status() != psutil.STATUS_ZOMBIE:
            cpu, memory = sum(process.cpu_times()[:2]), process.memory_info().rss / 2**20
            if (done := pages_so_far(db)) * 10 // count > shown * 10 // count:
                cost = 1000 * (cpu - spent) / (done - shown)
                print(f"up to {done:7,} pages: {cost:.1f} ms a page, {memory:.0f} MB", flush=True)
                shown, spent = done, cpu
            time.sleep(1)
        _, failed, used = os.wait4(process.pid, 0)
    assert not failed
    status = catalog_status(db)
    print(
        f"{status.pages:,} pages of {len(status.sites):,} sites, {status.records:,} records, "
        f"{db.stat().st_size / 2**20:,.0f} MB on disk: {used.ru_utime + used.ru_stime:.0f} s of "
        f"CPU; peak memory {used.ru_maxrss / 1024:.0f} MB"
    )


def pages_so_far(db: Path) -> int:
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{db}?mode=ro", uri=True)) as file:
        return int(file.execute("SELECT total(pages) FROM runs").fetchone()[0])
    return 0


def stages(sample: Path, count: int, *, postgresql: bool) -> None:
    """Crawl a sample, forget one business of it, and fill larger catalogs with copies of it."""
    with small_pages(SAMPLE // CARDS + 1, SAMPLE // 10) as (seeds, proxy):
        in_new_process(fetch_only, seeds, proxy, sample)
    columns = []
    with ExitStack() as stack:
        server = stack.enter_context(closing(Server(durable=True))) if postgresql else None
        for size in (count // 10, count):
            db = shutil.copy(sample, sample.with_stem(str(size)))
            multiply(db, max(1, size // SAMPLE))
            if server:
                with patch("whodoes.pipeline.copying.update_index"):
                    copy_catalog(db, db := server.new_database())
                with Catalog(db) as catalog, catalog.writing() as connection:
                    connection.exec_driver_sql("ANALYZE")  # as the server does during a crawl
            columns.append(in_new_process(measure_stages, db, server and server.pid))
    for name in columns[0]:
        print_row(name, *(f"{column[name]:,.0f}" for column in columns))


def fetch_only(seeds: list[str], proxy: str, db: Path) -> None:
    with patch("whodoes.pipeline.summary.run_stages"):
        crawl(seeds, db, fetch=FetchSettings(proxy=proxy))
    with Catalog(db) as catalog, catalog.writing() as connection:
        forget_business(connection, [connection.scalar(select(func.max(records.c.id)))])


def measure_stages(db: Path | str, server_pid: int | None) -> dict[str, float]:
    """Return the microseconds of CPU for each provider, with those of a database server."""

    def clock() -> float:
        return time.process_time() + (cpu_seconds(server_pid) if server_pid else 0)

    with timed_stages(clock) as spent, open_matching(db) as (catalog, matching):
        finish(catalog, matching, 1, Outcome.FINISHED, 0, ignore)
        with catalog.reading() as connection:
            live = select(func.count(records.c.provider_id.distinct())).where(~records.c.vanished)
            providers = connection.scalar(live)
    costs = {name: spent[name] for name in STAGES} | {"all": spent.total()}
    costs = {f"{name}, µs": seconds / providers * 1e6 for name, seconds in costs.items()}
    return {"providers": providers, **costs, "peak memory, MB": peak_mb()}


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
    peak = peak_mb()
    print(f"{small:.1f} ms a page, then {large:.1f}: ratio {large / small:.2f}; peak {peak:.0f} MB")


def hosts(db: Path) -> None:
    """500 hosts that take half a second to answer, at the default pace."""
    meter = Meter()
    with directories(500, 1000, latency=0.5) as seeds:
        crawl(seeds, db, meter, delay=1, max_pages=2500)
    count, cpu, wall = meter.totals()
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
    command.add_argument("part", choices=("pages", "stages", "frontier", "hosts", "start"))
    command.add_argument(
        "count",
        nargs="?",
        type=int,
        default=100_000,
        help="how many pages or providers (default: %(default)s)",
    )
    command.add_argument("--postgresql", action="store_true", help="for stages: not on SQLite")
    given = command.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "scale.db")
        if given.part == "pages":
            pages(path, given.count)
        elif given.part == "stages":
            stages(path, given.count, postgresql=given.postgresql)
        else:
            {"frontier": frontier, "hosts": hosts, "start": start}[given.part](path)
