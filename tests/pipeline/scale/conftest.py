import subprocess
import sys
import time
from itertools import pairwise

import pytest

from tests.support.directory import listing, name, write_ontology
from tests.support.postgresql import PASSWORD


class Web:
    """Sites that link to each other and to the same outside pages, so that workers collide."""

    def __init__(self, serve, hosts, size):
        self.sites = [serve({}) for _ in range(hosts)]
        self.size = size
        for number, site in enumerate(self.sites):
            for n in range(size):
                first = 2 * (number * size + n)
                links = [f"/{child}" for child in (2 * n + 1, 2 * n + 2) if child < size]
                links += [f"{self.sites[number - 1].origin}/{(n + 3) % size or ''}"]
                links += [f"https://outside.example/{n}"]
                site.pages[f"/{n or ''}"] = listing([first, first + 1], links)

    @property
    def requests(self):
        return sum(len(site.paths) for site in self.sites)

    @property
    def shortest_pause(self):
        return min(b.time - a.time for site in self.sites for a, b in pairwise(site.hits))

    def assert_all_in(self, work):
        """The catalog is what an undisturbed crawl by one worker would have made."""
        pages = len(self.sites) * self.size
        assert work.names() == sorted(map(name, range(2 * pages)))
        assert [work.report(site).fetched for site in self.sites] == [self.size] * len(self.sites)
        assert work.sql("SELECT sum(pages), sum(records) FROM runs") == [(pages, 2 * pages)]


class Crawl:
    """The real command, in the background."""

    def __init__(self, folder, web, options):
        command = [sys.executable, "-m", "whodoes", "crawl", *(site.url for site in web.sites)]
        command += ["--ontology", write_ontology(folder / "trades.csv"), "--matcher", "fast"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self.process = subprocess.Popen([*command, *map(str, options)], cwd=folder, **pipes)

    def until(self, condition):
        give_up_at = time.monotonic() + 120
        while not (found := condition()):
            assert self.process.poll() is None, self.process.communicate()
            assert time.monotonic() < give_up_at
            time.sleep(0.1)  # each look may open a connection to the database
        return found

    def end(self, exit_code=0):
        output, _ = self.process.communicate(timeout=200)
        assert self.process.returncode == exit_code, output
        assert "Traceback" not in output, output
        assert PASSWORD not in output
        return output


@pytest.fixture
def web(serve):
    return lambda hosts, size: Web(serve, hosts, size)


@pytest.fixture
def start(tmp_path):
    crawls = []

    def run(web, *options):
        crawls.append(Crawl(tmp_path, web, options))
        return crawls[-1]

    yield run
    for crawl in crawls:
        crawl.process.kill()
        crawl.process.communicate()


@pytest.fixture
def holders(work):
    """The ids of the processes that hold hosts just now."""

    def pids():
        owners = work.sql("SELECT lease_owner FROM hosts WHERE lease_owner IS NOT NULL")
        return {int(owner.split()[0]) for (owner,) in owners}

    return pids
