import pytest

from tests.support.directory import card, listing, name
from whodoes import Filters, reclassify, search_catalog
from whodoes.catalog import Catalog
from whodoes.catalog.matches import replace_matches
from whodoes.classify import LearnedDescription
from whodoes.errors import UsageError
from whodoes.model import Match
from whodoes.pipeline.reviewer import reviewing
from whodoes.review.learned import add_learned, judge_learned, list_learned


def test_a_provider_leaves_every_site_and_the_file_and_stays_out(serve, work, cli):
    private = card(0, name="Quokkaline Carriers", profile="/quokkaline")
    others = [card(number, profile=f"/{number}") for number in (1, 2)]
    sites = [serve({"/": listing([private, *others])}) for _ in range(2)]
    work.crawl(*sites)
    with reviewing(work.db) as review:
        review.correct(1, "emails", ["wombat@carrier.example"])
    assert "2 records" in cli("forget", 1, "--yes").stdout
    assert b"Quokkaline" not in work.stored_bytes()
    assert b"wombat" not in work.stored_bytes()
    for site in sites:
        site.pages["/"] += "<!-- changed -->"
    work.crawl(*sites, refresh=True)
    reclassify(work.db, extract=True)
    assert work.names() == sorted([name(1), name(2)] * 2)
    assert search_catalog("Quokkaline", work.db, filters=Filters(include_unmatched=True)) == []
    assert work.sql("SELECT body FROM pages") == [(None,), (None,)]


def test_a_learned_description_goes_with_the_last_of_its_sources(serve, work, cli):
    work.crawl(serve({"/": listing([0, 1, 2])}))
    own, shared = "Quokka crates moved by Zed", "Wombat crates"
    concept = work.sql("SELECT concept_id FROM matches")[0][0]
    with Catalog(work.db) as catalog, catalog.writing() as connection:
        taught = [(own, (1,)), (shared, (1, 2))]
        add_learned(connection, [LearnedDescription(concept, *each) for each in taught], "sasf")
        judge_learned(connection, [each.id for each in list_learned(connection)], "approved")
        replace_matches(connection, {3: [Match(concept, "", 1.0, "sasf", {"description": own})]})
    cli("forget", 1, "--yes")
    assert work.sql("SELECT phrase FROM learned_descriptions WHERE learner = 'sasf'") == [(shared,)]
    assert b"Quokka" not in work.stored_bytes()
    cli("forget", 2, "--yes")
    assert b"Wombat" not in work.stored_bytes()


def test_a_site_is_removed_and_never_asked_again(serve, work, cli):
    gone = serve({"/": listing([0, 1])})
    stays = serve({"/": listing([2, 3], [gone.url])})
    work.crawl(gone)
    cli("forget", gone.url, stdin="n\n", exit_code=1)
    assert len(work.names()) == 2
    cli("forget", gone.url, stdin="y\n")
    gone.hits.clear()
    work.crawl(stays, allow=("127.0.0.1",))
    assert [record["id"] for record in work.records()] == [3, 4]  # ids are never used again
    with pytest.raises(UsageError, match="forget"):
        work.crawl(gone)
    assert gone.hits == []
