"""Lattices against the published example, a brute-force search, and other people's contexts."""

from itertools import combinations

import pytest
from hypothesis import given

from tests.support.contexts import PAPER, contexts
from whodoes.errors import WhodoesError
from whodoes.research.lattices.formats import read_context
from whodoes.research.lattices.lattice import Context, build_lattice

COUNTS = {
    "bodiesofwater_en": (12, 18),
    "driveconcepts_en": (24, 50),
    "famous_animals_en": (13, 21),
    "livingbeings_en": (19, 32),
    "planets_en": (12, 18),
    "music_en": (163, 507),
    "seasoningplanner_de": (532, 1593),
}


def all_but_one(size):
    """The context in which every set of attributes is an intent."""
    names = [str(n) for n in range(size)]
    return Context.of([(name, set(names) - {name}) for name in names], names)


def test_the_published_context_has_13_concepts_on_5_levels_and_22_edges():
    lattice, levels = build_lattice(PAPER), {}
    for (extent, intent), level in zip(lattice.concepts, lattice.levels, strict=True):
        initials = "".join(name[0] for name in lattice.attributes(intent))
        levels.setdefault(level, set()).add(("".join(lattice.objects(extent)), initials))
    assert levels == {
        0: {("12345", "")},
        1: {("123", "w"), ("124", "s"), ("145", "i"), ("234", "tn")},
        2: {("12", "ws"), ("14", "is"), ("24", "tns"), ("23", "Itnw")},
        3: {("1", "wis"), ("4", "tnis"), ("2", "Itnws")},
        4: {("", "Itnwis")},
    }
    assert (len(lattice), len(lattice.edges)) == (13, 22)


@given(contexts())
def test_concepts_and_covers_are_those_of_the_definition(context):
    objects, attributes = range(len(context.objects)), range(len(context.attributes))
    expected = set()
    for chosen in (c for size in range(len(objects) + 1) for c in combinations(objects, size)):
        intent = [a for a in attributes if all(context.rows[o] >> a & 1 for o in chosen)]
        extent = [o for o in objects if all(context.rows[o] >> a & 1 for a in intent)]
        expected.add((sum(1 << o for o in extent), sum(1 << a for a in intent)))
    lattice = build_lattice(context)
    assert sorted(lattice.concepts) == sorted(expected)

    extents = list(enumerate(concept.extent for concept in lattice.concepts))
    above = {(i, j) for i, a in extents for j, b in extents if i != j and a & b == b}
    far = {(i, k) for i, j in above for middle, k in above if middle == j}
    assert lattice.edges == sorted(above - far)


@given(contexts())
def test_reduced_labelling_names_everything_once(context):
    lattice = build_lattice(context)
    own = lattice.reduced()
    assert sorted(n for c in own for n in lattice.objects(c.extent)) == sorted(context.objects)
    named = sorted(name for c in own for name in lattice.attributes(c.intent))
    assert named == sorted(context.attributes)


def test_a_lattice_beyond_the_cap_is_refused_before_it_is_built():
    assert len(build_lattice(all_but_one(6), 64)) == 64
    with pytest.raises(WhodoesError, match="over 63 concepts"):
        build_lattice(all_but_one(6), 63)
    with pytest.raises(WhodoesError, match="over 100,000 concepts"):
        build_lattice(all_but_one(200))


def test_a_context_is_cut_down_to_a_cap_by_its_last_attributes():
    smaller = all_but_one(10).within(60)
    assert smaller.attributes == tuple("01234")
    assert len(build_lattice(smaller)) == 32
    assert PAPER.within(13) == PAPER


def test_other_peoples_contexts_give_their_published_counts(outside_data):
    lattices = {
        path.stem: build_lattice(read_context(path))
        for path in (outside_data / "lattices").glob("*.cxt")
    }
    assert {name: (len(lattices[name]), len(lattices[name].edges)) for name in COUNTS} == COUNTS
