import pytest

from tests.support.phrases import advert, leaves, scores
from whodoes.classify import Example
from whodoes.errors import UsageError
from whodoes.model import Concept
from whodoes.ontology import Ontology

ONTOLOGY = Ontology(
    "test",
    [
        Concept("transport", "Transport"),
        Concept("road", "Road", ("transport",)),
        Concept("towing", "Towing", ("road",), alt_labels=("towing service",)),
        Concept("taxi", "Taxi", ("road",)),
        Concept("sea", "Sea", ("transport",)),
        Concept("ferry", "Ferry", ("sea",)),
    ],
)
TRAINING = [
    Example(advert(text), concepts)
    for text, concepts in [
        ("towing by road", ("towing",)),
        ("towing", ("towing",)),
        ("taxis", ("taxi",)),
        ("a ferry", ("ferry",)),
        ("sea food", ()),
        ("plumbing", ()),
    ]
]


def matched(matcher, *texts):
    answers = matcher.classify([advert(text) for text in texts])
    return [[match.concept_id for match in answer.matched] for answer in answers]


def test_neural_answers_only_with_the_root(method):
    matcher = method("neural", ONTOLOGY, training=TRAINING)
    assert matcher.rmse < 0.01
    texts = ["island ferries", "sea salt", "dentist"]
    assert matched(matcher, *texts) == [["transport"], [], []]
    assert list(scores(matcher, advert("dentist"))) == ["transport"]


def test_neural_takes_a_topic_by_id_or_label(method):
    for topic in ("road", "ROAD"):
        matcher = method("neural", ONTOLOGY, training=TRAINING, topic_concept=topic)
        assert matched(matcher, "taxi", "ferry") == [["road"], []]


def test_neural_learns_what_no_linear_filter_can(method):
    cases = [("taxi", ("taxi",)), ("ferry", ("ferry",)), ("taxi ferry", ()), ("nothing", ())]
    matcher = method("neural", ONTOLOGY, training=[Example(advert(t), c) for t, c in cases])
    assert matched(matcher, *dict(cases)) == [["transport"], ["transport"], [], []]


def test_neural_sees_only_concepts_within_its_radius(method):
    matcher = method("neural", ONTOLOGY, training=TRAINING, radius=1)
    assert scores(matcher, advert("ferry")) == scores(matcher, advert("dentist"))
    assert scores(matcher, advert("road")) != scores(matcher, advert("dentist"))


def test_neural_repeats_with_its_seed(method):
    first, again, other = (
        scores(method("neural", ONTOLOGY, training=TRAINING, seed=seed), advert("taxi"))
        for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize(
    ("ontology", "options", "message"),
    [
        (ONTOLOGY, {}, "`train`"),
        (leaves(["a"], ["b"]), {"training": TRAINING}, "2 roots.*`topic_concept`"),
        (ONTOLOGY, {"training": TRAINING, "topic_concept": "air"}, "no concept 'air'"),
        (leaves(["a"], ["A"]), {"training": TRAINING, "topic_concept": "a"}, "c0, c1"),
    ],
)
def test_neural_says_what_it_lacks(method, ontology, options, message):
    with pytest.raises(UsageError, match=message):
        method("neural", ontology, **options)


def test_neural_warns_of_one_sided_training(method, caplog):
    method("neural", ONTOLOGY, training=TRAINING[:2])
    assert "Every training text is on the topic" in caplog.text


def test_probabilistic_weights_start_from_distance(method):
    matcher = method("probabilistic", ONTOLOGY)
    assert scores(matcher, advert("towing service")) == {"towing": 1, "taxi": 0.25, "ferry": 0.0625}


@pytest.mark.parametrize("learn", [True, False])
def test_probabilistic_worked_example(method, learn):
    # N = 10, n(k) = 4, n(t) = 5 and n(k,t) = 3, for t = taxi and k = road.
    batch = ["taxi road"] * 3 + ["road"] + ["taxi"] * 2 + ["nothing"] * 4
    matcher = method("probabilistic", ONTOLOGY, batch=10, learn=learn)
    for text in batch:
        matched(matcher, text)
    found = scores(matcher, advert("taxi taxi road road road"))
    assert found["taxi"] == (4.25 if learn else 3.5)
    assert found["towing"] == 2  # no page named it, so its weights were not updated


def test_probabilistic_goes_on_from_recounted_records(method):
    records = [advert(text) for text in ["taxi road", "road", "sea ferry", "taxi"] * 4]
    whole = method("probabilistic", ONTOLOGY, batch=3).classify(records)
    resumed = method("probabilistic", ONTOLOGY, batch=3)
    resumed.recount(records[:7])
    assert resumed.classify(records[7:]) == whole[7:]


def test_probabilistic_weights_stay_finite(method):
    matcher = method("probabilistic", ONTOLOGY, batch=4)
    matcher.recount([advert(text) for text in ["taxi road", "", "", ""] * 600])
    assert scores(matcher, advert("road"))["taxi"] == 1e12


def test_probabilistic_tunes_its_threshold_unless_given_one(method):
    cases = [("taxi taxi", ("taxi",)), ("taxi taxi taxi", ("taxi",)), ("no taxi", ())]
    training = [Example(advert(text), concepts) for text, concepts in cases]
    assert method("probabilistic", ONTOLOGY, training=training).threshold == 2
    assert method("probabilistic", ONTOLOGY, 0.5, training=training).threshold == 0.5


def test_probabilistic_answers_with_the_leaves_under_its_topic(method):
    matcher = method("probabilistic", ONTOLOGY, topic_concept="road")
    assert scores(matcher, advert("ferry")) == {"towing": 0.0625, "taxi": 0.0625}
