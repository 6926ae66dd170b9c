from functools import cache
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.phrases import advert, leaves, scores
from whodoes.classify import Example
from whodoes.model import Concept
from whodoes.ontology import Ontology

pytestmark = pytest.mark.usefixtures("wordnet")

WORDS = ["truck", "car", "auto", "hire", "rental", "mining", "drill", "wedding", "zzyx", "quickly"]
phrases = st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join)
descriptions = st.lists(phrases, min_size=1, max_size=3)
short_phrases = st.lists(st.sampled_from(WORDS[:3]), max_size=3).map(" ".join)
short_descriptions = st.lists(short_phrases, min_size=1, max_size=3)


@pytest.mark.parametrize(
    ("service", "concept", "divisor", "score"),
    [
        ("old mine workings consolidation contractor", "mining contractor", "service", 2 / 5),
        ("truck hire", "car hire", "service", 0.8134),
        ("truck rental", "car hire", "service", 0.4350),
        ("contractor", "mining contractor", "service", 1),
        ("contractor", "mining contractor", "longer", 0.5),
        ("wedding contractor", "mining contractor", "service", 0.6216),
        ("the automobiles", "car hire", "service", 1),
        ("the", "car hire", "service", 0),
    ],
)
def test_sesm_worked_examples(method, service, concept, divisor, score):
    matcher = method("sesm", leaves([concept]), divisor=divisor)
    assert scores(matcher, advert(service))["c0"] == pytest.approx(score, abs=5e-5)


def test_sesm_pairs_words_better_than_greed_does(method, wordnet):
    # Greed takes car-auto, the best single pair, and leaves the poor truck-gondola.
    pairs = [("car", "gondola"), ("truck", "auto")]
    best = sum(wordnet.similarity(*pair) for pair in pairs) / 2
    assert best > (1 + wordnet.similarity("truck", "gondola")) / 2
    matcher = method("sesm", leaves(["auto gondola"]))
    assert scores(matcher, advert("car truck"))["c0"] == pytest.approx(best)


def test_sesm_pairs_only_the_start_of_an_endless_description(method):
    matcher, filler = method("sesm", leaves(["zzyx"])), " ".join(f"w{n}" for n in range(2000))
    assert scores(matcher, advert(f"zzyx {filler}"))["c0"] == pytest.approx(1 / 2001)
    assert scores(matcher, advert(f"{filler} zzyx"))["c0"] == 0


def test_a_long_description_can_be_split_into_its_services(method):
    ontology, record = leaves(["car hire"]), advert("Truck hire. Open seven days a week.")
    assert scores(method("sesm", ontology), record)["c0"] < 0.4
    assert scores(method("sesm", ontology, split=True), record)["c0"] > 0.8


def test_a_stemmer_makes_words_equal_without_hiding_them_from_wordnet(method):
    matcher = method("sesm", leaves(["car hire"], ["zzyxing"]), stemmer="lovins")
    assert scores(matcher, advert("truck hire"))["c0"] == pytest.approx(0.8134, abs=5e-5)
    assert scores(matcher, advert("zzyxes"))["c1"] == 1


@pytest.fixture(scope="module")
def plain_sesm(wordnet):
    similarity = cache(wordnet.similarity)

    def score(service, concept, divisor="service"):
        service, concept = service.split(), concept.split()
        few, many = sorted((service, concept), key=len)
        total = max(sum(map(similarity, few, chosen)) for chosen in permutations(many, len(few)))
        return total / (len(many if divisor == "longer" else service) or 1)

    return score


def plain_stsm(service, described, concept, pages):
    def n(*wanted):
        return sum(all(any(f" {x} " in f" {t} " for t in page) for x in wanted) for page in pages)

    if not service or not described or not n(described) or not n(service):
        return 0
    return max(
        n(other, described) / n(described) * n(other, service) / n(service)
        for other in filter(None, concept)
    )


