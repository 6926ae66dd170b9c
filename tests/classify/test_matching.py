"""What both matchers make of records."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.adverts import advert, answer, matched
from whodoes.classify import MatcherSettings, load_matcher
from whodoes.classify.similarity import MAX_LEAVES
from whodoes.errors import UsageError
from whodoes.model import Address, Concept, Record
from whodoes.ontology import Ontology, branch, load_ontology, topic_ontology

FILLER = "Founded in 1982, we are proud of our history and committed to our customers. "


@pytest.mark.parametrize(
    ("text", "concept"),
    [
        ("We haul frozen food in refrigerated trucks", "reefer"),
        ("LIVESTOCK CARRIERS", "livestock"),
        ("Licensed customs brokers for importers", "customs"),
        ("Book a cab", "taxi"),
    ],
)
def test_a_service_matches_its_leaf(matcher, text, concept):
    assert matched(matcher, text) == [concept]


@pytest.mark.parametrize(
    "text",
    [
        "Emergency plumber for blocked drains",
        "Truck repairs and tyres",
        "Refrigerator repairs",
        "Pizza restaurant, free delivery, open late",
        "This site uses cookies",
    ],
)
def test_other_trades_and_page_furniture_match_nothing(matcher, text):
    found = answer(matcher, text)
    assert found.matched == ()
    assert len(found.ranked) == 5


@pytest.mark.parametrize("text", ["", " \n", "...", "2024", "the and of", "info@taxi.example"])
def test_empty_text_matches_nothing_at_any_threshold(carriers, text):
    lenient = load_matcher(carriers, MatcherSettings("fast", threshold=0))
    assert matched(lenient, text) == []


@pytest.mark.parametrize(
    "record",
    [
        advert("Refrigerated freight, customs clearance and furniture removals"),
        Record("Kelly Ltd", tags=("Refrigerated freight", "Customs clearance", "House movers")),
    ],
)
def test_three_services_get_three_concepts(matcher, record):
    assert sorted(matched(matcher, record)) == ["customs", "reefer", "removals"]


def test_the_end_of_a_long_advertisement_is_read(matcher):
    assert matched(matcher, FILLER * 40 + "We run a passenger ferry to the island.") == ["ferry"]


def test_a_name_alone_is_enough(matcher):
    assert matched(matcher, Record("Harbour City Taxis")) == ["taxi"]
    assert matched(matcher, Record("Joe's Plumbing")) == []
    assert matched(matcher, Record("Smith & Sons")) == []


def test_the_heading_speaks_for_a_silent_record_but_not_over_its_own_words(matcher):
    silent = Record("Smith & Sons", context="Movers in Ferry Point", address=Address("Ferry Point"))
    assert matched(matcher, silent) == ["removals"]
    assert matched(matcher, replace(silent, descriptions=("Plumber and gas fitter. " * 5,))) == []
    assert matched(matcher, Record("Harbour City Taxis", context="Our members")) == ["taxi"]


def test_a_match_shows_its_evidence(matcher):
    found = answer(matcher, "Family firm. Cattle cartage. Open seven days.")
    best, second = found.ranked[:2]
    assert best.matcher == matcher.name
    assert json.loads(json.dumps(best.evidence)) == {
        "phrase": "Cattle cartage",
        "description": "cattle cartage",
        "runner_up": {
            "id": second.concept_id,
            "label": second.label,
            "score": round(second.score, 4),
        },
    }


@given(st.text(st.characters(), max_size=60), st.integers(1, 8))
def test_any_text_gets_ordered_scores_from_0_to_1(matcher, text, top):
    found = answer(matcher, f"{text}, taxi", top)
    scores = [match.score for match in found.ranked]
    assert len(scores) == min(top, 6)
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] <= scores[0] <= 1
    assert [m for m in found.ranked if m.score >= 0.5] == list(found.matched[:top])


def test_a_score_does_not_depend_on_the_batch_or_the_thread(matcher):
    texts = ["Taxi", "", "Dentist", "Frozen freight; horse transport", FILLER * 20]
    records = [advert(text) for text in texts]
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda record: answer(matcher, record), records))
    together = matcher.classify(records)
    tolerance = 0 if matcher.name == "semantic" else 1e-5
    for one, other in zip(alone, together, strict=True):
        expected = pytest.approx([match.score for match in other.ranked], abs=tolerance, rel=0)
        assert [match.score for match in one.ranked] == expected


@pytest.mark.parametrize(
    ("topic", "yes", "no"),
    [
        ("cold storage", "Refrigerated warehouse with blast freezing", "Self storage units"),
        ("lawyers", "Solicitors for wills and conveyancing", "Tax accountants"),
        ("health care", "Family dental practice", "Car repairs"),
        ("wedding planner", "Planning weddings", "Funeral director"),
        ("IT", "IT support for small firms", "We fix it, whatever it is: roofs and gutters"),
    ],
)
def test_a_single_topic_finds_its_trade_in_other_words(settings, topic, yes, no):
    chosen = load_matcher(topic_ontology([topic]), settings)
    assert answer(chosen, yes).matched
    assert answer(chosen, yes).matched[0].evidence["runner_up"] is None
    assert not answer(chosen, no).matched


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Blocked drains, hot water systems and leaking taps.", ["Plumbing"]),
        ("Tax returns, bookkeeping and payroll for small firms.", ["Accounting"]),
        ("Termite inspections and rat baiting.", []),
    ],
)
def test_bare_leaves_of_a_small_tree_stand_for_their_trades(settings, text, labels):
    leaves = [Concept(label, label, ("all",)) for label in ("Plumbing", "Accounting", "Florists")]
    chosen = load_matcher(Ontology("town", [Concept("all", "Local services"), *leaves]), settings)
    assert matched(chosen, text) == labels


def test_a_heading_names_the_family_and_the_record_the_leaf():
    text = (
        "Pianos of every size moved up and down stairs by a crew that does nothing else, "
        "with blankets, skids and straps."
    )
    record = Record("Kelly Ltd", descriptions=(text,), context="Removals")
    chosen = load_matcher(load_ontology("transport"), MatcherSettings("fast"))
    assert matched(chosen, record) == ["piano-moving"]
    assert "Pianos" in answer(chosen, record).matched[0].evidence["phrase"]


def test_texts_that_were_met_before_get_the_same_answers(carriers):
    chosen = load_matcher(carriers, MatcherSettings("fast"))
    records = [advert("Taxi; horse transport"), advert("Dentist"), advert("Horse transport")]
    first = chosen.classify(records)
    chosen.classify(records)  # a text is remembered from its second coming
    for one, other in zip(first[::-1], chosen.classify(records[::-1]), strict=True):
        assert [m.score for m in one.ranked] == pytest.approx(
            [m.score for m in other.ranked], abs=1e-5
        )


def test_fast_leaves_the_heavy_libraries_unloaded():
    code = (
        "import sys, whodoes as w; ontology = w.load_ontology('mining');"
        "w.load_matcher(ontology, 'fast').classify([w.Record('Drilling')]);"
        "print(*{'scipy', 'onnxruntime', 'huggingface_hub'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", code]).strip()


def test_too_many_leaves_are_refused_but_a_branch_of_them_is_not(caplog):
    huge = Ontology("huge", [Concept(str(n), "Taxis") for n in range(MAX_LEAVES + 1)])
    with pytest.raises(UsageError, match=r"25,001 leaves.*`roots`"):
        load_matcher(huge, MatcherSettings())
    chosen = load_matcher(branch(huge, ["7"]), MatcherSettings("fast"))
    assert matched(chosen, "Taxi service") == ["7"]
    assert "too large to compete" in caplog.text


def test_two_letter_terms_count(settings):
    labels = ["GP services", "IT services", "HR services"]
    chosen = load_matcher(topic_ontology(labels), settings)
    assert [answer(chosen, label[:2]).ranked[0].label for label in labels] == labels


def test_the_rest_of_a_taxonomy_is_the_background(settings):
    kinds = [Concept("trucks", "Refrigerated trucking"), Concept("ships", "Refrigerated shipping")]
    text = "Refrigerated shipping"
    assert matched(load_matcher(Ontology("alone", kinds[:1]), settings), text) == ["trucks"]
    cut = load_matcher(branch(Ontology("both", kinds), ["trucks"]), settings)
    assert answer(cut, text).ranked[0].score < 0.5


@pytest.mark.parametrize(
    "labels",
    [
        ("Грузовые перевозки", "Ремонт обуви"),
        ("冷藏运输", "牙科诊所"),
        ("माल परिवहन", "दंत चिकित्सा"),
        ("نقل البضائع", "طب الأسنان"),
    ],
)
def test_fast_matches_shared_words_in_any_script(labels):
    chosen = load_matcher(topic_ontology(labels), MatcherSettings("fast"))
    for label in labels:
        assert answer(chosen, f"Acme {label} 24/7").matched[0].label == label


def test_a_threshold_changes_what_matches_but_no_score(carriers):
    usual, strict = (
        load_matcher(carriers, MatcherSettings("fast", threshold=t)) for t in (None, 1)
    )
    assert answer(usual, "Book a cab").ranked == answer(strict, "Book a cab").ranked
    assert matched(strict, "Book a cab") == []
    with pytest.raises(UsageError, match="from 0 to 1"):
        load_matcher(carriers, MatcherSettings("fast", threshold=80))


def test_bare_names_fall_under_sensible_codes_of_a_whole_economy(outside_data):
    naics = load_ontology(outside_data / "labels" / "naics2022-index" / "concepts.csv")
    chosen = load_matcher(naics, MatcherSettings("fast"))
    assert matched(chosen, Record("Sunrise Dental"))[0] == "621210"
    assert matched(chosen, Record("Bob's Towing"))[0] == "488410"
    assert matched(chosen, Record("Smith & Sons")) == []
