from dataclasses import replace

import pytest

from tests.support.directories import directory, profile
from whodoes import CrawlSettings, MatcherSettings, Ontology, reclassify, run_crawl
from whodoes.catalog import Catalog
from whodoes.catalog.entries import entries_where, is_live
from whodoes.errors import FileError
from whodoes.model import Concept
from whodoes.pipeline.matching import stored_choices
from whodoes.pipeline.reviewer import reviewing
from whodoes.research.matchers.settings import PublishedSettings
from whodoes.research.matchers.types import NAMES
from whodoes.review.learned import list_learned

pytestmark = pytest.mark.usefixtures("wordnet")

ONTOLOGY = Ontology(
    "test",
    [
        Concept("trade", "Trade"),
        Concept("hire", "Car hire", ("trade",)),
        Concept("mining", "Mining contractor", ("trade",)),
    ],
)
SERVICES = [
    ["Car hire", "Truck hire", "Wedding contractor", "Blocked drains"],
    ["Truck hire", "Blocked drains, and car hire", "Blocked drains", "Wedding contractor"],
]
SASF = MatcherSettings("sasf", published=PublishedSettings(batch=4))


@pytest.fixture
def crawl(serve, tmp_path):
    site = serve(directory(SERVICES))

    def run(matcher=None, name="test.db", ontology=ONTOLOGY, **limits):
        settings = CrawlSettings(delay=0, **limits)
        run_crawl(site.url, ontology, tmp_path / name, matcher=matcher, settings=settings)
        return tmp_path / name

    return run


def stored(db):
    """Return each record's matches, and the learned descriptions."""
    with Catalog(db) as catalog, catalog.reading() as connection:
        return [e.matches for e in entries_where(connection, is_live)], list_learned(connection)


@pytest.mark.parametrize("name", NAMES)
def test_every_method_works_and_a_resumed_crawl_ends_the_same(crawl, name):
    train = str(crawl("ecbr", "train.db")) if name == "neural" else None
    settings = MatcherSettings(name, published=PublishedSettings(batch=4, train=train))
    whole, learned = stored(crawl(settings, "whole.db"))
    assert {match.matcher for matches in whole for match in matches} == {name}
    assert whole[0][0].concept_id == ("trade" if name == "neural" else "hire")
    assert not whole[3]

    assert len(stored(crawl(settings, max_pages=1))[0]) == 4
    resumed, learned_in_parts = stored(crawl())
    assert (resumed, learned_in_parts) == (whole, learned)


def test_counts_and_descriptions_from_an_earlier_run_are_used(crawl):
    crawl(SASF, max_pages=1)
    db = crawl()
    assert stored(db)[0][4][0].evidence["step"] == "direct"
    # Of the three records that say "blocked drains", one names car hire.
    with reviewing(db) as review:
        assert review.ranked(review.entry(7))[0].score == pytest.approx(1 / 3, abs=1e-4)


def test_a_removed_description_stays_removed_and_the_others_keep_their_ids(crawl):
    db = crawl(SASF)
    before = stored(db)[1]
    (wrong,) = [phrase for phrase in before if phrase.phrase == "Wedding contractor"]
    assert (wrong.concept_id, wrong.learner, wrong.sources) == ("mining", "sasf", [3])
    with reviewing(db) as review:
        review.judge_learned([wrong.id], "removed")
    matches, after = stored(db)
    assert after == [phrase for phrase in before if phrase != wrong]
    assert matches[7][0].evidence["step"] == "sesm"


def test_reclassifying_starts_from_nothing_but_what_people_approved(crawl):
    db = crawl(SASF)
    (truck,) = [phrase for phrase in stored(db)[1] if phrase.phrase == "Truck hire"]
    with reviewing(db) as review:
        review.judge_learned([truck.id], "approved")
    reclassify(db, matcher=replace(SASF, threshold=0.9))
    matches, learned = stored(db)
    assert "Wedding contractor" not in [phrase.phrase for phrase in learned]
    assert (bool(matches[1]), bool(matches[7])) == (True, False)


def test_what_sasf_learned_does_not_sway_other_matchers(crawl):
    fast = MatcherSettings("fast", threshold=0)
    crawl(SASF)
    after_sasf, clean = (
        [match.score for matches in stored(db)[0] for match in matches]
        for db in (crawl(fast), crawl(fast, "clean.db"))
    )
    assert after_sasf == pytest.approx(clean, abs=1e-4)


def test_a_record_with_a_page_to_itself_brings_that_page(serve, tmp_path):
    page = profile("Acme Motors", "Weekend deals", footer="Part of the car hire association")
    db = tmp_path / "test.db"
    run_crawl(serve({"/": page}).url, ONTOLOGY, db, matcher="stsm", settings=CrawlSettings(delay=0))
    ((match,),) = stored(db)[0]
    assert (match.concept_id, match.evidence["phrase"]) == ("hire", "Weekend deals")


def test_a_training_catalog_must_fit_the_ontology(crawl):
    published = PublishedSettings(train=str(crawl("ecbr", "train.db")))
    other = Ontology("other", [Concept("a", "Plumbing")])
    with pytest.raises(FileError, match="other lacks, such as hire"):
        crawl(MatcherSettings("neural", published=published), ontology=other)


def test_the_crawl_command_takes_the_research_options(cli, serve, tmp_path):
    url = serve(directory(SERVICES)).url
    common = ("crawl", url, "--topic", "car hire", "--delay", 0)
    assert "do not apply" in cli(*common, "--set", "stemmer=lovins", exit_code=2).stderr
    cli(*common, "--matcher", "sasf", "--set", "stemmer=lovins")
    assert stored_choices(tmp_path / "whodoes.db")[1].published["stemmer"] == "lovins"
    assert "Truck hire" in cli("learned", "list").stdout
