from dataclasses import replace

import pytest

from tests.support.phrases import advert
from whodoes.classify import Classification, Example, MatcherSettings, read_examples
from whodoes.errors import UsageError
from whodoes.model import Match
from whodoes.research.evaluation import (
    BenchSettings,
    MatcherSpec,
    evaluate,
    parse_matchers,
    read_text_dataset,
    text_dataset,
)
from whodoes.research.evaluation.sweep import DEFAULT_THRESHOLDS, parse_thresholds


@pytest.fixture
def dataset(texts_file, ontology):
    return read_text_dataset(texts_file, ontology)


def run(dataset, *names, training=(), **settings):
    specs = parse_matchers(names, dataset, MatcherSettings(), training)
    return evaluate(dataset, specs, BenchSettings(**{"resamples": 0} | settings)).results


def test_the_figures_of_a_small_set(dataset):
    (result,) = run(dataset, "ecbr", top=2)
    assert result.threshold == 0.8
    assert result.figures == pytest.approx(
        {
            "harvest_rate": 2 / 6,
            "precision": 1,
            "mean_average_precision": 1,
            "recall": 1 / 2,
            "harmonic_mean": 2 / 3,
            "f2": 5 / 9,
            "fallout": 0,
            "top_1": 1,
            "top_2": 1,
        }
    )
    counts = [(c.id, c.linked, c.relevant, c.hits) for c in result.concepts]
    assert counts == [("cargo", 1, 2, 1), ("hire", 1, 2, 1)]


@pytest.mark.parametrize("name", ["ecbr", "sasf", "probabilistic", "fast"])
def test_each_point_of_a_sweep_equals_a_run_at_that_threshold(dataset, wordnet, name):
    dataset = replace(dataset, items=[*dataset.items] * 2)  # so that SASF uses what it learns
    (swept,) = run(dataset, name, thresholds=[0.5, 0.7, 0.9])
    alone = run(dataset, *(f"{name}:threshold={point.threshold}" for point in swept.sweep))
    assert [point.indicators for point in swept.sweep] == [result.indicators for result in alone]


def test_the_sweep_recommends_the_best_harmonic_mean(dataset):
    (result,) = run(dataset, "ecbr", thresholds=parse_thresholds(DEFAULT_THRESHOLDS))
    assert len(result.sweep) == 11
    assert result.recommended_threshold == 0.5
    assert result.sweep[0].indicators.recall == 1


def test_each_point_of_a_curve_equals_a_run_that_stopped_there(dataset):
    (result,) = run(dataset, "ecbr")
    assert [point.pages for point in result.curve] == [1, 2, 3, 4, 5, 6]
    seconds = [point.seconds for point in result.curve]
    assert seconds == sorted(seconds)
    for point in result.curve:
        (short,) = run(replace(dataset, items=dataset.items[: point.pages]), "ecbr")
        assert point.indicators == short.indicators


def test_intervals_repeat_with_the_seed_and_have_the_width_that_theory_gives(ontology):
    examples = [Example(advert("car hire" if n % 2 else "plumbing"), ("hire",)) for n in range(400)]
    dataset = text_dataset("test", ontology, examples)
    first, again, other = (run(dataset, "ecbr", resamples=400, seed=s)[0] for s in (1, 1, 2))
    assert first.intervals == again.intervals != other.intervals
    assert first.intervals["recall"] == pytest.approx((0.451, 0.549), abs=0.012)
    assert first.intervals["precision"] == (1, 1)


def test_a_filter_is_judged_on_harvest_rate_and_time_only(dataset, texts_file, ontology):
    (result,) = run(dataset, "neural", training=read_examples(texts_file, ontology), resamples=10)
    defined = [name for name, value in result.figures.items() if value is not None]
    assert defined == list(result.intervals) == ["harvest_rate"]


def test_a_matcher_of_ones_own_can_take_part(dataset):
    class Always:
        name = "always"

        def classify(self, records, top=5):
            matches = (Match("hire", "Car hire", 1, self.name),)
            return [Classification(matches, matches) for _ in records]

    (result,) = evaluate(dataset, [MatcherSpec("mine", lambda _: Always())]).results
    assert (result.matcher, result.indicators.precision) == ("mine", 2 / 6)


def test_a_sample_keeps_its_order_and_repeats(dataset):
    pages = [item.pages_visited for item in dataset.sample(4, seed=3).items]
    assert pages == sorted(set(pages))
    assert len(pages) == 4
    assert dataset.sample(4, seed=3) == dataset.sample(4, seed=3)
    assert dataset.sample(99, seed=3) == dataset


def test_names_carry_their_own_settings(dataset):
    shared = MatcherSettings(threshold=0.9)
    names = ["ecbr, sasf:learn=off:threshold=0.7", r"ecbr:stop_words=C:\stop.txt", "ecbr"]
    ecbr, sasf, listed = (c.settings for c in parse_matchers(names, dataset, shared))
    assert (ecbr.threshold, sasf.threshold, sasf.published.learn) == (0.9, 0.7, False)
    assert listed.published.stop_words.endswith(r"C:\stop.txt")


def test_all_includes_sasf_without_learning_and_neural_only_if_trained(dataset):
    labels = [c.label for c in parse_matchers(["all"], dataset, MatcherSettings())]
    assert "sasf:learn=off" in labels
    assert "neural" not in labels


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ecrb", "Did you mean 'ecbr'"),
        ("ecbr:threshold=x", "a number"),
        ("sasf:train=x", "`train`"),
    ],
)
def test_a_wrong_name_is_explained(dataset, name, message):
    with pytest.raises(UsageError, match=message):
        parse_matchers([name], dataset, MatcherSettings())


def test_thresholds_are_a_range_or_a_list():
    assert parse_thresholds("0.1:0.3:0.1") == [0.1, 0.2, 0.3]
    assert parse_thresholds("2, 0.5") == [0.5, 2]


@pytest.mark.parametrize("text", ["x", "0:1", "1:0:0.1", "0:1:0", "nan", "-1", "0:1:1e-320"])
def test_wrong_thresholds_are_refused(text):
    with pytest.raises(UsageError, match="thresholds"):
        parse_thresholds(text)
