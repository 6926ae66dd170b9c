"""Real processes are interrupted, killed and starved in the middle of a crawl."""

import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

from tests.support.directory import listing, name, write_ontology
from whodoes import search_catalog

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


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
    processes = []

    def run(site, delay=0, **options):
        command = [sys.executable, "-m", "whodoes", "crawl", site.url, "--delay", str(delay)]
        command += ["--ontology", write_ontology(tmp_path / "trades.csv"), "--matcher", "fast"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen(command, cwd=tmp_path, **pipes, **options))
        return processes[-1]

    yield run
    for process in processes:
        process.kill()
        process.communicate()


def wait_for(site, requests, process):
    while len(site.paths) < requests:
        assert process.poll() is None, process.communicate()
        time.sleep(0.002)


def assert_whole(work, site, size):
    assert work.names() == sorted(map(name, range(2 * size)))
    assert work.report(site).fetched == size
    if isinstance(work.db, Path):
        assert work.sql("PRAGMA integrity_check") == [("ok",)]


def test_kills_at_random_moments_lose_nothing_and_double_nothing(serve, work, start):
    site, chance = serve(directory(500)), random.Random(7)
    for requests in sorted([200, *chance.sample(range(1, 480), 3)]):
        process = start(site)
        wait_for(site, requests, process)
        time.sleep(chance.uniform(0, 0.02))
        process.kill()
        process.wait()
    # Were the dead worker's lease not taken over at once, this run would reach its time limit.
    assert work.crawl(site, ontology=None, max_time=100).outcome == "finished"
    assert_whole(work, site, 500)
    assert len(site.paths) <= 500 + 4


@posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_an_interrupted_crawl_stops_cleanly_is_searchable_and_resumes(serve, work, start, stop):
    site = serve(directory(40))
    process = start(site, 0.1, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for(site, 5, process)
    process.send_signal(getattr(signal, stop))
    _, errors = process.communicate()
    assert process.returncode == 130
    assert "the same command" in errors
    assert "Traceback" not in errors
    assert work.sql("SELECT lease_token FROM hosts") == [(None,)]
    assert search_catalog("refrigerated", work.db)
    work.crawl(site, ontology=None)
    assert_whole(work, site, 40)
    assert len(site.paths) <= 41


def test_two_crawls_on_one_catalog_share_the_work_and_the_pace(serve, work, start):
    site = serve(directory(40))
    processes = [start(site, 0.1), start(site, 0.1)]
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0, 0]
    assert_whole(work, site, 40)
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
    process.communicate()
    assert process.returncode == 0
    assert_whole(work, site, 3)


@posix
@pytest.mark.sqlite
def test_a_full_disk_is_one_clear_line_and_loses_nothing(serve, work, start):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, 1_500_000))

    site = serve(directory(100))
    work.crawl(site, ontology=write_ontology(work.folder / "trades.csv"), max_pages=1)
    process = start(site, preexec_fn=small_disk)
    _, errors = process.communicate()
    assert process.returncode == 1
    assert "full" in errors.splitlines()[-1]
    assert "Traceback" not in errors
    assert 1 < len(site.paths) < 100
    work.crawl(site, ontology=None)
    assert_whole(work, site, 100)
