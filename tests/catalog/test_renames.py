"""A record keeps its id and its decisions through a change, and never takes another's."""

from itertools import count

import pytest

from tests.catalog.test_identity import profile
from tests.crawl.test_refresh import changes
from tests.pipeline.test_forgetting import forget, traces
from tests.support.directory import MOVING, card, cold, listing, name
from tests.support.kills import killed_after
from tests.support.server import Reply, redirect
from whodoes import edit_catalog

TEXT = "Refrigerated freight in our own reefers, overnight."
SWITCHBOARD = {"phone": "(02) 5550 8000", "address": "1 Tower Road, Fable Bay NSW 2992"}


def ids(work):
    return {record["name"]: record["id"] for record in work.records()}


def two_pages(first, second):
    return {
        "/": listing([*cold(1, 2), *first], next_url="/2"),
        "/2": listing([*cold(3, 4), *second]),
    }


def test_a_renamed_business_keeps_its_id_and_decisions(serve, work):
    site = serve(two_pages([card(0, TEXT, name="Birch Freight Pty Ltd")], []))
    work.crawl(site)
    key = ids(work)["Birch Freight Pty Ltd"]
    with edit_catalog(work.db) as editor:
        editor.correct(key, "phones", ["+61255501234"])
        editor.remove_services(key, ["cold"])
    site.pages = two_pages([card(0, TEXT, name="Birch Freight")], [])
    assert work.crawl(site, refresh=True).counts.records == 0
    now = work.record("Birch Freight")
    assert (now["id"], now["phones"], now["concepts"]) == (key, ["+61255501234"], [])
    renamed = {"name": ("Birch Freight Pty Ltd", "Birch Freight")}
    assert changes(work) == {"Birch Freight": ("changed", renamed)}


@pytest.mark.sqlite
@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(
    "new",
    [
        {"name": "Polar Logistics"},
        {"name": f"{name(0)} Group", "phone": "(02) 5550 9999"},
        {"address": "9 Kiln Road, Mockingvale NSW 2998"},
        {"address": "9 Kiln Road, Mockingvale NSW 2998", "phone": "(02) 5550 9999"},
    ],
)
def test_a_business_may_change_and_move_to_another_page_at_once(serve, work, new, direction):
    site = serve(two_pages(*([card(0, TEXT)], [])[::direction]))
    work.crawl(site)
    before = set(ids(work).values())
    site.pages = two_pages(*([], [card(0, TEXT, **new)])[::direction])
    work.crawl(site, refresh=True)
    assert set(ids(work).values()) == before
    assert [kind for kind, _ in changes(work).values()] == ["changed"]


@pytest.mark.sqlite
def test_members_who_swap_places_and_profile_urls_keep_their_ids(serve, work):
    def pages(one, other):
        cards = [[card(n, f"Movers {n}.", profile=f"/m/{at}")] for at, n in enumerate((one, other))]
        return two_pages(*cards)

    site = serve(pages(5, 6))
    work.crawl(site)
    before = ids(work)
    site.pages = pages(6, 5)
    work.crawl(site, refresh=True)
    assert ids(work) == before


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("neighbours", "text"), [([card(7, "Tow trucks.", **SWITCHBOARD)], TEXT), ([], MOVING)]
)
def test_a_newcomer_on_a_shared_switchboard_is_not_the_one_who_left(serve, work, neighbours, text):
    site = serve(two_pages([card(5, TEXT, **SWITCHBOARD)], neighbours))
    work.crawl(site)
    site.pages = two_pages([card(6, text, **SWITCHBOARD)], neighbours)
    work.crawl(site, refresh=True)
    assert changes(work) == {name(5): ("vanished", {}), name(6): ("new", {})}


@pytest.mark.sqlite
def test_a_profile_page_renames_its_business(serve, work):
    site = serve({"/": profile(0)})
    work.crawl(site)
    site.pages["/"] = profile(0).replace(name(0), "Polar Logistics")
    work.crawl(site, refresh=True)
    assert ids(work) == {"Polar Logistics": 1}


