import json

import pytest

from tests.support.directory import TRADES, card, listing, name, page
from tests.support.programs import require
from tests.support.server import Reply, redirect
from whodoes import import_pages
from whodoes.errors import FileError, UnavailableError
from whodoes.fetch.browser import Renderer

pytestmark = pytest.mark.slow

SHELL = '<html lang="en-AU"><title>Us</title><div id="root"></div><script src="/app.js"></script>'
SCRIPT = """
fetch('/private/count').catch(() => {});
fetch('/data').then(r => r.json()).then(cards => { root.innerHTML = cards.join('') })
"""


@pytest.fixture
def scripted(serve):
    try:
        Renderer.check()
    except UnavailableError:
        require(False, "apt-get install chromium")
    data = json.dumps([card(number) for number in range(3)])
    return serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/": SHELL,
            "/app.js": Reply(SCRIPT, headers={"Content-Type": "text/javascript"}),
            "/data": Reply(data, headers={"Content-Type": "application/json"}),
        }
    )


def test_a_listing_built_in_javascript_is_rendered_politely_once_asked(scripted, work):
    work.crawl(scripted)
    assert (scripted.paths, work.report(scripted).why_empty) == (["/"], "needs a browser")
    scripted.hits.clear()
    work.crawl(scripted, render="auto", delay=0.3)
    assert work.names() == sorted(map(name, range(3)))
    assert scripted.paths == ["/", "/app.js", "/data"]
    assert scripted.hits[2].time - scripted.hits[1].time >= 0.3


def test_a_refresh_sees_new_data_behind_an_unchanged_shell(scripted, work):
    work.crawl(scripted, render="always")
    scripted.pages["/data"].body = json.dumps([card(number) for number in range(4)])
    assert work.crawl(scripted, render="always", refresh=True).counts.records == 1


def test_an_archive_replays_and_imports_to_the_same_records(serve, work, tmp_path):
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/": listing([0, 1], ["/old", "/private", "/missing"]),
            "/old": redirect("/new"),
            "/new": listing([2, 3]),
        }
    )
    archive = tmp_path / "crawl.warc.gz"
    work.crawl(site, warc=archive)
    records, report, asked = work.records(), work.report(site), len(site.hits)
    work.db = tmp_path / "replayed.db"
    work.crawl(site, replay=(archive,), delay=30)
    assert (work.records(), work.report(site)) == (records, report)
    work.db = tmp_path / "imported.db"
    import_pages([archive], TRADES, work.db, matcher="fast")
    assert work.records() == records
    assert len(site.hits) == asked


def test_a_folder_of_saved_pages_is_imported_once(work, tmp_path):
    folder = tmp_path / "saved"
    folder.mkdir()
    (folder / "a.html").write_text(listing([0, 1]))
    (folder / "b.htm").write_text(listing([1, 2]))
    (folder / "about.html").write_text(page("About us"))
    for new in (3, 0):
        assert import_pages([folder], TRADES, work.db, matcher="fast").counts.records == new
    assert work.record(name(2))["url"] == "file:b.htm"


@pytest.mark.sqlite
def test_an_import_of_nothing_makes_no_catalog(work, tmp_path):
    (tmp_path / "notes.txt").write_text("nothing here")
    with pytest.raises(FileError):
        import_pages([tmp_path / "notes.txt"], TRADES, work.db, matcher="fast")
    assert not work.db.exists()
