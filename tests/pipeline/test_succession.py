"""Nothing is replaced until its successor exists."""

import shutil

import pytest

from tests.pipeline.test_forgetting import forget
from tests.support.catalogs import Workspace
from tests.support.directory import PLUMBING, TRADES, card, listing, name
from tests.support.kills import killed_after
from whodoes import catalog_status, load_matcher, reclassify, search_catalog
from whodoes.catalog import Catalog
from whodoes.catalog.changes import changes_of_runs
from whodoes.catalog.properties import store_ontology
from whodoes.errors import CrawlError, UsageError
from whodoes.model import Concept
from whodoes.ontology import Ontology
from whodoes.pipeline.classifier import Classifier
from whodoes.pipeline.reviewer import reviewing
from whodoes.pipeline.trial import trial_catalog

PLUMBERS = Ontology("plumbers", [Concept("p", "Plumbers", descriptions=(PLUMBING,))])


@pytest.fixture
def site(serve, work):
    site = serve({"/": listing([0, 1, 2, card(3, PLUMBING)])})
    work.crawl(site)
    assert len(work.names(unmatched=False)) == 3
    return site


def state(work):
    status = catalog_status(work.db)
    tables = [work.sql(f"SELECT {part}") for part in ("id FROM ontologies", "topic FROM pages")]
    return status.ontology, status.matcher, status.backlog, work.records(), tables


def test_a_crawl_that_reads_nothing_keeps_the_ontology(site, work):
    with reviewing(work.db, learn=False) as review:
        review.reject(1, ["cold"])
    before = state(work)
    with pytest.raises(CrawlError, match="404"):
        work.crawl(site.origin + "/absent", ontology=PLUMBERS)
    assert state(work) == before
    with reviewing(work.db, learn=False) as review:
        review.editor.undo(1)
        assert [match.concept_id for match in review.entry(1).matches] == ["cold"]
    work.crawl(site, ontology=PLUMBERS)
    assert work.names(unmatched=False) == [name(3)]


def test_a_trial_with_another_ontology_has_a_catalog_of_its_own(site, work):
    before = state(work)
    with trial_catalog(str(work.db), PLUMBERS) as db:
        trial = Workspace(work.folder, type(work.folder)(db))
        trial.crawl(site, ontology=PLUMBERS)
        assert trial.names(unmatched=False) == [name(3)]
    assert state(work) == before
    with trial_catalog(str(work.db), TRADES) as db:
        assert db == str(work.db)


def test_a_stopped_reclassification_leaves_the_old_matches(site, work, monkeypatch):
    def stop(progress):
        if progress.done:
            raise KeyboardInterrupt

    monkeypatch.setattr(Classifier, "batch", 2)
    before = state(work)
    with pytest.raises(KeyboardInterrupt):
        reclassify(work.db, PLUMBERS, on_progress=stop)
    assert state(work) == before
    assert reclassify(work.db, PLUMBERS).status.backlog == 0
    assert work.names(unmatched=False) == [name(3)]


@pytest.mark.parametrize("ontology", [PLUMBERS, None], ids=["new ontology", "the same"])
def test_a_stopped_reclassification_goes_on_where_it_was(site, work, monkeypatch, ontology):
    told = []

    def stop_once(progress):
        told.append(progress.total - progress.done)
        if len(told) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(Classifier, "batch", 3)
    with pytest.raises(KeyboardInterrupt):
        reclassify(work.db, ontology, on_progress=stop_once)
    reclassify(work.db, ontology, on_progress=stop_once)
    resumed = work.records()
    assert (told[:3], work.sql("SELECT * FROM next_answers")) == ([4, 1, 1], [])
    again = []
    reclassify(work.db, on_progress=again.append)
    assert (again[0].total, work.records()) == (4, resumed)


