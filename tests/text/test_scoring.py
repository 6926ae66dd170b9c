"""The batched sums agree with their plain formulas."""

import math

import numpy as np
import pytest

from whodoes.text.keywords import KeywordIndex
from whodoes.text.memo import Memo
from whodoes.text.vectors import weighted_sums
from whodoes.text.wordvectors import word_vectors


def test_weighted_sums_are_a_sparse_product():
    chance = np.random.default_rng(0)
    rows = chance.integers(-127, 127, (30, 4), np.int8)
    starts = [0, *np.cumsum(chance.integers(0, 4, 60)).tolist()]
    picks, weights = chance.integers(0, 30, starts[-1]), chance.random(starts[-1], np.float32)
    dense = np.zeros((60, 30))
    np.add.at(dense, (np.repeat(range(60), np.diff(starts)), picks), weights)
    assert np.allclose(weighted_sums(rows, picks, weights, starts), dense @ rows, atol=1e-3)


def test_a_repeated_word_counts_by_its_logarithm():
    texts = [["taxi"], ["hovercraft"], ["taxi", "hovercraft"], ["taxi", *["hovercraft"] * 3], []]
    vectors = word_vectors().embed(texts)
    once, thrice = np.linalg.lstsq(vectors[:2].T, vectors[2:4].T)[0].T
    assert thrice[1] / thrice[0] == pytest.approx((1 + math.log(3)) * once[1] / once[0], rel=1e-3)
    assert not vectors[4].any()


def test_keywords_score_the_share_of_a_text_that_a_document_covers():
    documents = [["taxi", "hire"], ["boat", "hire"], ["taxis"], ["dentist"]]
    index = KeywordIndex([[(words, 1.0)] for words in documents])
    texts = [["taxi"], ["taxi", "taxis"], ["taxi", "zebra"], ["taxi", "zebra", "yak"], []]
    scores = np.zeros((5, 4), np.float32)
    index.credit(texts, scores, 1)
    assert scores[0, 2] == scores[1, 2] > scores[2, 2] > scores[3, 2] > scores[4, 2] == 0


def test_a_lookup_stays_within_its_size():
    lookup = Memo(str.upper, size=2)
    assert [lookup[word] for word in "abcab"] == list("ABCAB")
    assert len(lookup) <= 2