@given(
    st.lists(descriptions, min_size=1, max_size=8),
    descriptions,
    st.sampled_from(["service", "longer"]),
    st.floats(0, 1),
    st.integers(1, 4),
)
def test_pruning_changes_no_score_and_loses_no_leaf(
    method, plain_sesm, concepts, texts, divisor, threshold, top
):
    plain = {
        f"c{number}": round(max(plain_sesm(sd, cd, divisor) for cd in concept for sd in texts), 12)
        for number, concept in enumerate(concepts)
    }
    order = sorted(plain, key=lambda leaf: -plain[leaf])
    matcher = method("sesm", leaves(*concepts), threshold, divisor=divisor)
    (answer,) = matcher.classify([advert(*texts)], top)
    assert [match.concept_id for match in answer.ranked] == order[:top]
    passed = [leaf for leaf in order if plain[leaf] >= threshold - 1e-9]
    assert [match.concept_id for match in answer.matched] == passed
    for match in answer.ranked + answer.matched:
        assert match.score == pytest.approx(plain[match.concept_id])


@given(
    st.lists(short_descriptions, min_size=1, max_size=4),
    st.lists(short_descriptions, min_size=1, max_size=8),
    st.integers(1, 4),
)
def test_the_hybrid_is_the_better_of_the_plain_formulas(method, plain_sesm, concepts, pages, batch):
    records = [advert(*page) for page in pages]
    for name in ("stsm", "sasf"):
        answers = method(name, leaves(*concepts), batch=batch, learn=False).classify(records, 4)
        for number, answer in enumerate(answers):
            counted = pages[: (number // batch + 1) * batch]
            for match in answer.ranked:
                concept = concepts[int(match.concept_id[1:])]
                pairs = [(sd, cd) for sd in pages[number] for cd in concept]
                plain = [plain_stsm(sd, cd, concept, counted) for sd, cd in pairs]
                plain += [plain_sesm(sd, cd) for sd, cd in pairs if name == "sasf"]
                assert match.score == pytest.approx(max(plain))


def test_stsm_worked_example(method):
    s, a, b = "core sampling", "diamond drilling", "exploration"
    pages = [(s, a), (s, a, b), (s, a), (s,), (a, b), (b,)]
    assert [plain_stsm(s, cd, [a, b], pages) for cd in (a, b)] == [3 / 4, 1 / 2]
    answers = method("stsm", leaves([a, b])).classify([advert(*page) for page in pages])
    (match,) = answers[3].matched
    assert (match.score, match.evidence["description"]) == (3 / 4, a)


def test_stsm_can_distrust_a_rare_phrase(method):
    ontology, record = leaves(["towing"]), advert("cheap towing")
    assert scores(method("stsm", ontology), record) == {"c0": 1}
    wary = method("stsm", ontology, min_count=2)
    assert [scores(wary, record)["c0"] for _ in range(2)] == [0, 1]


def test_stsm_reads_the_page_of_a_record_that_has_one_to_itself(method):
    ontology, record = leaves(["towing"]), advert("tilt trays")
    assert scores(method("stsm", ontology), record, pages=[None]) == {"c0": 0}
    assert scores(method("stsm", ontology), record, pages=["Towing\nA tilt tray"]) == {"c0": 1}


def steps(matcher, *texts):
    answers = matcher.classify([advert(text) for text in texts])
    return [[(m.evidence["step"], "learned" in m.evidence) for m in a.matched] for a in answers]


def test_a_linked_description_is_learned_and_then_matched_directly(method):
    texts = ["Car hire", "truck hire", "The trucks, for hire", "plumbing"]
    learning = [[("direct", False)], [("sesm", True)], [("direct", False)], []]
    assert steps(method("sasf", leaves(["car hire"])), *texts) == learning
    fixed = [[("direct", False)], [("sesm", False)], [("sesm", False)], []]
    assert steps(method("sasf", leaves(["car hire"]), learn=False), *texts) == fixed


def test_learned_descriptions_never_enter_the_hybrid(method):
    concept = Concept("c0", "mining contractor", learned_descriptions=("wedding contractor",))
    matcher = method("sasf", Ontology("test", [concept]))
    assert steps(matcher, "wedding contractors", "wedding") == [[("direct", False)], []]


def test_a_removed_description_is_not_learned_again(method):
    matcher = method("sasf", leaves(["mining contractor"]))
    matcher.refuse("c0", "Wedding contractors")
    assert steps(matcher, *["wedding contractor"] * 2) == [[("sesm", False)]] * 2


def test_training_gives_counts_and_descriptions(method):
    training = [Example(advert("zzyx", "car hire"), ()), Example(advert("truck hire"), ())]
    matcher = method("sasf", leaves(["car hire"]), training=training)
    assert steps(matcher, "truck hire") == [[("direct", False)]]
    assert scores(matcher, advert("zzyx")) == {"c0": 1 / 2}