@pytest.mark.sqlite
def test_reading_again_goes_on_where_it_was_and_keeps_each_sites_settings(serve, work):
    def local(cards, **options):
        return listing(cards, **options).replace(' lang="en-AU"', "")

    firms = [card(n, phone=f"089 234567{n}", address="Lindenweg 4") for n in (5, 6, 7)]
    german = serve({"/": local(firms, head='<meta name="robots" content="noindex">')})
    work.crawl(german, region="DE")
    work.crawl(serve({"/": local([0, 1, 2])}), region="AU", strict_noindex=True)
    before = work.records()
    assert before[0]["phones"] == ["+49892345675"]

    def stop(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        reclassify(work.db, extract=True, on_progress=stop)
    assert reclassify(work.db, extract=True).counts.pages == 1
    german.pages["/"] += "<!-- changed -->"
    work.crawl(german, refresh=True)
    assert work.records() == before


@pytest.mark.sqlite
def test_search_says_when_a_killed_crawl_left_records_unclassified(site, work, caplog):
    with Catalog(work.db) as catalog, catalog.writing() as connection:
        store_ontology(connection, PLUMBERS)
    search_catalog("drains", work.db)
    assert "4 records are not yet classified" in caplog.text


def test_an_earlier_ontology_can_be_chosen_again(site, work, cli):
    before = work.records()
    reclassify(work.db, PLUMBERS)
    assert cli("ontology", "history").stdout.split()[::4] == ["1", "trades"]
    assert "ontology history" in cli("reclassify", "--earlier", "naics", exit_code=2).stderr
    cli("reclassify", "--earlier", "trades")
    assert work.records() == before


@pytest.mark.sqlite
def test_a_copy_of_the_file_is_whole_while_another_program_has_it_open(site, serve, work):
    def copied():
        return Workspace(work.folder, shutil.copy(work.db, work.folder / "copy.db"))

    with Catalog(work.db) as server:
        work.crawl(serve({"/": listing([4, 5, 6])}))
        assert len(copied().names()) == 7
        with server.writing() as connection:
            store_ontology(connection, PLUMBERS)
        assert catalog_status(copied().db).ontology == "plumbers"


def test_the_trial_command_never_replaces_the_ontology(site, work, cli):
    before = state(work)
    trial = ("--topic", "blocked drains", "--trial", "--delay", 0)
    cli("crawl", site.origin + "/absent", *trial, exit_code=1)
    assert "stored nothing" in cli("crawl", site.url, *trial).stdout
    assert state(work) == before


@pytest.mark.sqlite
@pytest.mark.parametrize("commits", [0, 1, 3])
def test_a_killed_crawl_leaves_the_matches_of_one_ontology_or_the_other(site, work, commits):
    with killed_after(work, commits):
        work.crawl(site, ontology=PLUMBERS, refresh=True)
    assert work.names(unmatched=False) == ([name(3)] if commits else [name(n) for n in range(3)])


def test_a_first_crawls_changes_stay_its_own(site, work):
    def first_changes():
        with Catalog(work.db) as catalog, catalog.reading() as connection:
            found = changes_of_runs(connection, [1])
            return {c.entry.record.name: (c.entry.record.phones, c.move) for c in found}

    before = first_changes()
    with reviewing(work.db) as review:
        review.correct(1, "phones", ["(02) 5550 9999"])
        review.reject(2)
    assert first_changes() == before
    reclassify(work.db, PLUMBERS)
    assert first_changes() == before
    site.pages["/"] = listing([1, 2, card(3, PLUMBING, phone="(02) 5550 8888")])
    work.crawl(site, refresh=True)
    assert first_changes() == before


def test_reading_again_asks_for_the_rules_of_any_crawl_whose_pages_it_reads(serve, work):
    rules = work.folder / "rules.toml"
    rules.write_text('[[site]]\nurl = "*"\nrecord = ".card"\nname = "h3"\n')
    work.crawl(serve({"/": listing([0, 1, 2])}), rules=rules)
    work.crawl(serve({"/": listing([3, 4, 5])}))
    with pytest.raises(UsageError, match=r"rules\.toml"):
        reclassify(work.db, extract=True)


@pytest.mark.sqlite
def test_a_review_stores_no_answer_for_a_record_that_has_gone_meanwhile(site, work, monkeypatch):
    def forgetting(matcher, *arguments):
        monkeypatch.undo()
        forget(work, 2)
        return matcher.classify(*arguments)

    with reviewing(work.db) as review:
        queue = review.one_by_one(4)
        next(queue)
        review.accept(1)
        monkeypatch.setattr(type(load_matcher(TRADES, "fast")), "classify", forgetting)
        assert {entry.id for entry in queue} <= {3, 4}
    assert work.names() == sorted(map(name, (0, 2, 3)))
