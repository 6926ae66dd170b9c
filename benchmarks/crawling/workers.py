"""What more worker processes gain.

`speed` times the whole command with one worker and with two, on both databases. `commits` finds
what PostgreSQL sustains when the pages have been read beforehand. Needs the `dev` extra.
"""

import multiprocessing
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from sqlalchemy import func, select, update

from benchmarks.common import parser
from benchmarks.crawling.generated_site import RECORDS, Directory, directories
from tests.support.postgresql import Server, cpu_seconds
from whodoes import CrawlSettings, catalog_status, run_crawl
from whodoes.catalog import Catalog
from whodoes.catalog.forgotten import Forgotten
from whodoes.catalog.retry import Retry
from whodoes.catalog.runs import Counts, add_counts
from whodoes.catalog.schema import pages, runs
from whodoes.crawl import leases
from whodoes.crawl.intake import Intake
from whodoes.crawl.recorder import Recorder
from whodoes.crawl.scope import Scope
from whodoes.crawl.topic import Topic
from whodoes.errors import CatalogBusyError
from whodoes.fetch.response import Response
from whodoes.pipeline.matching import stored_matching
from whodoes.pipeline.process_tuning import tuned

HOSTS = 8


def pages_a_second(seeds: list[str], db: str, workers: int, count: int) -> tuple[float, float]:
    """Return the rate from the first page to the last, and that of the whole command."""
    command = [sys.executable, "-m", "whodoes", "crawl", *seeds, "--ontology", "transport"]
    command += ["--matcher", "fast", "--delay", "0", "--db", db, "--workers", str(workers)]
    started = time.monotonic()
    subprocess.run(command, capture_output=True, check=True)
    seconds = time.monotonic() - started
    assert catalog_status(db).records == count * RECORDS
    span = select(func.max(pages.c.fetched_at) - func.min(pages.c.fetched_at))
    with Catalog(db) as catalog, catalog.reading() as connection:
        return count / connection.scalar(span), count / seconds


def speed(server: Server, size: int) -> None:
    with directories(HOSTS, size) as seeds, tempfile.TemporaryDirectory() as scratch:
        places = {
            "SQLite": [str(Path(scratch, name)) for name in "ab"],
            "PostgreSQL": [server.new_database(), server.new_database()],
        }
        for name, dbs in places.items():
            rates = [pages_a_second(seeds, db, n, HOSTS * size) for n, db in enumerate(dbs, 1)]
            for what, one, two in zip(("fetching", "in all"), *rates, strict=True):
                print(f"{name}, {what}: {one:.1f} and {two:.1f} pages a second, {two / one:.2f} ×")


def commit_pages(db: str, size: int, gate) -> None:
    """Lease a host, read its pages, and commit them between the first two stops at the `gate`."""
    with Catalog(db) as catalog, tuned():
        with catalog.committing() as connection:
            matching, forgotten = stored_matching(connection), Forgotten(connection)
            [lease] = leases.take_leases(connection, 1, leases.process_name(), 1)
        settings = CrawlSettings()
        intake = Intake(settings, matching.matcher, Topic(matching.ontology), forgotten, final=True)
        recorder = Recorder(1, settings, Scope(settings, forgotten), intake)
        directory, readings = Directory(size), {}
        for number in range(size):
            url, html = f"http://{lease.host}/list/{number}", directory.page(lease.host_id, number)
            readings[url] = intake.read(Response(url, 200, {}, html.encode()), lease.site_id)
        with catalog.reading() as connection:
            recorder.run_sites.load(connection)
            task = recorder.next_task(connection, lease.host_id)
        gate.wait()
        for _ in range(size):
            task = Retry()(lambda task=task: commit(catalog, recorder, lease, task, readings))
        gate.wait()
        gate.wait()  # the server's processes must live until their time has been read


def commit(catalog, recorder, lease, task, readings):
    try:
        with catalog.committing(lease.site_id) as connection:
            leases.check(connection, lease, 0)
            recorder.page(connection, task, lease.site_id, readings[task.url], ())
            return recorder.next_task(connection, lease.host_id)
    except CatalogBusyError:
        recorder.frontier.clear_cache()
        raise


def commits(server: Server, size: int) -> None:
    for writers in (1, 2, 4):
        db = server.new_database()
        seeds = [f"http://127.0.0.1:{port}/list/0" for port in range(1, writers + 1)]
        run_crawl(seeds, "transport", db, settings=CrawlSettings(max_pages=0), matcher="fast")
        with Catalog(db) as catalog, catalog.writing() as connection:
            connection.execute(update(runs).values(budget=None))
        gate = multiprocessing.Barrier(writers + 1)
        for _ in range(writers):
            multiprocessing.Process(target=commit_pages, args=(db, size, gate), daemon=True).start()
        gate.wait(600)
        started, spent = time.monotonic(), cpu_seconds(server.pid)
        gate.wait(600)
        seconds, spent = time.monotonic() - started, cpu_seconds(server.pid) - spent
        gate.wait()
        count = catalog_status(db).pages
        assert count == writers * size
        print(
            f"{writers} writers: {count / seconds:.0f} pages a second; "
            f"the server spends {1000 * spent / count:.1f} ms on each"
        )
    print(f"the run's counters alone: {counter_updates(db):.0f} commits a second")


def counter_updates(db: str, threads: int = 4, each: int = 1000) -> float:
    """Every commit ends on the same row, and holds it until the log is on the disk."""

    def count() -> None:
        for _ in range(each):
            with catalog.committing() as connection:
                add_counts(connection, 1, Counts(pages=1))

    with Catalog(db) as catalog, ThreadPoolExecutor(threads) as pool:
        started = time.monotonic()
        for done in [pool.submit(count) for _ in range(threads)]:
            done.result()
        return threads * each / (time.monotonic() - started)


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("part", choices=("speed", "commits"))
    command.add_argument(
        "pages", nargs="?", type=int, default=250, help="pages a host (default: %(default)s)"
    )
    given = command.parse_args()
    with closing(Server(durable=True)) as postgresql:
        {"speed": speed, "commits": commits}[given.part](postgresql, given.pages)
