"""What is cut from a record's text before it is matched, and what is not."""

from dataclasses import replace

import pytest

from tests.support.adverts import advert
from whodoes.classify.clients import without_audience, without_clients
from whodoes.classify.record_texts import record_texts
from whodoes.classify.vocabulary import Vocabulary
from whodoes.ontology import topic_ontology
from whodoes.text.language import ENGLISH


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("Spare parts for washers, dryers and cookers", None),
        ("Your local shop for flowers, plants and gifts", None),
        ("Call us for plumbers and electricians", None),
        ("Serving Leeds, and proudly serving York as solicitors", None),
        ("Trusted by thousands for carpet cleaning", None),
        ("Our joiners have worked for 20 years fitting kitchens", None),
        ("Our customers like our fresh bread", None),
        ("Services for our clients include payroll", None),
        ("Trusted by Leeds hotels, we repair boilers", " we repair boilers"),
        ("Proudly serving local businesses with payroll", "Proudly with payroll"),
        ("Websites for plumbers, as well as dentists", "Websites"),
        ("Websites. We have worked with Elm Dental", "Websites. We "),
        ("Websites for clients such as Elm Dental", "Websites for "),
    ],
)
def test_only_clients_are_cut(text, rest):
    assert without_audience(without_clients(text)) == (rest or text)


@pytest.mark.parametrize(
    ("name", "description", "word", "is_kept"),
    [
        ("The Village Butcher", "Butcher in Leeds since 1950", "Butcher", True),
        ("Leeds Wood Floors", "Wood flooring", "Wood", True),
        ("Bob's BBQ", "BBQ", "BBQ", True),
        ("Jones Painter & Decorator", "Free quotes", "Painter", True),
        ("Dave the Gardener", "Free quotes", "Gardener", True),
        ("Blackberry Bakery", "Blackberry bakery is run by one family", "Blackberry", False),
        ("Baker Law", "Baker offers wills. Baker's team does probate", "Baker", False),
        ("Baker and Cole LLP", "Baker and Cole, solicitors", "Baker", False),
    ],
)
def test_a_word_of_the_name_stays_where_it_is_the_trade(name, description, word, is_kept):
    vocabulary = Vocabulary(topic_ontology(["solicitors"]))
    found = record_texts(advert(description, name), vocabulary, ENGLISH, needs_words=False)
    assert (word in " ".join(found.texts)) == is_kept


@pytest.mark.parametrize(
    ("heading", "word", "is_kept"),
    [
        ("Specialists in Roofing", "Roofing", True),
        ("Walk in Clinics", "Clinics", True),
        ("Roofing Specialists in Bath", "Bath", False),
    ],
)
def test_a_heading_loses_its_place_and_keeps_its_trade(heading, word, is_kept):
    record = replace(advert("Free quotes", "Alder Ltd"), context=heading)
    vocabulary = Vocabulary(topic_ontology(["solicitors"]))
    found = record_texts(record, vocabulary, ENGLISH, needs_words=False)
    assert (word in " ".join(found.texts)) == is_kept
