import math
import threading
from contextlib import ExitStack, closing
from functools import partial
from itertools import pairwise

import pytest

from tests.support.command import Background
from tests.support.directory import listing, name, write_ontology
from tests.support.postgresql import PASSWORD
from tests.support.server import Reply


class Web:
    """Sites that link to each other and to the same outside pages, so that workers collide.

    With no size they grow until `close`, so a crawl lasts as long as its test needs and no longer.
    """

    def __init__(self, serve, hosts, size=math.inf):
        self.size, self._highest, self._lock = size, 0, threading.Lock()
        self.sites = [serve({"*": partial(self.page, number)}) for number in range(hosts)]

    def page(self, number, request):
        if not (path := request.path[1:] or "0").isdigit():
            return Reply(status=404)
        n, links = int(path), [f"https://outside.example/{path}"]
        with self._lock:
            self._highest = max(self._highest, n)
            if n + 1 < self.size:
                links += [f"/{n + 1}", f"{self.sites[number - 1].origin}/{n + 1}"]
        first = 2 * (n * len(self.sites) + number)
        return listing([first, first + 1], links)

    def close(self):
        with self._lock:
            self.size = self._highest + 3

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


class Crawl(Background):
    def end(self, exit_code=0):
        ended = self.wait()
        output = ended.stdout + ended.stderr
        assert ended.returncode == exit_code, output
        assert "Traceback" not in output, output
        assert PASSWORD not in output
        return output


@pytest.fixture
def web(serve):
    return partial(Web, serve)


@pytest.fixture
def start(tmp_path):
    def run(web, *options, before=None):
        command = ["crawl", *(site.url for site in web.sites), "--matcher", "fast", *options]
        command += ["--ontology", write_ontology(tmp_path / "trades.csv")]
        return stack.enter_context(closing(Crawl(command, tmp_path, before=before)))

    with ExitStack() as stack:
        yield run


@pytest.fixture
def holders(work):
    """The ids of the processes that hold hosts just now."""

    def pids():
        owners = work.sql("SELECT lease_owner FROM hosts WHERE lease_owner IS NOT NULL")
        return {int(owner.split()[0]) for (owner,) in owners}

    return pids
