"""What a check reports is its own, whatever happens later."""

import pytest

from tests.crawl.test_refresh import changes, paged
from tests.support.directory import card, cold, listing, name
from tests.support.named_hosts import through
from whodoes.catalog import Catalog
from whodoes.catalog.history import HistoryWriter
from whodoes.catalog.providers import set_shortlisted
from whodoes.crawl.history.crawls import list_crawls
from whodoes.errors import UsageError
from whodoes.export.changes import chosen_changes

BAKING = "Sourdough bread, cakes and pastries, baked every morning."


def told(work, run_ids):
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        found = chosen_changes(connection, run_ids, unmatched=False)
        return {change.entry.record.name: change.to_json() for change in found}


def test_entering_and_leaving_the_list_are_changes_for_good(serve, work):
    site = serve({"/": listing([*cold(0, 1, 2), card(3, BAKING)])})
    work.crawl(site)
    with Catalog(work.db) as catalog, catalog.writing() as connection:
        set_shortlisted(HistoryWriter(connection, "test"), work.record(name(0))["id"], True)
    site.pages["/"] = listing([card(0, BAKING), *cold(1, 3, 4)])
    work.crawl(site, refresh=True)
    first, second = told(work, [1]), told(work, [2])
    assert {key: (c["change"], c["list"], c["shortlisted"]) for key, c in second.items()} == {
        name(0): ("changed", "left", True),
        name(2): ("vanished", "left", False),
        name(3): ("changed", "entered", False),
        name(4): ("new", "entered", False),
    }
    assert {key: c["change"] for key, c in first.items()} == {name(n): "new" for n in range(3)}

    work.crawl(serve({"/": listing(cold(7, 8, 9))}))
    site.pages["/"] = listing([*cold(0, 2), card(1, BAKING), card(3, "Tow trucks.")])
    work.crawl(site, refresh=True)
    assert (told(work, [1]), told(work, [2])) == (first, second)


@pytest.mark.sqlite
@pytest.mark.parametrize("names_seeds", [True, False])
def test_a_paused_check_goes_on_after_another_crawl(serve, work, names_seeds):
    site = serve(paged(range(9)))
    seeds = [site] * names_seeds
    work.crawl(site)
    site.pages["/"] = listing([0, 1, card(2, phone="(02) 5550 9999")], next_url="/1")
    site.hits.clear()
    assert work.crawl(*seeds, refresh=True, max_pages=1).unread_sites[0].partly
    work.crawl(serve({"/": listing([20, 21, 22])}))
    assert not work.crawl(*seeds, refresh=True).unread_sites
    assert site.paths == ["/", "/1", "/2"]
    assert set(changes(work)) == {name(2)}
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        assert list_crawls(connection)[0].run_ids == [2, 4]


@pytest.mark.sqlite
def test_a_refresh_without_seeds_keeps_to_the_earlier_boundary(serve, work):
    with pytest.raises(UsageError, match="nowhere to start"):
        work.crawl()
    one, other = serve(paged(range(9))), serve(paged(range(20, 29)))
    work.crawl(one, deny="*", allow="/1")
    work.crawl(other)
    for _ in range(2):
        assert not work.crawl(refresh=True).unread_sites
    assert (one.paths, sorted(other.paths)) == (["/", "/1"] * 3, sorted(["/", "/1", "/2"] * 3))


@pytest.mark.sqlite
def test_a_refresh_without_seeds_is_strict_on_the_sites_whose_crawl_was(serve, work):
    def hidden(*numbers):
        return {"/": listing(numbers, head='<meta name="robots" content="noindex">')}

    strict, other = serve(hidden(0, 1)), serve(hidden(2, 3))
    work.crawl(strict, strict_noindex=True)
    work.crawl(other)
    for new in (4, 6):
        strict.pages.update(hidden(0, 1, new))
        other.pages.update(hidden(2, 3, 5))
        work.crawl(refresh=True)
        assert work.names() == sorted(map(name, (2, 3, 5)))


@pytest.mark.sqlite
def test_a_refresh_without_seeds_never_drops_a_proxy(serve, work):
    site = serve({"/": listing([0, 1])})
    work.crawl(site, fetch=through(serve({site.url: listing([0, 1])})))
    with pytest.raises(UsageError, match="read through a proxy"):
        work.crawl(refresh=True)
    assert not site.hits
