import pytest

from whodoes.text.phrases import conjuncts, phrases
from whodoes.text.terms import terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Joe's Café Pty Ltd, est. 1990", ["joe", "cafe", "est"]),
        ("GP and IT", ["gp", "information", "technology"]),
        ("IT IS A SHOP", ["shop"]),
        ("ＴＡＸＩ", ["taxi"]),
        ("माल परिवहन", ["माल", "परिवहन"]),
        ("ABC冷藏运输", ["abc", "冷藏", "藏运", "运输"]),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Towing; storage, and repairs.Call now!", ["Towing", "storage", "repairs", "Call now"]),
        ("U.S. imports to 1,000 kg", ["U.S. imports to 1,000 kg"]),
        ("Door-to-door 24/7 - see acme.com", ["Door-to-door 24/7", "see acme.com"]),
        ("• Vans\n• Trucks", ["Vans", "Trucks"]),
    ],
)
def test_phrases(text, expected):
    assert phrases(text) == expected


def test_halves_that_share_a_head_stay_together():
    assert conjuncts("customs clearance & storage") == ["customs clearance", "storage"]
    assert conjuncts("air and sea freight") == ["air and sea freight"]
