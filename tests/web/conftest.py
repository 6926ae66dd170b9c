import os
import shutil
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.jobs import keep_jobs_here
from tests.support.programs import require
from tests.support.web import running
from whodoes import CrawlSettings, run_crawl
from whodoes.demo import build_site, serve
from whodoes.errors import UnavailableError
from whodoes.fetch.chromium import LEAN, find_chromium


@pytest.fixture(scope="session")
def demo_db(tmp_path_factory):
    """The crawled demo directory. Copy it before changing it."""
    db = Path(os.environ["WHODOES_TEST_SCRATCH"], "demo.db")  # one for all of pytest's workers
    with FileLock(f"{db}.lock"):
        if not db.exists():
            draft = tmp_path_factory.mktemp("demo") / "demo.db"
            with serve(build_site()) as url:
                run_crawl(url, "transport", draft, settings=CrawlSettings(delay=0), matcher="fast")
            shutil.copy(draft, db)
    return db


@pytest.fixture(scope="session")
def app(demo_db, tmp_path_factory):
    """One app on the demo's results, for the tests that change nothing."""
    folder = tmp_path_factory.mktemp("app")
    with running(shutil.copy(demo_db, folder), folder / "state") as app:
        yield app


@pytest.fixture(scope="session")
def viewer(app):
    return app.client("viewer")


@pytest.fixture(scope="session")
def reviewer(app):
    return app.client("reviewer")


@pytest.fixture(scope="session")
def administrator(app):
    return app.client("administrator")


@pytest.fixture
def start_app(tmp_path, request):
    """Start an app of the test's own: `start_app(copy_of=demo_db, allow_private=True)`.

    Its catalog is the one that `work` and `cli` use.
    """
    numbers = count()
    work = request.getfixturevalue("work") if "work" in request.fixturenames else None
    with ExitStack() as stack:

        def start(copy_of=None, **settings):
            db = work.db if work and not copy_of else tmp_path / "whodoes.db"
            if copy_of:
                shutil.copy(copy_of, db)
            state = tmp_path / f"whodoes.db.web{next(numbers) or ''}"
            return stack.enter_context(running(db, state, **settings))

        yield start


@pytest.fixture
def jobs_here(monkeypatch):
    keep_jobs_here(monkeypatch)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while it lives, no other event loop can run in this thread."""
    from playwright.sync_api import sync_playwright

    try:
        program = find_chromium()
    except UnavailableError:
        require(False, "apt-get install chromium")
    arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", *LEAN]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=arguments)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A Chromium tab. A console error, or a request to a second host, fails the test."""
    errors, origins = [], set()
    with browser.new_context() as context:
        context.on("console", lambda said: said.type == "error" and errors.append(said.text))
        context.on("weberror", lambda thrown: errors.append(str(thrown.error)))
        context.on("request", lambda request: origins.add(request.url.split("/")[2]))
        yield context.new_page()
    assert errors == []
    assert len(origins) <= 1, origins
