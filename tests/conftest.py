import gc
import os
import runpy
import sys
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.command import run_command
from tests.support.directory import TRADES
from tests.support.programs import require
from tests.support.server import Site
from whodoes import load_matcher
from whodoes.pipeline.process_tuning import collect_rarely
from whodoes.text.model_hub import ENGLISH_MODEL, MULTILINGUAL_MODEL, model_folder

settings.register_profile("quick", max_examples=50, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

GUARD = Path(__file__).parent / "support" / "guard"


def pytest_addoption(parser):
    parser.addoption(
        "--all-on-postgresql",
        action="store_true",
        help="Repeat every test of a catalog on PostgreSQL, and not only a sample.",
    )


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Many tests wait for a pace or another process, so more of them run than there are cores."""
    return min((os.cpu_count() or 1) + 2, 8)


def pytest_generate_tests(metafunc):
    """Run each test of a catalog on both databases, unless it says which it wants."""
    marks = list(metafunc.definition.iter_markers())
    chosen = any(
        m.name == "sqlite" or (m.name == "parametrize" and m.args[0] == "work") for m in marks
    )
    is_slow = not {"cli", "start"}.isdisjoint(metafunc.fixturenames)
    is_slow |= any(mark.name == "slow" for mark in marks)
    wanted = not is_slow or metafunc.config.getoption("--all-on-postgresql")
    if "work" in metafunc.fixturenames and wanted and not chosen:
        metafunc.parametrize("work", ["sqlite", "postgresql"], indirect=True)


def pytest_configure(config):
    collect_rarely()
    # Hundreds of processes are started, and each would compile the whole package again.
    sys.dont_write_bytecode = False
    if hasattr(config, "workerinput"):
        return  # a worker inherits the rest
    # The only connections that may leave this machine, made before the guard goes up.
    for model in (ENGLISH_MODEL, MULTILINGUAL_MODEL):
        model_folder(model)
    scratch = tempfile.TemporaryDirectory(prefix="whodoes-tests-")
    config.add_cleanup(scratch.cleanup)
    # Vectors, prepared models and the gazetteer are kept between runs.
    kept = getattr(config, "cache", None) and config.cache.mkdir("whodoes")
    os.environ["WHODOES_CACHE"] = str(kept or scratch.name)
    os.environ["WHODOES_TEST_SCRATCH"] = scratch.name
    os.environ["WHODOES_TEST_ESCAPES"] = str(Path(scratch.name, "escapes"))
    os.environ["PYTHONPATH"] = str(GUARD)
    os.environ["OMP_NUM_THREADS"] = "1"
    os.environ.pop("WHODOES_DB", None)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    runpy.run_path(str(GUARD / "sitecustomize.py"))


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all-on-postgresql"):
        repeats = set(_later_cases_on_postgresql(items))
        config.hook.pytest_deselected(items=list(repeats))
        items[:] = [item for item in items if item not in repeats]
    # A long test that started last would leave the other workers idle.
    items.sort(key=lambda item: not item.get_closest_marker("long"))


def _later_cases_on_postgresql(items):
    """The tests of one file mostly run the same queries, so its first two stand for it.

    Search, scaling and migrations have SQL of their own for each database, so they run whole.
    """
    files = defaultdict(lambda: defaultdict(lambda: {"sqlite": [], "postgresql": []}))
    for item in items:
        database = getattr(item, "callspec", None) and item.callspec.params.get("work")
        if database and item.path.parent.name not in ("search", "scale", "released"):
            files[item.path][item.originalname][database].append(item)
    for tests in files.values():
        repeated = [cases["postgresql"] for cases in tests.values() if cases["sqlite"]]
        for place, cases in enumerate(repeated):
            yield from cases[1:] if place < 2 else cases


def pytest_collection_finish():
    gc.freeze()  # so that no collection walks the modules and the tests again


@pytest.fixture(autouse=True)
def loopback_only(tmp_path_factory, monkeypatch):
    """Fail the test if it, or a process that it started, tried to leave this machine."""
    escapes = tmp_path_factory.getbasetemp() / "escapes"
    escapes.write_text("")
    monkeypatch.setenv("WHODOES_TEST_ESCAPES", str(escapes))
    yield
    assert not escapes.read_text(), "a connection tried to leave this machine"


@pytest.fixture(scope="session")
def outside_data():
    """The folder of real pages, labels and ontologies, which is not part of the project."""
    if not (folder := os.environ.get("WHODOES_TEST_DATA")):
        pytest.skip("WHODOES_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def wordnet():
    from whodoes.errors import UnavailableError
    from whodoes.research.wordnet import load_wordnet

    try:
        return load_wordnet()
    except UnavailableError:
        require(False, "apt-get install wordnet-base")


@pytest.fixture
def serve():
    """Start loopback sites: `serve({"/": "<p>Hello"})`."""
    sites = []

    def start(pages, **options):
        sites.append(Site(pages, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def cli(tmp_path):
    """Run the real command in the test's folder, and check how it exits."""

    def run(*arguments, exit_code=0, stdin="", env=None):
        done = run_command(list(map(str, arguments)), tmp_path, stdin, env)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == exit_code, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def postgresql():
    from tests.support.postgresql import Server, find_programs

    require(find_programs(), "apt-get install postgresql")
    server = Server()
    yield server
    server.close()


@pytest.fixture
def work(tmp_path, request, monkeypatch):
    """The catalog that `cli` uses by default, on each of the two databases."""
    from tests.support.catalogs import Workspace

    if getattr(request, "param", "sqlite") == "sqlite":
        yield Workspace(tmp_path)
        return
    server = request.getfixturevalue("postgresql")
    url = server.new_database()
    monkeypatch.setenv("WHODOES_DB", url)
    yield Workspace(tmp_path, url)
    server.drop(url)


@cache
def _matcher():
    return load_matcher(TRADES, "fast")


@pytest.fixture
def quick_jobs(monkeypatch):
    """For many small crawls: no retries, short waits, and one matcher that never learns."""
    from whodoes.crawl import rate_limit, recorder, worker
    from whodoes.pipeline import matching

    monkeypatch.setattr(recorder, "MAX_ATTEMPTS", 1)
    monkeypatch.setattr(rate_limit.RateLimiter, "pause", 0)
    monkeypatch.setattr(worker, "_TICK_SECONDS", 0.01)
    monkeypatch.setattr(matching, "load_matcher", lambda *_: _matcher())
