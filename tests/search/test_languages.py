"""Queries and records in different languages."""

import pytest

from tests.support.directory import MOVING, card, listing, name
from whodoes import Filters, search_catalog

CARDS = [
    card(0, MOVING),
    card(1, "Wir erledigen Ihren Umzug und lagern Ihre Möbel sicher ein."),
    card(2, "Wir kümmern uns um Ihre Zähne, als Ihr Zahnarzt für die ganze Familie."),
    card(3, "Vehicle towing by day and night.", name="Schneider Ltd"),
    card(4, "Bespoke tailor for suits."),
]


@pytest.fixture
def found(serve, work):
    work.crawl(serve({"/": listing(CARDS)}))

    def search(query):
        hits = search_catalog(query, work.db, filters=Filters(include_unmatched=True))
        return [entry.record.name for entry in hits]

    return search


def test_a_query_finds_its_trade_in_either_language(found):
    for query in ("removals", "Umzug", "mudanzas"):
        assert set(found(query)) == {name(0), name(1)}, query
    assert found("dentist") == found("dentista") == [name(2)]
    assert found("Schneider") == ["Schneider Ltd"]


@pytest.mark.sqlite
def test_a_query_that_the_glossary_lacks_is_understood_by_the_encoder(found):
    assert found("ρυμούλκηση οχημάτων") == ["Schneider Ltd"]
