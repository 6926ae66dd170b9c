import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.phrases import advert, leaves, scores
from whodoes.errors import FileError
from whodoes.model import Concept, Record
from whodoes.ontology import Ontology

CARGO = leaves(["air cargo service", "door to door freight"])

phrases = st.lists(st.sampled_from(["air", "sea", "door", "to", "cargo", "it"]), max_size=5)
descriptions = st.lists(phrases.map(" ".join), min_size=1, max_size=3)


@pytest.mark.parametrize(
    ("texts", "plain", "indexed"),
    [
        (["Cargo service by air"], 1, 1),
        (["air charter", "cargo service"], 2 / 3, 2 / 3),
        (["freight forwarding"], 1 / 4, 1 / 2),
        (["door to door removals"], 3 / 4, 1 / 2),
        ([""], 0, 0),
        ([], 0, 0),
    ],
)
def test_worked_examples(method, texts, plain, indexed):
    assert scores(method("ecbr", CARGO), advert(*texts)) == {"c0": plain}
    assert scores(method("ecbr-index", CARGO), advert(*texts)) == {"c0": indexed}


@given(st.lists(descriptions, min_size=1, max_size=5), descriptions)
def test_the_index_gives_the_scores_of_the_plain_formula(method, concepts, texts):
    def plain(concept, service):
        return sum(token in service for token in concept) / (len(concept) or 1)

    def indexed(concept, service):
        return plain(set(concept) - {"to"}, service)

    for name, formula in (("ecbr", plain), ("ecbr-index", indexed)):
        expected = {
            f"c{number}": max(formula(cd.split(), sd.split()) for cd in concept for sd in texts)
            for number, concept in enumerate(concepts)
        }
        assert scores(method(name, leaves(*concepts)), advert(*texts)) == expected


def test_every_leaf_at_the_threshold_is_matched_however_few_are_ranked(method):
    ontology = leaves(["a b c d e"], ["a b c x"], ["a b"])
    (answer,) = method("ecbr", ontology).classify([advert("z", "a b c d")], top=1)
    assert [match.concept_id for match in answer.ranked] == ["c2"]
    assert [(match.concept_id, match.score) for match in answer.matched] == [("c2", 1), ("c0", 0.8)]
    assert answer.matched[1].evidence == {"phrase": "a b c d", "description": "a b c d e"}


def test_synonyms_and_tags_count_but_not_definitions_names_or_inner_concepts(method):
    tow = Concept("tow", "Towing", ("road",), alt_labels=("tilt tray",), definition="recovery")
    matcher = method("ecbr", Ontology("test", [Concept("road", "Road"), tow]), threshold=1)
    assert scores(matcher, Record("", tags=("Tilt tray",))) == {"tow": 1}
    assert scores(matcher, Record("Towing", descriptions=("road recovery",))) == {"tow": 0}


@pytest.mark.parametrize(("stemmer", "score"), [(None, 0), ("snowball", 0.5), ("lovins", 1)])
def test_the_stemmer_applies_to_both_sides(method, stemmer, score):
    matcher = method("ecbr", leaves(["drilling absorption"]), stemmer=stemmer)
    assert scores(matcher, advert("drills absorbing")) == {"c0": score}


def test_a_stop_list_can_be_a_file(method, tmp_path):
    path = tmp_path / "stop.txt"
    with pytest.raises(FileError, match=r"stop\.txt"):
        method("ecbr", CARGO, stop_words=str(path))
    path.write_text("Service\r\nAIR\r\n", encoding="utf-16")
    assert scores(method("ecbr", CARGO, stop_words=str(path)), advert("cargo")) == {"c0": 1}
