import threading
from dataclasses import astuple

import pytest

from tests.support.directory import PLUMBING, card, cold, listing, name, page
from tests.support.server import redirect
from tests.support.waiting import eventually
from whodoes.catalog import Catalog
from whodoes.catalog.runs import start_run
from whodoes.crawl.history.crawls import fetching_runs, list_crawls
from whodoes.crawl.history.harvest_curve import harvest_curve
from whodoes.crawl.history.tree import children, roots, stored_page
from whodoes.crawl.running import coordinated_run, coordinating
from whodoes.export.changes import summarise_changes
from whodoes.web.query_cache import QueryCache


@pytest.fixture
def site(serve):
    return serve(
        {
            "/": redirect("/home"),
            "/home": page("<p>Welcome to our pages.", ["/one", "/gone"]),
            "/one": listing([*cold(0, 1), card(2, PLUMBING)], ["/two"]),
            "/two": listing(cold(3, 4, 5)),
        }
    )


@pytest.fixture
def read(work):
    def run(query, *arguments, **options):
        with Catalog(work.db) as catalog, catalog.reading() as connection:
            return query(connection, *arguments, **options)

    return run


@pytest.mark.sqlite
def test_a_resumed_crawl_is_one_crawl_and_a_refresh_another(work, site, read):
    work.crawl(site, max_pages=2)
    [crawl] = read(list_crawls)
    assert (crawl.outcome, crawl.next_budget) == ("page limit", 2)
    work.crawl(site)
    work.crawl(site, refresh=True)
    refresh, crawl = read(list_crawls)
    assert (crawl.id, crawl.run_ids, refresh.run_ids) == (1, [1, 2], [3])
    assert astuple(crawl.counts) == (3, 1, 6, 5)


def test_a_crawl_is_seen_to_fetch_from_outside(work, site, read):
    seen = []
    site.pages["/two"] = lambda _: seen.append(read(fetching_runs)) or page()
    work.crawl(site)
    assert (seen, read(fetching_runs)) == ([{1}], set())


@pytest.mark.parametrize("work", ["postgresql"], indirect=True)
def test_a_crawl_on_another_machine_is_seen_until_it_ends(work, monkeypatch):
    monkeypatch.setattr("whodoes.crawl.running.process_name", lambda: "1 1 another-machine")

    def seen():
        with catalog.reading() as connection:
            return coordinated_run(catalog, connection), catalog.storage.is_attended(connection, 7)

    with Catalog(work.db, create=True) as catalog:
        with coordinating(catalog, 7):
            assert seen() == (7, True)
        eventually(lambda: seen() == (None, False))


def test_the_curve_credits_each_record_to_the_page_that_showed_it_first(work, site, read):
    site.pages["/two"] = listing(cold(0, 3, 4))
    work.crawl(site)
    curve = read(harvest_curve, [1])
    totals = [(point.pages, point.records, point.matched) for point in curve]
    assert totals == [(0, 0, 0), (1, 0, 0), (2, 3, 2), (3, 5, 4)]
    site.pages["/one"] = listing([*cold(0, 1, 6), card(2, PLUMBING)], ["/two"])
    work.crawl(site, refresh=True)
    assert read(harvest_curve, [1]) == curve
    assert astuple(read(harvest_curve, [2])[-1]) == (1, 1, 1, 1)


def test_the_tree_leads_from_the_seed_to_each_page_and_its_records(work, site, read):
    work.crawl(site, sitemaps=False)
    [home] = read(roots, [site.url])
    below = {n.url.removeprefix(site.origin): n for n in read(children, home.id, 0, 10)}
    assert (home.url, home.children, below["/gone"].cause) == (f"{site.url}home", 2, "HTTP 404")
    [two] = read(children, below["/one"].id, 0, 10)
    stored = read(stored_page, two.id)
    assert [node.id for node in stored.way] == [home.id, below["/one"].id]
    assert [entry.record.name for entry in stored.entries] == [name(3), name(4), name(5)]
    assert "depot 4" in stored.text


@pytest.mark.sqlite
def test_changes_are_counted_by_kind(work, site, read):
    work.crawl(site)
    site.pages["/two"] = listing([card(3, "Refrigerated freight, now by night too."), *cold(4, 6)])
    work.crawl(site, refresh=True)
    digest = read(summarise_changes, read(list_crawls)[0].run_ids, unmatched=False)
    assert digest.totals == {"new": 1, "changed": 1, "vanished": 1}


@pytest.mark.parametrize(("unmatched", "total"), [(False, 5), (True, 6)])
def test_new_records_beyond_those_shown_are_counted(
    work, site, read, monkeypatch, unmatched, total
):
    monkeypatch.setattr("whodoes.export.changes.MAX_SHOWN", 2)
    work.crawl(site)
    digest = read(summarise_changes, [1], unmatched=unmatched)
    assert (digest.totals, len(digest.first)) == ({"new": total}, 2)


@pytest.mark.sqlite
def test_a_slow_tally_keeps_no_page_waiting_and_is_taken_once(work):
    go, counted = threading.Event(), []

    def count(_):
        go.wait(30)
        counted.append(1)
        return len(counted)

    with Catalog(work.db, create=True) as catalog:
        cache = QueryCache(catalog)

        def get(blocking=False):
            return astuple(cache.get("key", count, blocking=blocking, moving=False))

        assert get() == get() == (None, False)
        go.set()
        assert get(blocking=True) == get() == (1, True)
        go.clear()
        with catalog.writing() as connection:
            start_run(connection, "crawl", {})
        assert get() == get(blocking=True) == (1, False)
        go.set()
        eventually(lambda: get() == (2, True))
        cache.close()
