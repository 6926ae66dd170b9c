import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.directory import MOVING, PLUMBING, card, listing, name
from whodoes import search_catalog


@pytest.fixture
def find(serve, work):
    cards = [
        card(0, "Refrigerated freight, and chilled trucking of flowers."),
        card(1, "Reefer trucks for chilled and frozen refrigerated loads."),
        card(2, MOVING, address="9 Rue Émile, Mockingvale NSW 2998"),
        card(3, PLUMBING),
    ]
    work.crawl(serve({"/": listing(cards)}))
    return lambda query, **options: [
        e.record.name for e in search_catalog(query, work.db, **options)
    ]


def test_records_are_found_by_their_words_places_and_concepts(find):
    assert find("refrigerated freight") == [name(0), name(1)]
    assert find("refrigerated freight", limit=1) == [name(0)]
    assert find("FLOWER") == [name(0)]
    assert find("emile") == find("mover") == [name(2)]
    assert find("movers mockingvale chilled")[0] == name(2)
    assert sorted(find("transport")) == sorted(map(name, range(3)))


def test_records_that_match_nothing_are_left_out_unless_asked_for(find):
    assert find("drains") == []
    assert find("drains", unmatched=True) == [name(3)]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.lists(st.sampled_from([*"\"'*^:()-+{}\0", "AND", "NOT", "NEAR", "name:", "\ud800"])))
def test_any_typed_text_is_a_query(find, noise):
    assert name(0) in find(" ".join([*noise, "flowers", *noise]))