@pytest.mark.sqlite
@pytest.mark.parametrize("old_page", [profile(0), redirect("/polar", 301)], ids=["online", "moved"])
def test_a_rename_may_give_the_profile_a_new_address(serve, work, old_page):
    site = serve(two_pages([card(0, TEXT, profile="/amber")], []) | {"/amber": profile(0)})
    work.crawl(site)
    key = ids(work)[name(0)]
    site.pages = two_pages([card(0, TEXT, name="Polar Logistics", profile="/polar")], [])
    site.pages |= {"/amber": old_page, "/polar": profile(0).replace(name(0), "Polar Logistics")}
    assert not work.crawl(site, refresh=True).unread_sites
    assert list(changes(work)) == ["Polar Logistics"]
    work.sql("UPDATE pages SET digest = 0")  # as after an outage, so that all are read again
    work.crawl(site, refresh=True)
    assert changes(work) == {}
    assert ids(work)["Polar Logistics"] == key


def renamed_onto_page_one(serve, work):
    """Return a crawled site whose member has since changed its name and its page, and its id."""
    site = serve(two_pages([], [card(0, TEXT)]))
    work.crawl(site)
    site.pages = two_pages([card(0, TEXT, name="Polar Logistics")], [])
    return site, ids(work)[name(0)]


@pytest.mark.sqlite
def test_a_killed_refresh_never_shows_both_names_and_any_later_one_keeps_the_id(serve, work):
    site, key = renamed_onto_page_one(serve, work)
    for commits in count(4):
        with killed_after(work, commits):
            work.crawl(site, refresh=True)
        assert len(work.names()) == 5
        if work.sql("SELECT id FROM records WHERE name = 'Polar Logistics'"):
            break
    assert name(0) in work.names()
    work.crawl(site, refresh=True, older_than=1e-9)  # other settings, so a check of its own
    assert ids(work)["Polar Logistics"] == key
    assert [kind for kind, _ in changes(work).values()] == ["changed"]


def test_a_rename_waits_while_the_old_names_page_cannot_be_read(serve, work):
    site, key = renamed_onto_page_one(serve, work)
    whole, site.pages["/2"] = dict(site.pages), Reply("Forbidden", 403)
    assert work.crawl(site, refresh=True).unread_sites
    assert (len(work.names()), changes(work)) == (5, {})
    site.pages = whole
    work.crawl(site, refresh=True)
    assert ids(work)["Polar Logistics"] == key
    assert changes(work) == {"Polar Logistics": ("changed", {"name": (name(0), "Polar Logistics")})}


@pytest.mark.sqlite
def test_a_rename_has_the_pages_read_that_older_than_left_out(serve, work):
    site, key = renamed_onto_page_one(serve, work)
    work.sql("UPDATE urls SET checked_at = checked_at - 8 * 86400 WHERE depth = 0")
    work.crawl(site, refresh=True, older_than=7)
    assert (len(work.names()), ids(work)["Polar Logistics"]) == (5, key)


@pytest.mark.sqlite
def test_a_sister_firm_is_new_once_the_other_is_seen_to_have_stayed(serve, work):
    site, _ = renamed_onto_page_one(serve, work)
    site.pages["/2"] = Reply("Forbidden", 403)
    work.crawl(site, refresh=True)
    site.pages["/2"] = two_pages([], [card(0, TEXT)])["/2"]
    work.crawl(site, refresh=True)
    assert changes(work) == {"Polar Logistics": ("new", {})}


@pytest.mark.sqlite
@pytest.mark.parametrize("by", [name(0), "Polar Logistics"])
def test_forgetting_reaches_both_names_while_one_is_held_back(serve, work, by):
    site, _ = renamed_onto_page_one(serve, work)
    site.pages["/2"] = Reply("Forbidden", 403)
    work.crawl(site, refresh=True)
    [(key,)] = work.sql("SELECT id FROM records WHERE name = ?", by)
    assert forget(work, key) == 2
    assert traces(work, "polar") == traces(work, "amber") == set()


def test_what_was_said_of_the_new_name_follows_the_record_and_is_forgotten_with_it(serve, work):
    site, key = renamed_onto_page_one(serve, work)
    whole, site.pages["/2"] = dict(site.pages), Reply("Forbidden", 403)
    work.crawl(site, refresh=True)
    [(new,)] = work.sql("SELECT id FROM records WHERE held")
    with edit_catalog(work.db) as editor:
        editor.note(new, "Ask for the zeppelin")
    site.pages = whole
    work.crawl(site, refresh=True)
    with edit_catalog(work.db) as editor:
        assert editor.provider(key).note == "Ask for the zeppelin"
        assert [step.name for step in editor.history(key)] == ["Polar Logistics"]
    forget(work, key)
    assert traces(work, "zeppelin") == set()
