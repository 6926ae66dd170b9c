from dataclasses import astuple
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.phrases import leaves
from whodoes.model import Concept, Match
from whodoes.ontology import Ontology
from whodoes.research.evaluation.indicators import Judgements, f_measure

FLAT = leaves(["a"], ["b"], ["c"], ["d"])
IDS = [concept.id for concept in FLAT]


def matches(scores):
    return [Match(concept, "", score, "test") for concept, score in scores.items()]


def judge(truth, scores, ontology=FLAT):
    judgements = Judgements(ontology, truth)
    return judgements, judgements.links(list(map(matches, scores))), np.ones(len(truth), dtype=int)


@pytest.fixture
def example():
    """A = 123, 34, none and 2; R = 13, 45, 6 and none."""
    truth = [["c0"], [], ["c0"], ["c1"], ["c1"], ["c2"]]
    scores = [{"c0": 1}, {"c0": 0.9, "c3": 1}, {"c0": 0.8, "c1": 1}, {"c1": 0.9}, {}, {}]
    return judge(truth, scores)


def test_worked_example_by_concept(example):
    judgements, links, once = example
    tally = judgements.tally(links, once)
    rows = [tally.of_concept(number) for number in range(4)]
    assert [(r.precision, r.mean_average_precision, r.recall, r.fallout) for r in rows] == [
        pytest.approx((2 / 3, 5 / 6, 1, 1 / 4)),
        (1 / 2, 1 / 2, 1 / 2, 1 / 4),
        (None, None, 0, 0),
        (0, 0, None, 1 / 6),
    ]
    assert list(tally.undefined().values()) == [1, 1, 1, 0]


@pytest.mark.parametrize(
    ("undefined", "expected"),
    [
        ("skip", (0.6667, 0.3889, 0.4444, 0.5, 0.4375, 0.4730, 0.1667)),
        ("zero", (0.6667, 0.2917, 0.3333, 0.375, 0.3281, 0.3547, 0.1667)),
    ],
)
def test_worked_example_overall(example, undefined, expected):
    judgements, links, once = example
    found = astuple(judgements.indicators(links, once, undefined))
    assert found == pytest.approx(expected, abs=5e-5)


def test_the_papers_precision_and_recall_give_their_f2():
    assert f_measure(0.8663, 0.9801, 2) == pytest.approx(0.9550, abs=5e-5)
    assert f_measure(0.8663, 0.9801, 1) == pytest.approx(0.9197, abs=5e-5)
    assert f_measure(0, 0, 1) == 0


def test_with_no_link_precision_is_undefined():
    judgements, links, once = judge([["c0"]], [{}])
    assert astuple(judgements.indicators(links, once)) == (0, None, None, 0, None, None, 0)


def test_a_label_on_an_inner_concept_accepts_any_leaf_below_it():
    concepts = [Concept("road", ""), Concept("taxi", "", ("road",)), Concept("tow", "", ("road",))]
    ontology = Ontology("test", [*concepts, Concept("sea", "")])
    scores = [{"taxi": 1, "tow": 0.9}, {"taxi": 1}, {"tow": 1}]
    judgements, links, once = judge([["road"], ["taxi"], ["sea"]], scores, ontology)
    tally = judgements.tally(links, once)
    assert [concept.id for concept in judgements.concepts] == ["road", "taxi", "tow", "sea"]
    assert (tally.linked.tolist(), tally.hits.tolist()) == ([3, 1, 1, 0], [2, 1, 0, 0])
    assert tally.fallout.tolist() == [1, 0, 1 / 2, 0]
    assert judgements.first_right(list(map(matches, scores))).tolist() == [1, 1, np.inf]


records = st.tuples(
    st.sets(st.sampled_from(IDS)),
    st.dictionaries(st.sampled_from(IDS), st.sampled_from([0.5, 0.7, 1])),
    st.integers(0, 3),
)


@given(st.lists(records, min_size=1, max_size=8), st.sampled_from([0.5, 0.7, 1]))
def test_resamples_and_thresholds_agree_with_the_definitions(rows, threshold):
    truth, scores, copies = zip(*rows, strict=True)
    judgements, links, _ = judge(truth, scores)
    found = judgements.indicators(links.at(threshold), np.array(copies), "zero")

    everyone = [(labels, given) for labels, given, count in rows for _ in range(count)]
    table = []
    for concept in IDS:
        linked = [r for r in everyone if r[1].get(concept, 0) >= threshold]
        hits = [concept in labels for labels, _ in sorted(linked, key=lambda r: -r[1][concept])]
        relevant = sum(concept in labels for labels, _ in everyone)
        at_hits = [sum(hits[: k + 1]) / (k + 1) for k, hit in enumerate(hits) if hit]
        precision, recall = sum(hits) / (len(hits) or 1), sum(hits) / (relevant or 1)
        fallout = hits.count(False) / (len(everyone) - relevant or 1)
        table.append((precision, mean(at_hits or [0]), recall, fallout))
    means = (found.precision, found.mean_average_precision, found.recall, found.fallout)
    assert means == pytest.approx(np.mean(table, axis=0))
