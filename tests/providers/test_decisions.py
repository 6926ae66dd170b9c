import pytest

from tests.support.directory import card, cold, listing, name
from whodoes.catalog import Catalog
from whodoes.catalog.history import HistoryWriter
from whodoes.catalog.providers import (
    merge_providers,
    read_provider,
    set_note,
    set_shortlisted,
    split_provider,
)
from whodoes.errors import UsageError
from whodoes.model import Record

ACME, ZENITH = Record("Acme", phones=("+61255500001",)), Record("Zenith", phones=("+61270100002",))


def show(work, any_id):
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        return read_provider(connection, any_id).to_json()


def decide(work, decision, *arguments):
    with Catalog(work.db) as catalog, catalog.writing() as connection:
        decision(HistoryWriter(connection, "test"), *arguments)


def owners(work):
    return [record["provider_id"] for record in work.records()]


def crawl_each(work, sites, **settings):
    for site in sites:
        work.crawl(site, **settings)


def test_merging_adds_to_a_persons_group_but_never_joins_or_splits_one(shelf, work):
    assert shelf.add(ACME, ACME, ACME, ZENITH) == [1, 1, 1, 4]
    assert shelf.decide(split_provider, [2]) == (1, 2)
    assert shelf.decide(merge_providers, [4, 2]) == 2
    work.sql("UPDATE records SET to_merge = true")
    assert shelf.add(ZENITH, ACME, batch=1) == [1, 2, 1, 2, 2, 1]
    shelf.decide(merge_providers, [1, 5])
    work.sql("UPDATE records SET to_merge = true")
    assert set(shelf.add(ACME)) == {1}


def test_notes_and_the_shortlist_follow_merges_and_splits(shelf):
    shelf.add(ACME, ACME, ZENITH)
    shelf.decide(set_note, 2, "Ring Jo")
    shelf.decide(set_note, 3, "Dear")
    shelf.decide(set_shortlisted, 3, True)
    shelf.decide(merge_providers, [1, 3])
    assert (shelf.provider(1).note, shelf.provider(1).shortlisted) == ("Ring Jo | Dear", True)
    assert shelf.decide(split_provider, [1, 2]) == (3, 1)
    assert (shelf.provider(1).note, shelf.provider(1).shortlisted) == ("Ring Jo", False)
    shelf.decide(set_note, 3, "")
    shelf.decide(set_shortlisted, 3, False)
    assert (shelf.provider(3).note, shelf.provider(3).shortlisted) == (None, False)


@pytest.mark.parametrize(
    ("decision", "ids", "message"),
    [
        (merge_providers, [1, 1], "at least two"),
        (merge_providers, [1, 10**30], "no provider or record"),
        (split_provider, [1, 3], "of one provider"),
        (split_provider, [1, 2], "leave at least one"),
    ],
)
def test_a_wrong_decision_is_refused(shelf, work, decision, ids, message):
    shelf.add(ACME, ACME, ZENITH)
    with pytest.raises(UsageError, match=message):
        shelf.decide(decision, ids)
    assert work.sql("SELECT * FROM decisions") == []


def test_ids_and_decisions_survive_a_recrawl(serve, work, cli):
    sites = [serve({"/": listing(cold(0, 1, 2, 3))}) for _ in range(2)]
    crawl_each(work, sites)
    assert owners(work) == [1, 2, 3, 4] * 2
    cli("provider", "split", 6)
    cli("provider", "merge", 4, 7)
    cli("provider", "note", 8, "Ask", "for", "Jo")
    assert "(shortlisted)" in cli("provider", "shortlist", 4).stdout
    moved = card(0, phone="(02) 7010 4444", address="9 Kiln Road, Sample Creek NSW 2993")
    sites[1].pages["/"] = listing(
        [*(card(n, f"Tow trucks from yard {n}.") for n in (3, 2, 1)), moved]
    )
    crawl_each(work, sites, refresh=True)
    assert owners(work) == [1, 2, 3, 3, 1, 6, 3, 3]
    found = show(work, 4)
    assert (found["id"], found["note"], found["shortlisted"]) == (3, "Ask for Jo", True)
    assert {concept["id"] for concept in found["concepts"]} == {"cold", "towing"}
    assert "#8" in cli("provider", "show", 3).stdout


def test_an_id_outlives_the_oldest_record(serve, work, cli):
    sites = [serve({"/": listing([0, 1])}) for _ in range(3)]
    crawl_each(work, sites)
    sites[0].pages["/"] = listing([1, 2])
    work.crawl(sites[0], refresh=True)
    assert [source["id"] for source in show(work, 1)["sources"]] == [3, 5]
    cli("forget", sites[0].url, "--yes")
    sites[1].pages["/"] = listing([card(0, "Tow trucks, day and night."), 1])
    work.crawl(sites[1], refresh=True)
    assert owners(work) == [1, 2, 1, 2]
    assert show(work, 1)["name"] == name(0)


def test_forgetting_any_of_its_ids_removes_the_whole_provider_and_no_other(serve, work, cli):
    sites = [serve({"/": listing(cards)}) for cards in ([0, 1, 2], [0, 1, 3])]
    crawl_each(work, sites)
    decide(work, merge_providers, [1, 6])
    decide(work, set_note, 1, "wombat")
    decide(work, split_provider, [5])
    assert "3 records" in cli("forget", 4, stdin="y\n").stderr
    cli("forget", 2, "--yes")
    assert b"wombat" not in work.stored_bytes()
    assert work.sql("SELECT DISTINCT record_id FROM blocks ORDER BY 1") == [(3,), (5,)]
    with pytest.raises(UsageError, match="no provider"):
        show(work, 1)
    sites[1].pages["/"] += "<!-- changed -->"
    work.crawl(sites[1], refresh=True)
    assert owners(work) == [3, 5]
