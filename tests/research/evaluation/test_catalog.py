import json

import pytest

from tests.support.directories import directory
from whodoes import CrawlSettings, MatcherSettings, run_crawl
from whodoes.errors import CatalogError, FileError, UsageError
from whodoes.pipeline.reviewer import reviewing
from whodoes.research.evaluation import evaluate, parse_matchers, read_catalog_dataset

SERVICES = [["Car hire", "Truck hire", "Plumbing"], ["Air cargo service", "Car hire insurance"]]


@pytest.fixture
def db(serve, ontology, tmp_path):
    url, path = serve(directory(SERVICES)).url, tmp_path / "whodoes.db"
    run_crawl(url, ontology, path, matcher="ecbr", settings=CrawlSettings(delay=0))
    return path


@pytest.fixture
def truth(write_lines):
    labels = {"Firm 1": ["hire"], "Firm 2": ["hire"], "Firm 4": ["cargo"]}
    return write_lines("truth.jsonl", [{"name": k, "concepts": v} for k, v in labels.items()])


def run(dataset, *names):
    return evaluate(dataset, parse_matchers(names, dataset, MatcherSettings())).results


def test_a_replay_agrees_with_the_stored_matches_and_follows_the_pages(db, truth):
    replayed, stored = run(read_catalog_dataset(db, truth), "ecbr", "stored")
    assert replayed.indicators == stored.indicators
    assert (stored.indicators.precision, stored.indicators.recall) == (0.75, 0.75)
    harvest = [(point.pages, point.indicators.harvest_rate) for point in replayed.curve]
    assert harvest == [(1, 1 / 3), (2, 3 / 5)]


def test_records_that_the_truth_does_not_name_can_be_left_out(db, truth):
    (result,) = run(read_catalog_dataset(db, truth, named_only=True), "ecbr")
    assert (result.indicators.harvest_rate, result.indicators.precision) == (2 / 3, 1)


def test_reviews_are_a_truth_that_the_matcher_is_not_shown(db):
    with pytest.raises(CatalogError, match="`truth`"):
        read_catalog_dataset(db)
    with reviewing(db) as review:
        review.accept(1)
        review.reassign(2, ["hire"])
        review.reject(5)
    dataset = read_catalog_dataset(db)
    assert [item.concepts for item in dataset.items] == [("hire",), ("hire",), ()]
    (result,) = run(dataset, "ecbr")
    assert (result.indicators.precision, result.indicators.recall) == (0.5, 0.5)
    with pytest.raises(UsageError, match="`truth`"):
        run(dataset, "stored")


def test_a_truth_for_other_records_is_refused(db, write_lines):
    path = write_lines("other.jsonl", [{"name": "Firm 9", "concepts": []}])
    with pytest.raises(FileError, match="Firm 9"):
        read_catalog_dataset(db, path, skip_missing=True)


def test_the_command_takes_an_export_as_truth_and_the_catalogs_own_matcher(cli, db):
    cli("export", "--all", "--format", "csv", "-o", "export.csv")
    (result,) = json.loads(cli("evaluate", "--truth", "export.csv", "--json").stdout)["results"]
    assert (result["matcher"], result["indicators"]["harmonic_mean"]) == ("ecbr", 1)
