"""Files as their publishers made them."""

import csv

import pytest

from whodoes.ontology import FORMATS, load_ontology, serialize_ontology
from whodoes.text.tokens import words

COUNTS = {
    "borehole-drilling-method.ttl": (30, 23),
    "anzsic.ttl": (825, 506),
    "mobility-theme.rdf": (123, 105),
    "transport-mode.jsonld": (24, 24),
    "travel.owl": (34, 23),
    "FacilityOntology.ttl": (92, 64),
    "schemaorg-current-https.jsonld": (1010, 820),
    "symp.obo": (895, 713),
    "cofog.csv": (188, 109),
    "icnptso.csv": (127, 97),
    "2022_NAICS_Structure.xlsx": (2125, 1012),
    "2022_NAICS_Descriptions.xlsx": (2125, 1012),
    "2017_NAICS_Descriptions.csv": (2196, 1057),
}


@pytest.mark.parametrize("name", COUNTS)
def test_counts_and_conversions(outside_data, name, save):
    ontology = load_ontology(outside_data / "ontologies" / name)
    assert (len(ontology), len(ontology.leaves)) == COUNTS[name]
    for format_name in FORMATS:
        assert set(load_ontology(save(serialize_ontology(ontology, format_name)))) == set(ontology)


@pytest.mark.parametrize(
    ("name", "prepared"),
    [
        ("2017_NAICS_Descriptions.csv", "boston-naics"),
        ("2022_NAICS_Structure.xlsx", "naics2022-index"),
        ("icnptso.csv", "charities-icnptso"),
    ],
)
def test_labels_and_parents_are_those_of_a_prepared_copy(outside_data, name, prepared):
    copy = outside_data / "labels" / prepared / "concepts.csv"
    with copy.open(encoding="utf-8", newline="") as file:
        expected = [(row["id"], words(row["label"]), row["parent"]) for row in csv.DictReader(file)]
    for path in (outside_data / "ontologies" / name, copy):
        assert [(c.id, words(c.label), "".join(c.parents)) for c in load_ontology(path)] == expected


def test_a_sector_of_naics_is_a_transport_ontology(outside_data):
    path = outside_data / "ontologies" / "2022_NAICS_Structure.xlsx"
    ontology = load_ontology(path, roots="48-49")
    assert {leaf.id[:2] for leaf in ontology.leaves} == {"48", "49"}
    assert len(ontology) + len(ontology.background) == 2125
