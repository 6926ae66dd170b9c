import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from tests.support.documents import read, wsdl
from whodoes.research.duplicates import Signature, agreement, near_duplicates, signature_of


def service(*parts):
    return signature_of(read(wsdl(*parts))[0])


def test_the_worked_example():
    price = service("CarPrice", ["carModel"], ["price"])
    quote = service("CarPriceQuote", ["carModel", "year"], ["price"])
    assert agreement(price, quote) == pytest.approx((0.8 + 0.5 + 1) / 3)
    assert near_duplicates([price, quote], 0.8) == []
    assert near_duplicates([price, quote], 0.76) == [[0, 1]]


def test_the_strict_rule_forgives_only_spelling_and_order():
    one = service("CarPriceService", ["carModel", "year"], ["price"], "Prices cars")
    same = service("car_prices", ["YEAR", "car-models"], ["Price"], "price car")
    undescribed = service("CarPriceService", ["carModel", "year"], ["price"])
    assert agreement(one, undescribed) == 0.75
    assert near_duplicates([one, undescribed, same], 1) == [[0, 2]]


def test_records_that_say_nothing_are_not_alike():
    assert near_duplicates([service("Service", [], [])] * 2, 0.8) == []


STEMS = st.frozensets(st.sampled_from("abcd"), max_size=4)
PARAMETERS = st.lists(st.sampled_from([frozenset("a"), frozenset("ab")]), max_size=2).map(tuple)


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(STEMS, STEMS, PARAMETERS, PARAMETERS, st.booleans()), min_size=1, max_size=25
    ),
    st.sampled_from([0.76, 0.8, 0.9, 1]),
)
def test_the_shortcuts_find_what_comparing_every_pair_finds(drawn, threshold):
    signatures = [
        Signature(name | {f"own{n}"} if own else name, *rest)
        for n, (name, *rest, own) in enumerate(drawn)
    ]
    links = [[agreement(a, b) >= threshold - 1e-9 for a in signatures] for b in signatures]
    count, component = connected_components(np.array(links))
    expected = [(component == n).nonzero()[0].tolist() for n in range(count)]
    assert sorted(near_duplicates(signatures, threshold)) == sorted(m for m in expected if m[1:])
