import csv
import io

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from rdflib.namespace import OWL, RDF, RDFS, SKOS

from whodoes.model import Concept
from whodoes.ontology import FORMATS, Ontology, load_ontology, serialize_ontology

AWKWARD = [*"\\|[]#>:;,\"'<&=-*+@ .é1aT", "definition:", " > ", "NULL", "http://x/", "total"]
texts = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=6).map(
    lambda parts: " ".join("".join(parts).split()) or "x"
)
lists = st.lists(texts, max_size=3, unique=True).map(tuple)


@st.composite
def ontologies(draw):
    ids = draw(st.lists(texts, min_size=1, max_size=5, unique=True))
    concepts = []
    for number, concept_id in enumerate(ids):
        above = st.lists(st.sampled_from(ids[:number]), unique=True) if number else st.just(())
        said = {
            name: draw(lists) for name in ("alt_labels", "descriptions", "learned_descriptions")
        }
        said["definition"] = draw(st.none() | texts)
        concepts.append(Concept(concept_id, draw(texts), tuple(draw(above)), **said))
    return Ontology("a name", concepts)


def read_back(ontology, format_name, folder):
    (folder / "copy").write_bytes(serialize_ontology(ontology, format_name))
    return load_ontology(folder / "copy")


@pytest.mark.parametrize("format_name", FORMATS)
@given(ontology=ontologies())
def test_nothing_is_lost(ontology, format_name, tmp_path_factory):
    assert set(read_back(ontology, format_name, tmp_path_factory.getbasetemp())) == set(ontology)


@pytest.mark.parametrize("format_name", FORMATS)
def test_a_built_in_ontology_keeps_its_order(format_name, tmp_path):
    ontology = load_ontology("transport")
    assert list(read_back(ontology, format_name, tmp_path)) == list(ontology)


@pytest.mark.parametrize("format_name", FORMATS)
def test_crawled_line_breaks_stay_inside_their_description(format_name, tmp_path):
    ontology = Ontology("t", [Concept("a", "A", learned_descriptions=("vans\x0b\nB [b]",))])
    (concept,) = read_back(ontology, format_name, tmp_path)
    assert concept.learned_descriptions == ("vans B [b]",)


def test_no_cell_is_a_formula():
    ontology = Ontology("t", [Concept("a", "+A", learned_descriptions=("=1+1",))])
    rows = csv.reader(io.StringIO(serialize_ontology(ontology, "csv").decode()))
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "+"))]


def test_another_library_reads_the_rdf():
    ontology = load_ontology("mining")
    skos = rdflib.Graph().parse(data=serialize_ontology(ontology, "skos"), format="turtle")
    assert len(set(skos.subjects(RDF.type, SKOS.Concept))) == len(ontology)
    owl = rdflib.Graph().parse(data=serialize_ontology(ontology, "owl"), format="xml")
    assert len(set(owl.subjects(RDF.type, OWL.Class))) == len(ontology)
    declared = set(owl.subjects(RDF.type, OWL.AnnotationProperty))
    assert set(owl.predicates()) - declared == {RDF.type, RDFS.label, RDFS.subClassOf}
