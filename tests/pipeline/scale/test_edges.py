"""Odd URLs, and the moments at which one worker's knowledge is out of date."""

import subprocess
import sys
import threading
import time

import pytest

from tests.support.directory import listing, page
from tests.support.postgresql import PASSWORD
from tests.support.server import Reply
from whodoes.catalog import Catalog
from whodoes.crawl import leases, recorder
from whodoes.errors import CatalogBusyError, UsageError
from whodoes.location import split_secrets


@pytest.mark.parametrize(
    ("url", "bare"),
    [
        ("postgres://me@corp:{}@db.example/trades", "postgres://me%40corp@db.example/trades"),
        ("postgres://me:{}@db.example/x?options=a@b", "postgres://me@db.example/x?options=a@b"),
        ("postgres://db.example:5/x?user=a@b&password={}", "postgres://db.example:5/x?user=a@b"),
    ],
)
def test_an_at_sign_elsewhere_neither_shows_the_password_nor_changes_the_host(url, bare):
    assert split_secrets(url.format(PASSWORD)) == (bare, {"password": PASSWORD})


@pytest.mark.parametrize(
    "db", ["postgresql://127.0.0.1/x?Password={}", "host=127.0.0.1 password={} dbname=x"]
)
def test_a_password_in_a_wrong_form_is_refused_unseen(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError) as refusal:
        Catalog(db.format(PASSWORD), create=True)
    assert PASSWORD not in str(refusal.value)


def test_a_shorter_way_counts_though_it_is_found_while_the_page_is_fetched(serve, work):
    asked = threading.Event()

    def slowly(_):
        asked.set()
        give_up_at = time.monotonic() + 20
        while time.monotonic() < give_up_at and not work.report(near).fetched:
            time.sleep(0.02)
        return page("Shared", ["/firms"])

    far = serve({"/": page("Home", ["/a"]), "/a": page("On", ["/b"]), "/b": slowly})
    far.pages["/firms"] = listing([1, 2])
    near = serve({"/": lambda _: asked.wait(20) and page("Near", [f"{far.origin}/b"])})
    work.crawl(far, near, max_depth=2)
    assert "/firms" in far.paths


def test_a_host_that_is_taken_over_gets_its_crawl_delay(serve, work, monkeypatch):
    rules = Reply("User-agent: *\nCrawl-delay: 0.3", headers={"Content-Type": "text/plain"})
    site = serve({"/robots.txt": rules, "/": page("Home", ["/a"]), "/a": page("More")})
    work.crawl(site, max_pages=1, sitemaps=False)
    work.sql("UPDATE hosts SET lease_token = 'lost', lease_until = 0, ready_at = 0")
    take, taken_at = leases.take_leases, []
    monkeypatch.setattr(
        leases, "take_leases", lambda *args: taken_at.append(time.monotonic()) or take(*args)
    )
    work.crawl(site, sitemaps=False)
    assert site.paths == ["/", "/a"]
    assert site.hits[-1].time - taken_at[0] >= 0.3


def test_records_outlive_a_collision_of_their_commit(serve, work, monkeypatch):
    add_counts = recorder.add_counts

    def collide_once(*_):
        monkeypatch.setattr(recorder, "add_counts", add_counts)
        raise CatalogBusyError("Collided.")

    monkeypatch.setattr(recorder, "add_counts", collide_once)
    work.crawl(serve({"/": listing(range(8))}))
    assert len(work.records()) == 8
    assert recorder.add_counts is add_counts  # the collision did happen


def test_a_url_that_lacks_its_option_is_not_quoted_with_its_password(tmp_path):
    command = [sys.executable, "-m", "whodoes", "status", f"postgresql://me:{PASSWORD}@127.0.0.1/x"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert ended.returncode == 2
    assert "postgresql://me@127.0.0.1/x" in ended.stderr
    assert PASSWORD not in ended.stdout + ended.stderr
