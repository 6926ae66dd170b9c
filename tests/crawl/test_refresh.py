import time

import pytest

from tests.support.directory import COLD, MOVING, card, listing, name, page
from tests.support.server import Reply, redirect
from whodoes.catalog import Catalog
from whodoes.catalog.changes import list_changes


def changes(work, since=None):
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        found = list_changes(connection, since)
        return {change.entry.record.name: (change.kind, dict(change.fields)) for change in found}


def paged(numbers, size=3):
    chunks = [numbers[start : start + size] for start in range(0, len(numbers), size)]
    return {
        f"/{n or ''}": listing(chunk, next_url=f"/{n + 1}" if n + 1 < len(chunks) else None)
        for n, chunk in enumerate(chunks)
    }


def test_only_a_refresh_revisits_and_only_what_is_old_enough(serve, work):
    site = serve(paged(range(6)))
    work.crawl(site)
    work.crawl(site)
    work.crawl(site, refresh=True, older_than=7)
    assert site.paths == ["/", "/1"]
    work.sql("UPDATE urls SET checked_at = checked_at - 8 * 86400 WHERE url LIKE '%/1'")
    work.crawl(site, refresh=True, older_than=7)
    assert site.paths == ["/", "/1", "/1"]
    work.crawl(site, refresh=True)
    assert len(site.paths) == 5


@pytest.mark.parametrize(
    ("validator", "condition"),
    [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since"), ("X-None", "X-None")],
)
def test_an_unchanged_page_is_not_processed_again(serve, work, validator, condition):
    def answer(handler):
        if handler.headers[condition] == "v1":
            return Reply(status=304)
        return Reply(listing([0, 1]), headers={validator: "v1"})

    site = serve({"/": answer})
    work.crawl(site, sitemaps=False)
    stored = work.sql("SELECT run_id, fetched_at FROM pages")
    assert work.crawl(site, refresh=True, sitemaps=False).counts.pages == 1
    assert site.hits[-1].headers[condition] == (None if validator == "X-None" else "v1")
    assert work.sql("SELECT run_id, fetched_at FROM pages") == stored
    assert changes(work) == {}


def test_shifted_pagination_changes_nothing(serve, work):
    site = serve(paged(range(2, 11)))
    work.crawl(site)
    ids = {record["name"]: record["id"] for record in work.records()}
    site.pages |= paged(range(11))
    work.crawl(site, refresh=True)
    assert {record["name"]: record["id"] for record in work.records()}.items() >= ids.items()
    assert changes(work) == {name(0): ("new", {}), name(1): ("new", {})}


def test_new_changed_and_vanished_records_are_listed(serve, work):
    site = serve({"/": listing([0, 1, 2, 3])})
    work.crawl(site)
    moved = card(2, address="9 Kiln Road, Mockingvale NSW 2998")
    site.pages["/"] = listing([card(1, MOVING, phone="(02) 5550 9999"), moved, 3, 4])
    work.crawl(site, refresh=True)
    found = changes(work)
    assert {key: kind for key, (kind, _) in found.items()} == {
        name(0): "vanished",
        name(1): "changed",
        name(2): "changed",
        name(4): "new",
    }
    assert found[name(1)][1] == {
        "description": (COLD, MOVING),
        "phones": (["+61255500001"], ["+61255509999"]),
    }
    assert work.names() == sorted(map(name, range(1, 5)))
    assert [concept["id"] for concept in work.record(name(1))["concepts"]] == ["moving"]


def test_a_record_that_comes_back_keeps_its_id(serve, work):
    site = serve({"/": listing([0, 1, 2])})
    work.crawl(site)
    record_id, since = work.record(name(0))["id"], time.time()
    for cards in ([1, 2], [0, 1, 2]):
        site.pages["/"] = listing(cards)
        work.crawl(site, refresh=True)
    assert work.record(name(0))["id"] == record_id
    assert changes(work) == {name(0): ("new", {})}
    assert changes(work, since) == {}


CHALLENGE = page(
    "<h1>Checking your browser</h1><p>Verify you are human.</p>", title="Just a moment..."
)


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        (Reply(status=503), True),
        (Reply(status=403), True),
        (CHALLENGE, True),
        (Reply(status=410), False),
        ("Error establishing a database connection", True),
        (redirect("/down", 307), True),
        (redirect("/", 301), True),
    ],
)
def test_a_page_that_fails_for_now_keeps_its_records(serve, work, reply, kept):
    site = serve(paged(range(6)))
    work.crawl(site)
    site.pages["/1"] = reply
    work.crawl(site, refresh=True)
    assert len(work.names()) == (6 if kept else 3)


def test_a_refresh_that_is_cut_short_goes_on_and_calls_nothing_gone_too_early(serve, work):
    site = serve(paged(range(2, 11)))
    work.crawl(site)
    site.pages |= paged(range(11))
    site.hits.clear()
    work.crawl(site, refresh=True, max_pages=1)
    assert len(work.names()) == 11
    work.crawl(site, refresh=True)
    assert site.paths == ["/", "/1", "/2", "/3"]
    assert set(changes(work)) == {name(0), name(1)}
