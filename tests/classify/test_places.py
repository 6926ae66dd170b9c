"""Places of open data sets are classified by their categories, and only then by their names."""

from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from whodoes import Example, Record, load_matcher, load_ontology
from whodoes.classify.categories import thesaurus
from whodoes.ontology import topic_ontology


def place(name, main, *others):
    """`main` is a path, as in "lodging > hotel"."""
    tags = (main.rpartition(" > ")[2], *others)
    return Record(name, tags=tags, tag_paths=(main,), licences=("Open data",))


@cache
def matcher_for(*topics):
    return load_matcher(topic_ontology(topics), "fast")


def labels(matcher, record):
    return [match.label for match in matcher.classify([record])[0].matched]


TOPICS = (
    *("places to stay", "chemists", "Zahnarzt", "bars", "good Thai restaurants", "restaurants"),
    *("solicitors", "car repair", "kite surfing"),
)


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (place("ホテル桜", "hostel"), ["places to stay"]),
        (place("The Bar Hotel", "pharmacy"), ["chemists"]),
        (place("Ora", "cosmetic dentist"), ["Zahnarzt"]),
        (place("Ora", "tenant and eviction law"), ["solicitors"]),
        (place("Ora", "salad bar"), ["restaurants"]),
        (place("Ora", "restaurant equipment and supply"), []),
        (place("Ora", "thai restaurant"), ["good Thai restaurants", "restaurants"]),
        (place("Ora", "thai massage"), []),
        (place("Ora", "kite surfing instruction"), ["kite surfing"]),
        # The hierarchy explains an unknown category, and does not overrule a known one.
        (place("Ora", "lodging > ryokan"), ["places to stay"]),
        (place("Ora", "automotive repair > car wash"), []),
        # A name or an alternative counts only where the main category leaves room.
        (place("Farmacia San José", "health care"), ["chemists"]),
        (place("Ora", "shopping", "pharmacy"), ["chemists"]),
        (place("Clínica Dental Ora", "health care", "pharmacy"), ["Zahnarzt"]),
        (place("Ora", "swimming pool", "pharmacy"), []),
        (place("Ora", "bakery", "bar"), ["bars"]),
        (place("Ora Bakery", "bakery", "bar"), []),
        (place("Ora Pharmacy", "swimming pool", "pharmacy"), ["chemists"]),
        (place("BAR Architects", "corporate office"), []),
        (place("Ora", "professional services"), []),
    ],
    ids=lambda value: f"{value.name}, {value.tags}" if isinstance(value, Record) else "",
)
def test_topics_are_matched_by_category(record, expected):
    assert labels(matcher_for(*TOPICS), record) == expected


@pytest.mark.parametrize(
    ("topic", "taken", "left"),
    [
        ("a place to sleep", "hostel", "mattress store"),
        ("rings and necklaces", "jewelry store", "clothing store"),
        ("pet doctors", "veterinarian", "doctor"),
        ("fresh bread", "bakery", "supermarket"),
        ("fix my car", "automotive repair", "car dealer"),
        ("tree nursery", "garden center", "preschool"),
        ("Italian restaurants", "italian restaurant", "pizza restaurant"),
        ("Chinese takeaway", "chinese restaurant", "fast food"),
        ("coffee machines", "coffee machine shop", "coffee roaster"),
        ("truck dealers", "truck dealer", "car dealer"),
    ],
)
def test_other_words_for_a_trade_find_it_and_no_wider_one(topic, taken, left):
    matcher = load_matcher(topic_ontology([topic]), "semantic")
    assert labels(matcher, place("Ora", taken)) == [topic]
    assert labels(matcher, place("Ora", left)) == []


def test_a_reworded_topic_says_what_it_was_taken_to_mean():
    matcher = load_matcher(topic_ontology(["tooth care"]), "semantic")
    [match] = matcher.classify([place("Ora", "dentist")])[0].matched
    assert (match.score, match.evidence["read_as"]) == (0.8, "dental care")


def test_a_description_takes_no_place_from_its_category():
    chemist = replace(place("Ora", "pharmacy"), descriptions=("Step-free entrance at the rear.",))
    assert labels(matcher_for(*TOPICS), chemist) == ["chemists"]


def test_a_name_chooses_only_among_the_leaves_that_the_category_allows():
    matcher = load_matcher(load_ontology("transport"), "fast")
    assert not labels(matcher, place("Refrigerated Trucking Diner", "pizza restaurant"))
    assert "Taxi" in labels(matcher, place("Blue Freight", "taxi service"))[0]
    assert "Refrigerated" in labels(matcher, place("Refrigerated Trucking", "company office"))[0]


def test_decisions_about_a_category_overrule_the_thesaurus():
    ontology = topic_ontology(["hairdressers"])
    barbers = [place(name, "barber") for name in ("Ash", "Birch", "Cedar")]
    no = [Example(x, (), rejected=("hairdressers",), complete=False) for x in barbers[:2]]
    assert labels(load_matcher(ontology, "fast", no[:1]), barbers[2])
    taught = load_matcher(ontology, "fast", no)
    assert not labels(taught, barbers[2])
    assert labels(taught, place("Cedar", "hair salon"))


def test_the_thesaurus_has_each_name_once_and_no_loop():
    known = thesaurus()
    counts = Counter(name for names in known.names.values() for name in set(names))
    assert [name for name, count in counts.items() if count > 1] == [("flower", "gift", "shop")]
    assert [k for k in known.names if k in known.with_broader(known.parents.get(k, ()))] == []
