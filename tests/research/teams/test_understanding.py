"""The worked examples of the three measures, and of exclusion."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from pytest import approx  # noqa: PT013
from scipy.optimize import linear_sum_assignment

from tests.support.contexts import PAPER, context, contexts
from whodoes import Measure, TeamSettings
from whodoes.research.lattices.lattice import build_lattice
from whodoes.research.teams.exclusion import misunderstood
from whodoes.research.teams.understanding import Understanding

A = build_lattice(PAPER)
B = build_lattice(context(u6="web arachnid", u7="web data"))
MINER = build_lattice(context(u8="coal drill", u9="coal truck"))
LINKS = {"2": {"6"}, "4": {"6"}, "6": {"2"}}
TANGLED = ("car", "automobile", "vehicle", "truck", "wheel", "bumper", "cab", "lorry")


@pytest.fixture
def measure(wordnet):
    return lambda links=LINKS, **settings: Understanding(wordnet, links, Measure(**settings))


def position(lattice, objects):
    return ["".join(lattice.objects(c.extent)) for c in lattice.concepts].index(objects)


def test_only_three_pairs_of_the_examples_terms_are_related(measure):
    pairs = product(A.context.attributes, B.context.attributes)
    assert {pair: score for pair in pairs if (score := measure().terms(*pair))} == {
        ("network", "web"): 1,
        ("information", "data"): 1,
        ("spider", "arachnid"): 0.8,
    }


@pytest.mark.parametrize(
    ("first", "second", "score"),
    [
        ("Cars", "automobile", 1),
        ("煤矿", "煤矿", 1),
        ("train", "freight train", 0.7),
        ("Danube", "river", 0.7),  # an instance
        ("bumper", "car", 0.2),
        ("spider", "animal", 0),  # not direct
        ("buy", "purchasing", 0),  # alike only as verbs
    ],
)
def test_terms_earn_by_their_relation_as_nouns_in_either_order(measure, first, second, score):
    terms = measure(alpha=0.7, beta=0.2).terms
    assert (terms(first, second), terms(second, first)) == (score, score)


@pytest.mark.parametrize(("w", "score"), [(1, 0.75), (0, 0.6), (0.3, 0.645)])
def test_concept_to_concept(measure, w, score):
    assert measure(w=w).concepts(A, B)[position(A, "24"), position(B, "6")] == approx(score)


@pytest.mark.parametrize(("mode", "score"), [("sum", 1.5233), ("mean", 0.5078), ("best", 0.645)])
def test_concept_to_ontology(measure, mode, score):
    scores, row = measure().concepts(A, B), position(A, "24")
    assert scores[row, [0, position(B, "6"), -1]] == approx([0.4583, 0.645, 0.42], abs=5e-5)
    assert measure(mode=mode).routes(scores, B)[row] == approx(score, abs=5e-5)


def test_a_concept_too_unlike_the_top_or_the_bottom_scores_nothing(measure):
    scores, row = measure().concepts(A, B), position(A, "24")
    assert measure(cutoff=0.42).routes(scores, B)[row] > 0
    assert measure(cutoff=0.43).routes(scores, B)[row] == 0


@pytest.mark.parametrize(
    ("mode", "figures"), [("mean", (0.2778, 0.3134, 0.3375)), ("sum", (0.8333, 1.5669, 1.6876))]
)
def test_ontology_to_ontology(measure, mode, figures):
    mutual = measure(mode=mode).mutual
    assert (*mutual(A, B), mutual(A, A)[0]) == approx(figures, abs=5e-5)


def test_of_two_equal_routes_the_shorter_counts(measure):
    pentagon = build_lattice(context(u1="a", u2="a b", u3="c"))
    scores = np.zeros((1, 5))
    scores[0, 0] = 0.6
    assert measure().routes(scores, pentagon) == approx([0.2])


def test_many_links_earn_no_more_than_1(measure):
    ours, theirs = (build_lattice(context(**dict.fromkeys(names, "x"))) for names in ("abc", "def"))
    links = dict.fromkeys("abc", "def") | dict.fromkeys("def", "abc")
    assert measure(links, w=1).concepts(ours, theirs).tolist() == [[1]]


@given(contexts(attributes=TANGLED), contexts(attributes=TANGLED, prefix="p"))
def test_terms_are_paired_in_the_best_way_however_tangled(wordnet, first, second):
    understanding = Understanding(wordnet, {}, Measure(w=0))
    ours, theirs = build_lattice(first), build_lattice(second)
    scores = understanding.concepts(ours, theirs)
    for (i, left), (j, right) in product(enumerate(ours.concepts), enumerate(theirs.concepts)):
        rows, columns = ours.attributes(left.intent), theirs.attributes(right.intent)
        table = np.array([[understanding.terms(a, b) for b in columns] for a in rows])
        best = table[linear_sum_assignment(table, maximize=True)].sum() if table.size else 0
        assert scores[i, j] == approx(best / max(len(rows), len(columns), 1))


def test_b_is_admitted_beside_a_and_a_miner_is_excluded(measure):
    lattices = {"A": A, "B": B, "miner": MINER}
    matrix = {(name, "A"): measure().mutual(A, lattices[name])[0] for name in lattices}
    settings = TeamSettings(("web",))
    assert matrix["miner", "A"] == 0
    assert misunderstood("B", ["A"], matrix, settings) == []
    assert misunderstood("miner", ["A"], matrix, settings) == ["A"]
    assert misunderstood("miner", [], matrix, settings) == []


@pytest.mark.parametrize(("failed", "excluded"), [(2, False), (3, True)])
def test_exclusion_takes_three_members_in_four(failed, excluded):
    matrix = {(name, name): 0.4 for name in "abcd"}
    matrix |= {("new", name): 0.19 if n < failed else 0.2 for n, name in enumerate("abcd")}
    assert bool(misunderstood("new", "abcd", matrix, TeamSettings(("web",)))) == excluded
