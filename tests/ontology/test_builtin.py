"""The content of the built-in ontologies and of the background list."""

import re
from collections import defaultdict
from importlib.resources import as_file, files

import pytest

from whodoes.ontology import built_in_names, load_ontology

SMALLEST_SIZE = {"health": 150, "mining": 158, "transport": 304}


@pytest.fixture(scope="module", params=SMALLEST_SIZE)
def ontology(request):
    return load_ontology(request.param)


@pytest.fixture(scope="module")
def background():
    with as_file(files("whodoes.classify") / "background.txt") as path:
        return load_ontology(path)


def repeated_phrases(ontology):
    """Map each phrase that stands twice, in any order of its words, to its leaves."""
    leaves = defaultdict(list)
    for leaf in ontology.leaves:
        for phrase in (leaf.label, *leaf.alt_labels, *leaf.descriptions):
            leaves[" ".join(sorted(re.findall(r"\w+", phrase.casefold())))].append(leaf.id)
    return {words: ids for words, ids in leaves.items() if len(ids) > 1}


def test_every_built_in_ontology_is_tested_here():
    assert built_in_names() == sorted(SMALLEST_SIZE)


def test_it_covers_its_trade(ontology):
    assert len(ontology) >= SMALLEST_SIZE[ontology.name]


def test_it_is_one_tree_with_every_leaf_on_level_four(ontology):
    assert [root.id for root in ontology.roots] == [ontology.name]
    assert {len(ontology.ancestors(leaf.id)) for leaf in ontology.leaves} == {3}


def test_no_concept_is_an_only_child(ontology):
    assert [c.id for c in ontology if len(ontology.children(c.id)) == 1] == []


def test_ids_are_short_slugs(ontology):
    assert [c.id for c in ontology if not re.fullmatch(r"[a-z0-9-]{2,30}", c.id)] == []


def test_labels_are_unique(ontology):
    assert len({concept.label.casefold() for concept in ontology}) == len(ontology)


def test_every_concept_is_defined(ontology):
    assert [concept.id for concept in ontology if not concept.definition] == []


def test_every_leaf_has_several_descriptions(ontology):
    assert [leaf.id for leaf in ontology.leaves if len(leaf.descriptions) < 4] == []


def test_no_phrase_stands_on_two_leaves(ontology):
    assert repeated_phrases(ontology) == {}


def test_the_background_describes_hundreds_of_trades(background):
    assert len(background.leaves) >= 450
    assert [leaf.id for leaf in background.leaves if len(leaf.descriptions) < 3] == []
    assert repeated_phrases(background) == {}


def test_the_background_has_a_branch_for_text_that_advertises_nothing(background):
    assert background["no-service"] in background.roots
    assert background["cookie-notices"] in background.children("no-service")
