"""Learning from people's examples, and from a crawl's own matches."""

import random
from dataclasses import replace

from tests.support.adverts import advert, answer, matched
from whodoes.classify import (
    Classification,
    Example,
    MatcherSettings,
    learn_descriptions,
    load_matcher,
    most_informative,
    propose_concepts,
)
from whodoes.model import Match
from whodoes.ontology import Ontology, branch, topic_ontology

FIRMS = ("Avon", "Bell", "Cole", "Dart")


def test_one_example_moves_its_like_and_leaves_the_rest(matcher, carriers, settings):
    taught = load_matcher(carriers, settings, [Example(advert("Gondola rides"), ("ferry",))])
    assert matched(matcher, "Gondola rides for couples") == []
    assert matched(taught, "Gondola rides for couples") == ["ferry"]
    assert matched(taught, "Book a cab") == ["taxi"]
    assert matched(taught, "Emergency plumber") == []


def test_a_rejection_takes_away_that_concept_alone(matcher, carriers, settings):
    text = "Water taxi service"
    taught = load_matcher(carriers, settings, [Example(advert(text), (), rejected=("taxi",))])
    assert "taxi" in matched(matcher, text)
    assert "taxi" not in matched(taught, text)
    assert matched(taught, "Minicab hire") == ["taxi"]


def test_reports_of_mistakes_alone_leave_the_right_matches(carriers, settings):
    wrong = ("Truck tyres", "Freight insurance", "Transport lawyer", "Haulage driver training")
    mistakes = [Example(advert(text), (), rejected=("reefer", "livestock")) for text in wrong]
    mistakes.append(
        Example(advert("Man with a truck, by the hour"), ("removals",), rejected=("reefer",))
    )
    taught = load_matcher(carriers, settings, mistakes)
    assert matched(taught, "Chilled and frozen freight, by truck") == ["reefer"]
    assert matched(taught, "Livestock haulage by truck") == ["livestock"]
    assert matched(taught, mistakes[-1].record) == ["removals"]


def test_a_bare_topic_gives_way_to_an_example(settings):
    topics, text = topic_ontology(["Taxis", "Ferries"]), "Taxi meters and cab signs"
    assert matched(load_matcher(topics, settings), text)
    assert not matched(load_matcher(topics, settings, [Example(advert(text), ())]), text)


def test_an_example_with_no_concepts_belongs_nowhere(matcher, carriers, settings):
    text = "Taxi meters and cab signs"
    assert matched(matcher, text) == ["taxi"]
    assert matched(load_matcher(carriers, settings, [Example(advert(text), ())]), text) == []


def test_an_example_may_name_a_parent_or_the_rest_of_the_taxonomy(carriers, settings):
    record = advert("Cab company that carries chilled and frozen food")
    freight = branch(carriers, ["freight"])
    inside, outside = (
        load_matcher(freight, settings, [Example(record, (concept,))])
        for concept in ("freight", "passengers")
    )
    assert matched(inside, record) == ["reefer"]
    assert matched(outside, record) == []


def test_empty_and_contradictory_examples_do_no_harm(carriers, settings):
    examples = [Example(advert(""), ("taxi",)), Example(advert("Lost"), ("gone",))]
    examples += [Example(advert("Boats"), (concept,)) for concept in ("taxi", "ferry") * 20]
    assert matched(load_matcher(carriers, settings, examples), "Cattle cartage") == ["livestock"]


def test_an_added_service_joins_the_main_one_and_a_main_one_leads(carriers, settings):
    text = "Local taxi firm"
    added = Example(advert(text), ("ferry",), complete=False)
    for example, expected in (
        (added, ["taxi", "ferry"]),
        (replace(added, main="ferry"), ["ferry", "taxi"]),
        (replace(added, complete=True), ["ferry"]),
    ):
        taught = load_matcher(carriers, settings, [example])
        assert matched(taught, text) == expected
        assert matched(taught, "Minicab hire") == ["taxi"]


