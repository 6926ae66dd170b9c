"""Branches, topics and checks."""

import pytest

from tests.ontology.shapes import tree
from tests.ontology.test_rdf import PREFIXES, SCHEME
from whodoes.errors import OntologyError, UsageError
from whodoes.model import Concept
from whodoes.ontology import Ontology, check_ontology, load_ontology, topic_ontology

TRADES = """
    All [all]
      Transport [48-49]
        Road [484]
          Vans [4841]
            parents: hire
      Hire [hire]
        Tools [tools]
"""
FAULTY = """
    id,label,parent
    a,Road,c
    b,Vans,a
    c,Small vans,b
    a,Rail,
    d,Taxis,nowhere
    e,Taxis,
    f,Cleaning of trucks,
    g,Truck cleaning services,
"""


@pytest.mark.parametrize("root", ["484", "road"])
def test_a_branch_leaves_the_rest_as_background(load, root):
    ontology = load(TRADES, roots=[root])
    assert tree(ontology) == "484(4841)"
    assert tree(ontology.background) == "all(hire(tools))"


def test_several_branches_and_the_end_of_an_iri(load):
    assert tree(load(TRADES, roots=["4841", "tools"])) == "4841 tools"
    assert load(TRADES, roots=["all"]).background is None
    assert len(load(SCHEME, roots=["cold"])) == 2


def test_a_mistyped_root_gets_a_suggestion(load):
    with pytest.raises(UsageError, match=r"Did you mean '48-49' \(Transport\)"):
        load(TRADES, roots=["48-4"])


def test_topics():
    assert (
        tree(topic_ontology(["cold  storage", "Cold storage", "C", "C++"])) == "cold-storage c c-2"
    )
    with pytest.raises(UsageError, match="topic is empty"):
        topic_ontology([" "])


@pytest.mark.parametrize(
    ("source", "message"), [("law", "health, mining, transport"), ("https://x/y", "Download")]
)
def test_what_is_neither_a_name_nor_a_file(source, message):
    with pytest.raises(UsageError, match=message):
        load_ontology(source)


def test_check_finds_each_fault_with_its_line(save):
    found = [
        (problem.severity, problem.place.rpartition(" ")[2], problem.message)
        for problem in check_ontology(save(FAULTY))
    ]
    expected = [
        ("error", "5", "the id 'a' of 'Rail' is already that of 'Road'"),
        ("error", "6", "the parent 'nowhere'"),
        ("error", "2", "Road [a] > Vans [b] > Small vans [c] > Road [a]"),
        ("warning", "7", "also that of 'd' (line 6)"),
        ("warning", "9", "too like 'Cleaning of trucks'"),
    ]
    for (*where, message), (*expected_where, part) in zip(found, expected, strict=True):
        assert where == expected_where
        assert part in message


def test_loading_stops_at_the_first_error(load):
    with pytest.raises(OntologyError, match=r"line 5: the id 'a'.*check` for 2 more"):
        load(FAULTY)


def test_a_cycle_in_rdf_has_a_line(load):
    with pytest.raises(OntologyError, match=r"line 6: a cycle: a \[.*> b \["):
        load(PREFIXES + ":a skos:broader :b .\n:b skos:broader :a .\n")


def test_a_child_may_repeat_its_parent(save):
    assert not check_ontology(save("code,title\n1,Road\n11,Road\n111,Road\n"))


def test_depth_is_limited(load):
    with pytest.raises(OntologyError, match=r"line 101: .* over 100 levels"):
        load("".join(f"{' ' * depth}Level{depth} x\n" for depth in range(101)))


def test_an_ontology_made_in_python_is_checked():
    with pytest.raises(OntologyError, match="'taxis' has no parent 'road'"):
        Ontology("mine", [Concept("taxis", "Taxis", ("road",))])
    with pytest.raises(OntologyError, match="Two concepts have the id 'a'"):
        Ontology("mine", [Concept("a", "Taxis"), Concept("a", "Trams")])


def test_a_long_cycle_is_shown_in_part(load):
    rows = "".join(f"c{n},c{(n + 1) % 500},Trade\n" for n in range(500))
    with pytest.raises(OntologyError, match=r"\] > …\. Remove one"):
        load(f"id,parent,label\n{rows}")
