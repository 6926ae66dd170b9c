"""Several processes on one catalog, killed, frozen and cut off from their database."""

import os
import signal
import sys
import threading
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest

from tests.support.directory import TRADES, listing
from tests.support.waiting import eventually
from whodoes import CrawlSettings, catalog_status, run_crawl
from whodoes.catalog import Catalog
from whodoes.catalog.runs import ask_to_stop
from whodoes.errors import UsageError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
both = pytest.mark.parametrize("work", ["sqlite", "postgresql"], indirect=True)
on_postgresql = pytest.mark.parametrize("work", ["postgresql"], indirect=True)


def other_worker(crawl, sites, holders, but=()):
    """Wait until a worker other than the command's own process holds a host."""
    crawl.until(lambda: sites.requests)
    return crawl.until(lambda: holders() - {crawl.pid, *but}).pop()


@both
def test_the_pace_and_the_budget_hold_across_workers(web, work, start, holders):
    sites = web(2)
    crawl = start(sites, "--workers", 2, "--delay", 0.2, "--max-pages", 9000)
    other_worker(crawl, sites, holders)
    # A small budget might be spent before the second worker has started.
    limit = sites.requests + 20
    work.sql("UPDATE runs SET budget = budget - ?", 9000 - limit)
    assert "Stopped at the page limit" in crawl.end()
    assert sites.requests == catalog_status(work.db).pages == limit
    assert all(max(Counter(site.paths).values()) == 1 for site in sites.sites)
    assert sites.shortest_pause >= 0.199
    assert holders() == set()


@on_postgresql
def test_a_killed_worker_and_a_crashed_server_lose_nothing(web, work, start, holders, postgresql):
    sites = web(2)
    crawl = start(sites, "--workers", 2, "--delay", 0.2)
    os.kill(killed := other_worker(crawl, sites, holders), signal.SIGKILL)
    other_worker(crawl, sites, holders, but=[killed])
    postgresql.stop("immediate")
    time.sleep(1)
    postgresql.start()
    sites.close()
    assert "Worker 2 has died" in crawl.end()
    sites.assert_all_in(work)
    assert sites.shortest_pause >= 0.199


@on_postgresql
def test_a_worker_frozen_past_its_lease_cannot_commit(web, work, start, holders):
    sites, asked, thawed = web(2, 4), threading.Event(), threading.Event()

    def stale_answer(site):
        def answer(request):
            del site.pages["/1"]
            owner = "SELECT lease_owner FROM hosts WHERE name = ?"
            [(name,)] = work.sql(owner, site.origin.partition("//")[2])
            if int(name.split()[0]) == crawl.pid:
                asked.wait(100)  # or this process would finish, and take the other site too
                return site.pages["*"](request)
            asked.set()
            thawed.wait(100)
            return listing([900, 901])

        return answer

    for site in sites.sites:
        site.pages["/1"] = stale_answer(site)
    crawl = start(sites, "--workers", 2, "--delay", 0.05, "--timeout", 200)
    crawl.until(asked.is_set)
    frozen = psutil.Process(other_worker(crawl, sites, holders))
    frozen.suspend()
    work.sql("UPDATE hosts SET lease_until = 0 WHERE lease_owner LIKE ?", f"{frozen.pid} %")
    crawl.until(lambda: frozen.pid not in holders())
    frozen.resume()
    thawed.set()
    crawl.end()
    sites.assert_all_in(work)


@pytest.mark.sqlite
def test_workers_end_with_their_parent(web, work, start, holders):
    sites = web(2)
    crawl = start(sites, "--workers", 2, "--delay", 0.2)
    worker = psutil.Process(other_worker(crawl, sites, holders))
    os.kill(crawl.pid, signal.SIGKILL)
    crawl.end(-signal.SIGKILL)
    eventually(lambda: has_ended(worker))
    assert worker.pid not in holders()


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_any_process_can_pause_a_crawl_and_the_same_call_resumes(web, work):
    sites = web(1, 6)

    def pause(_):
        with Catalog(work.db) as catalog, catalog.writing() as connection:
            ask_to_stop(connection, 1)

    settings = CrawlSettings(delay=0.2)
    paused = run_crawl(
        sites.sites[0].url, TRADES, work.db, settings=settings, matcher="fast", on_progress=pause
    )
    assert paused.outcome == "paused"
    assert sites.requests < 6
    assert work.crawl(*sites.sites).outcome == "finished"
    sites.assert_all_in(work)


@pytest.mark.sqlite
def test_what_workers_cannot_share_is_refused_before_a_catalog_is_made(work):
    class Local:
        name = "local"

    for settings, advice in (
        ({"workers": 0}, "from 1 to 64"),
        ({"workers": 2, "warc": work.folder / "a.warc"}, "`warc`"),
        ({"workers": 2, "strategy": Local()}, "import"),
        ({"workers": 2, "cluster": "tcp://127.0.0.1:1"}, "Leave out `workers`"),
        ({"cluster": "tcp://127.0.0.1:1"}, "PostgreSQL"),
    ):
        with pytest.raises(UsageError, match=advice):
            work.crawl("http://127.0.0.1:1/", **settings)
    assert not work.db.exists()