def test_examples_reach_their_kind_only_if_held_out_ones_bear_that_out(carriers):
    things = ("gondola", "punt", "pedalo", "kayak", "canoe", "rowing boat", "raft", "dinghy")
    ways = ("tours", "for couples", "at sunset", "by the hour", "on the lake", "parties", "lessons")
    texts = [f"{thing} {way}" for thing in things for way in ways]
    agreeing = load_matcher(carriers, "fast", [Example(advert(t), ("ferry",)) for t in texts])
    (check,) = agreeing.held_out_checks()
    assert (check.examples, check.strength > 0, check.after > check.before) == (56, True, True)
    assert matched(agreeing, "Cattle cartage") == ["livestock"]

    right = {"taxi": "Taxi", "livestock": "Cattle cartage", "reefer": "Refrigerated freight"}
    examples = [Example(advert(f"{text} {n}"), (k,)) for k, text in right.items() for n in range(9)]
    examples += [Example(advert("Taxi meters"), ("ferry",))]
    (few,) = load_matcher(carriers, "fast", examples[-5:]).held_out_checks()
    assert few.strength == 0

    rng, leaves = random.Random(0), [leaf.id for leaf in carriers.leaves]
    noise = [Example(e.record, (rng.choice(leaves),)) for e in examples]
    taught = load_matcher(carriers, "fast", noise)
    assert matched(taught, "Livestock haulage by truck")[0] == "livestock"


def test_review_starts_with_doubt_and_spreads_over_concepts():
    def judged(text, concept, score):
        return advert(text), Classification((Match(concept, concept, score, "fast"),), ())

    answers = [
        judged("sure", "taxi", 0.99),
        judged("unsure", "taxi", 0.5),
        judged("unsure", "taxi", 0.5),
        judged("less unsure", "taxi", 0.7),
        judged("another doubt", "ferry", 0.55),
        judged("another, too", "ferry", 0.8),
        judged("plain miss", "ferry", 0.01),
    ]
    order = most_informative(answers)
    assert sorted(order) == list(range(7))
    assert (order[:2], order[-1]) == ([1, 4], 2)
    assert set(order[-3:]) == {0, 2, 6}
    assert most_informative([]) == []


def crawl(text, concept, score=0.9, names=FIRMS):
    matches = [Match(concept, concept, score, "semantic")] if concept else []
    return [(f"{name}-{concept}-{n}", advert(text, name), matches) for n, name in enumerate(names)]


def test_a_phrase_of_several_confident_matches_is_learned_with_its_sources(carriers):
    seen = crawl(
        "Refrigerated freight, chilled loads, free quotes, fully insured, plumbing", "reefer"
    )
    (learned,) = learn_descriptions(carriers, seen)
    assert (learned.concept_id, learned.phrase) == ("reefer", "chilled loads")
    assert learned.sources == tuple(key for key, _, _ in seen)


def test_nothing_is_learned_from_few_firms_weak_matches_or_disagreement(carriers):
    others = ("Eden", "Ford", "Gale", "Hart")
    for seen in (
        crawl("chilled loads", "reefer", names=FIRMS[:2]),
        crawl("chilled loads", "reefer", names=["Avon", "AVON Ltd", "Avon Inc.", "avon"]),
        crawl("chilled loads", "reefer", score=0.55),
        crawl("chilled loads", "reefer") + crawl("chilled loads", "taxi", names=others),
    ):
        assert learn_descriptions(carriers, seen) == []


def with_learned(ontology, concept_id, phrases):
    changed = replace(ontology[concept_id], learned_descriptions=tuple(phrases))
    return Ontology(ontology.name, (changed if c.id == concept_id else c for c in ontology))


def test_a_learned_description_makes_its_jargon_match(matcher, carriers, settings):
    taught = load_matcher(with_learned(carriers, "livestock", ["crate decks"]), settings)
    before, after = (answer(each, "Crate decks").ranked[0] for each in (matcher, taught))
    assert (after.concept_id, after.evidence["description"]) == ("livestock", "crate decks")
    assert before.score < 0.5 < after.score


def test_wrong_learned_descriptions_cannot_outweigh_the_author(carriers):
    wrong = [f"dental {word}" for word in ("care", "clinic", "implants", "surgery", "crowns")] * 4
    spoiled = load_matcher(with_learned(carriers, "taxi", wrong), MatcherSettings("fast"))
    assert matched(spoiled, "Local taxi firm") == ["taxi"]
    assert matched(spoiled, "Family dentist and orthodontist") == []


def test_a_frequent_unmatched_service_near_the_trade_is_proposed(carriers):
    seen = crawl("river crossings, free quotes", None) + crawl("Blocked drains", None)
    seen += crawl("Hydrofoil crossings", None, names=FIRMS[:2]) + crawl(
        "Cattle transport", "livestock"
    )
    (proposal,) = propose_concepts(carriers, seen)
    assert (proposal.label, proposal.parent_id) == ("River crossings", "passengers")
    assert len(proposal.sources) == len(FIRMS)
