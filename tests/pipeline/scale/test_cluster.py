"""A real Dask scheduler and real worker processes, all on 127.0.0.1."""

import os
import signal
import socket
import subprocess
import sys
import time
from functools import partial

import pytest

from tests.support.command import set_constants
from tests.support.postgresql import PASSWORD, free_port
from tests.support.waiting import eventually

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals"),
    pytest.mark.parametrize("work", ["postgresql"], indirect=True),
]

# Dask's measurements of itself, for a dashboard that nobody opens, run 150 times a second.
UNWATCHED = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "500ms",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "10s",
}


class Dask:
    def __init__(self, folder):
        self._port = free_port()
        self._folder = folder
        self.address = f"tcp://127.0.0.1:{self._port}"
        self.log = folder / "dask.log"
        self.processes = []

    def add_scheduler(self):
        process = self._start("scheduler", "--port", self._port)
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self._port)) == 0:
                    return process
            time.sleep(0.1)
        raise AssertionError(self.log.read_text())

    def add_worker(self):
        options = "--no-nanny", "--nthreads", 1, "--local-directory", self._folder
        return self._start("worker", self.address, *options)

    def _start(self, role, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *map(str, options)]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        env = os.environ | UNWATCHED
        with self.log.open("a") as log:
            self.processes.append(subprocess.Popen(command, stdout=log, stderr=log, env=env))
        return self.processes[-1]


@pytest.fixture
def dask(tmp_path):
    cluster = Dask(tmp_path)
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


@pytest.mark.long
def test_a_cluster_grows_and_outlives_a_worker_and_its_scheduler(web, work, start, holders, dask):
    sites = web(2)
    first, scheduler = dask.add_worker(), dask.add_scheduler()
    # Hosts are divided anew only when a task ends.
    short_tasks = partial(set_constants, "whodoes.pipeline.workers.cluster", SLICE_SECONDS=3)
    crawl = start(sites, "--cluster", dask.address, "--delay", 0.4, before=short_tasks)
    crawl.until(lambda: sites.requests and holders() == {first.pid})
    second = dask.add_worker()
    crawl.until(lambda: holders() == {first.pid, second.pid})

    first.kill()
    crawl.until(lambda: holders() == {second.pid})

    scheduler.kill()
    second.kill()
    dask.add_scheduler()
    third = dask.add_worker()
    crawl.until(lambda: holders() == {third.pid})
    sites.close()
    output = crawl.end()
    assert "The scheduler has gone" in output
    assert "This process does the rest" not in output
    sites.assert_all_in(work)
    assert sites.shortest_pause >= 0.399
    assert PASSWORD not in dask.log.read_text()


@pytest.mark.long
def test_an_interrupt_stops_the_workers_and_a_lost_cluster_is_done_without(
    web, work, start, holders, dask, monkeypatch, caplog
):
    sites = web(2)
    dask.add_worker()
    scheduler = dask.add_scheduler()
    crawl = start(sites, "--cluster", dask.address, "--delay", 0.2)
    crawl.until(lambda: sites.requests > 4)
    os.kill(crawl.pid, signal.SIGTERM)
    crawl.end(130)
    assert holders() == set()
    sites.close()

    def lose_the_scheduler(answer, request):
        scheduler.kill()
        # A worker outlives it, and might fetch every page before the loss is noticed.
        eventually(lambda: "This process does the rest" in caplog.text)
        return answer(request)

    for site in sites.sites:
        site.pages["*"] = partial(lose_the_scheduler, site.pages["*"])
    monkeypatch.setattr("whodoes.pipeline.workers.cluster.RECONNECT_SECONDS", 1)
    work.crawl(*sites.sites, ontology=None, cluster=dask.address, delay=0.05)
    assert "This process does the rest" in caplog.text
    sites.assert_all_in(work)
