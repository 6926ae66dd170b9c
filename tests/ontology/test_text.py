"""Outlines, paths and OBO."""

import pytest

from tests.ontology.shapes import tree
from whodoes.errors import OntologyError
from whodoes.model import Concept


@pytest.mark.parametrize(
    "text",
    [
        "Road\n  Freight, light\n    Vans\n  Taxis\nRail\n",
        "Road\r\n\tFreight, light\r\n\t\tVans\r\n\tTaxis\r\nRail",
        "# Modes\n- Road\n    * Freight, light  # small\n\n        * Vans\n    * Taxis\n- Rail\n",
        "1. Road\n   1. Freight, light\n      1. Vans\n   2. Taxis\n2. Rail\n",
        "Road\n├── Freight, light\n│   └── Vans\n└── Taxis\nRail\n",
        "Road > Freight, light > Vans\nRoad > Taxis\nRail\n",
        "# Version 1\nRoad\nRoad>Freight, light\nRoad>Freight, light>Vans\nroad>Taxis\nRail\n",
    ],
)
def test_plain_text(load, text):
    assert tree(load(text)) == "road(freight-light(vans) taxis) rail"


def test_codes_may_name_their_rank(load):
    text = "Section H - Transport\nDivision 49 - Land transport\nGroup 491 - Railways\n"
    assert tree(load(text)) == "H(49(491))"


@pytest.mark.parametrize("gap", [" - ", "\t", " ", ",", ": ", "  : "])
def test_paths_with_ids_in_any_order(load, gap):
    ontology = load(f"9{gap}Road > Vans, small\n1{gap}Road\n12{gap}Road > Taxis\n")
    assert tree(ontology) == "1(9 12)"
    assert ontology["9"].label == "Vans, small"


@pytest.mark.parametrize("indent", ["", "  "])
def test_lines_that_begin_with_codes(load, indent):
    assert tree(load(f"1 Road\n{indent}1.1 Vans\n{indent}1.2 Taxis\n2 Rail\n")) == "1(1.1 1.2) 2"


@pytest.mark.parametrize(
    "labels",
    [
        ["Cold storage"],
        ["Sand, gravel", "C# training", "24 hour towing"],
        ["Sand, gravel", "Buses, trams"],
        ["Trucks >3.5t", "IT support", "GP clinics"],
        ["Transport", "Services", "Mining"],
    ],
)
def test_a_bare_list_keeps_every_label(load, labels):
    assert [concept.label for concept in load("\n".join(labels))] == labels


def test_a_label_under_two_parents_is_two_concepts(load):
    assert tree(load("Road\n Other\nRail\n Other\n")) == "road(road/other) rail(rail/other)"


def test_full_outline(load):
    ontology = load(r"""
        Road [road]
          Reefers \[chilled\] [reefer]
            definition: Cold goods: by road.
            synonyms: fridge trucks | hot\|cold
            descriptions: frozen freight
            descriptions: cold chain
            learned: chilled runs
            parents: cold
        Cold [cold]
    """)
    assert ontology["reefer"] == Concept(
        "reefer",
        "Reefers [chilled]",
        ("road", "cold"),
        alt_labels=("fridge trucks", "hot|cold"),
        definition="Cold goods: by road.",
        descriptions=("frozen freight", "cold chain"),
        learned_descriptions=("chilled runs",),
    )


def test_an_attribute_needs_a_concept(load):
    with pytest.raises(OntologyError, match="line 2: 'synonym' belongs to no concept"):
        load("Road [road]\nsynonyms: trucking\n")


def test_obo(load):
    ontology = load(r"""
        format-version: 1.2

        [Term]
        id: T:1
        name: road
        is_a: IMPORTED:9

        [Term]
        id: T:2
        name: vans ! small ones
        def: "Called \"light\"." [url:x]
        synonym: "light trucks" EXACT []
        is_a: T:1 {source="x"} ! road
        property_value: ex:conceptDescription "man with a van" xsd:string

        [Term]
        id: T:3
        name: carts
        is_obsolete: true

        [Typedef]
        id: part_of
    """)
    assert list(ontology) == [
        Concept("T:1", "road"),
        Concept(
            "T:2",
            "vans",
            ("T:1",),
            alt_labels=("light trucks",),
            definition='Called "light".',
            descriptions=("man with a van",),
        ),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "/Road\n/Road/Freight\n/Road/Freight/Vans, lorries\n/Rail/",
        "Road / Freight / Vans, lorries\nRoad / Freight\nRail",
        "Road\nRoad\\Freight\nRoad\\Freight\\Vans, lorries\nRail",
        "Road -> Freight -> Vans, lorries\nRail",
        "Road » Freight » Vans, lorries\nRail",
        "Road\n- Freight\n-- Vans, lorries\nRail",
        "* Road\n** Freight\n*** Vans, lorries\n* Rail",
        'Label\nRoad\n  Freight\n"    Vans, lorries"\nRail',
    ],
)
def test_other_marks_of_depth(load, text):
    ontology = load(text.encode())
    assert tree(ontology) == "road(freight(vans-lorries)) rail"
    assert [concept.label for concept in ontology] == ["Road", "Freight", "Vans, lorries", "Rail"]


def test_a_list_of_codes_alone_is_warned_of(load, caplog):
    load("Code\n49\n491\n492\n")
    assert "most labels are numbers" in caplog.text


def test_a_code_fence_around_a_pasted_outline_is_no_concept(load):
    assert tree(load("```text\nRoad\n  Taxis\n```\n")) == "road(taxis)"


@pytest.mark.parametrize(
    "text",
    [
        "Import/export agents\nImport/export finance\nCouriers\nMovers\n",
        "id,label\n1,Import/export agents\n2,Import/export finance\n3,Couriers\n4,Movers\n",
        "A/C repair\nA/C installation\nCouriers\n",
        "ID,Category,Approver\n1,Couriers,CORP\\ann\n2,Stores,CORP\\bo\n3,Movers,CORP\\ann\n",
        "ID,Category,Billing\n1,Couriers,price/km/van\n2,Stores,price/day\n3,Movers,price/hour\n",
        "Category,Contact\nCouriers,Desk <desk@a.example>\nMovers,Yard <yard@a.example>\n",
        "Category,Spend\nCouriers,>$1m\nMovers,>$2m\n",
    ],
)
def test_a_stroke_or_an_angle_in_a_flat_list_makes_no_path(load, text):
    ontology = load(text)
    assert len(ontology.roots) == len(ontology)
    assert "Couriers" in [concept.label for concept in ontology]


def test_paths_of_two_steps_need_no_row_for_their_tops(load):
    text = "Road/Taxis\nRoad/Vans\nRail/Trams\nRail/Bulk\n"
    assert tree(load(text)) == "road(taxis vans) rail(trams bulk)"
