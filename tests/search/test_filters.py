import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.directory import MOVING, card, listing, name
from whodoes import Filters
from whodoes.catalog import Catalog
from whodoes.catalog.entries import entries_where
from whodoes.catalog.history import HistoryWriter
from whodoes.catalog.providers import set_shortlisted
from whodoes.errors import UsageError
from whodoes.search.filters import record_condition


@pytest.fixture
def other(site, serve, work):
    """A second site, on which the first business is seen again. There is also a cluster."""
    other = serve({"/": listing([card(0), card(7), card(8, MOVING)])})
    work.crawl(other)
    work.sql("INSERT INTO clusters(id, kind, label) VALUES (1, 'group', 'Some')")
    work.sql("INSERT INTO cluster_members SELECT 1, id FROM records WHERE id % 2 = 1")
    with Catalog(work.db) as catalog, catalog.writing() as connection:
        set_shortlisted(HistoryWriter(connection, "test"), work.record(name(2))["id"], True)
    return other


def found(searcher, query="", **filters):
    return sorted(hit.found.record.name for hit in searcher.records(query, Filters(**filters)).hits)


def test_each_filter_narrows(other, searcher):
    assert found(searcher, concepts=["Vehicle towing"]) == [name(4)]
    assert found(searcher, concepts=["transport"]) == found(searcher)
    assert found(searcher, place="MOCKINGVALE, émile") == [name(2)]
    assert found(searcher, place="mocking") == found(searcher, place="?") == []
    beyond_the_limit = "mockingvale " * 32 + "atlantis"
    assert found(searcher, place=beyond_the_limit) == [name(2)]
    assert found(searcher, "removals", site=f"{other.url}page") == [name(8)]
    assert found(searcher, shortlisted=True) == [name(2)]
    assert found(searcher, min_score=2) == []
    assert {hit.found.id % 2 for hit in searcher.records("", Filters(cluster=1)).hits} == {1}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_search_and_the_sql_condition_choose_the_same_records(other, searcher, work, data):
    filters = data.draw(
        st.builds(
            Filters,
            concepts=st.lists(st.sampled_from(["transport", "cold", "moving"]), max_size=2),
            place=st.sampled_from([None, None, "fable nsw", "2998", ["2998", "mockingvale"]]),
            site=st.sampled_from([None, other.url]),
            min_score=st.none() | st.floats(0, 1),
            shortlisted=st.sampled_from([False, False, False, True]),
            cluster=st.sampled_from([None, 1]),
            include_unmatched=st.booleans(),
        )
    )
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        chosen = {
            entry.id for entry in entries_where(connection, record_condition(connection, filters))
        }
    assert {hit.found.id for hit in searcher.records("", filters).hits} == chosen


def test_each_count_is_what_its_filter_leaves(other, searcher):
    counts = searcher.records("", counts=True).counts
    assert counts.concepts[0].label == "Transport"
    cases = [
        *((Filters(concepts=[c.value]), c) for c in counts.concepts),
        *((Filters(place=c.value), c) for c in counts.places),
        *((Filters(site=c.value), c) for c in counts.sites),
        *((Filters(min_score=float(c.value)), c) for c in counts.scores),
    ]
    assert all((counts.places, counts.sites, counts.scores))
    for filters, count in cases:
        assert searcher.records("", filters).total == count.records, count


def test_a_provider_is_shown_once(other, searcher, work):
    work.sql("UPDATE records SET provider_id = 1 WHERE name = ?", name(0))
    providers = [hit.found for hit in searcher.providers("chilled").hits]
    assert [len(p.entries) for p in providers if p.name == name(0)] == [2]
    assert searcher.providers("chilled", limit=1, offset=1).hits[0].found.id == providers[1].id


@pytest.mark.parametrize(
    ("filters", "advice"),
    [
        (Filters(concepts=["towign"]), "Did you mean 'towing'"),
        (Filters(site="elsewhere.example"), "Unknown site"),
        (Filters(cluster=10**30), "no cluster"),
    ],
)
def test_an_unknown_name_is_refused(searcher, filters, advice):
    with pytest.raises(UsageError, match=advice):
        searcher.records("freight", filters)
