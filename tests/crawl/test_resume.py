"""Real processes are interrupted, killed and starved in the middle of a crawl."""

import os
import random
import signal
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing
from functools import partial
from itertools import pairwise
from pathlib import Path

import psutil
import pytest

from tests.support.command import Background
from tests.support.directory import listing, name, write_ontology
from whodoes import search_catalog

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def directory(size):
    """A tree of pages with two records each."""
    return {
        f"/{n or ''}": listing(
            [2 * n, 2 * n + 1], [f"/{c}" for c in (2 * n + 1, 2 * n + 2) if c < size]
        )
        for n in range(size)
    }


@pytest.fixture
def start(tmp_path):
    def run(site, delay=0, before=None):
        command = ["crawl", site.url, "--delay", delay, "--ontology", ontology, "--matcher", "fast"]
        return stack.enter_context(closing(Background(command, tmp_path, before=before)))

    ontology = write_ontology(tmp_path / "trades.csv")
    with ExitStack() as stack:
        yield run


def assert_whole(work, site, size):
    assert work.names() == sorted(map(name, range(2 * size)))
    assert work.report(site).fetched == size
    if isinstance(work.db, Path):
        assert work.sql("PRAGMA integrity_check") == [("ok",)]


def test_kills_at_random_moments_lose_nothing_and_double_nothing(serve, work, start):
    site, chance = serve(directory(60)), random.Random(7)
    for more in chance.sample(range(1, 12), 4):
        requests, process = len(site.paths) + more, start(site)
        while len(site.paths) < requests:
            assert psutil.pid_exists(process.pid), process.wait()
            time.sleep(0.002)
        time.sleep(chance.uniform(0, 0.02))
        process.wait(0)
    # Were the dead worker's lease not taken over at once, this run would reach its time limit.
    assert work.crawl(site, ontology=None, max_time=100).outcome == "finished"
    assert_whole(work, site, 60)
    assert len(site.paths) <= 60 + 4


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_an_interrupted_crawl_stops_cleanly_is_searchable_and_resumes(serve, work, start, stop):
    site = serve(directory(20))
    process = start(site, 0.1, partial(signal.signal, signal.SIGINT, signal.default_int_handler))
    process.until(lambda: len(site.paths) >= 5)
    os.kill(process.pid, getattr(signal, stop))
    ended = process.wait()
    assert ended.returncode == 130
    assert "the same command" in ended.stderr
    assert "Traceback" not in ended.stderr
    assert work.sql("SELECT lease_token FROM hosts") == [(None,)]
    assert search_catalog("refrigerated", work.db)
    work.crawl(site, ontology=None)
    assert_whole(work, site, 20)
    assert len(site.paths) <= 21


def test_two_crawls_on_one_catalog_share_the_work_and_the_pace(serve, work, start):
    site = serve(directory(20))
    processes = [start(site, 0.1), start(site, 0.1)]
    assert [process.wait().returncode for process in processes] == [0, 0]
    assert_whole(work, site, 20)
    assert max(Counter(site.paths).values()) == 1
    assert min(later.time - earlier.time for earlier, later in pairwise(site.hits)) >= 0.099


def test_a_worker_that_lost_its_lease_cannot_commit(serve, work, start):
    def stale_answer(handler):
        site.pages["/1"] = directory(3)["/1"]
        asked.set()
        taken_over.wait(100)
        return listing([90, 91])

    asked, taken_over = threading.Event(), threading.Event()
    site = serve(directory(3) | {"/1": stale_answer})
    process = start(site)
    assert asked.wait(100)
    work.sql("UPDATE hosts SET lease_until = 0, lease_token = 'another worker'")
    taken_over.set()
    assert process.wait().returncode == 0
    assert_whole(work, site, 3)


@pytest.mark.sqlite
def test_a_full_disk_is_one_clear_line_and_loses_nothing(serve, work, start):
    import resource

    small_disk = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))
    site = serve(directory(40))
    work.crawl(site, ontology=write_ontology(work.folder / "trades.csv"), max_pages=1)
    ended = start(site, before=small_disk).wait()
    assert ended.returncode == 1
    assert "full" in ended.stderr.splitlines()[-1]
    assert "Traceback" not in ended.stderr
    assert 1 < len(site.paths) < 40
    work.crawl(site, ontology=None)
    assert_whole(work, site, 40)
