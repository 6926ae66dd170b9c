import json

import pytest
import rdflib

from tests.ontology.shapes import tree
from whodoes.errors import OntologyError
from whodoes.model import Concept

X = "http://example.org/"
PREFIXES = f"""\
@prefix : <{X}> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
SCHEME = f"""{PREFIXES}
:scheme a skos:ConceptScheme ; skos:prefLabel "Modes" ; skos:narrower :road .
:road a skos:Concept ; skos:prefLabel "Route"@fr, "Road"@en-GB ; skos:narrower :van .
:cold a skos:Concept ; skos:prefLabel "Cold chain" .
:van a skos:Concept ; skos:broader :cold ; xl:prefLabel [ xl:literalForm "Vans"@en ] ;
    skos:altLabel "fourgons"@fr, "light trucks"@en ;
    skos:scopeNote "Small loads. Excludes: post." ;
    :conceptDescription "man with a van" ; :learnedConceptDescription "van hire" .
:cart a skos:Concept ; owl:deprecated true ; skos:broader :road .
:rickshaw skos:broader :cart ; skos:prefLabel "Rikscha"@de .
"""
RDF_XML = """<?xml version="1.0" encoding="{}"?>
<!DOCTYPE rdf:RDF [ <!ENTITY owl "http://www.w3.org/2002/07/owl#" > {} ]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="&owl;"
    xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
  <owl:Class rdf:ID="Cafe"><rdfs:label>Café</rdfs:label></owl:Class>
</rdf:RDF>"""


@pytest.mark.filterwarnings("ignore:::rdflib")
@pytest.mark.parametrize("syntax", ["turtle", "xml", "pretty-xml", "json-ld", "nt"])
def test_skos_in_each_syntax(load, syntax):
    ontology = load(rdflib.Graph().parse(data=SCHEME).serialize(format=syntax).encode())
    assert {c.label: {parent.label for parent in ontology.parents(c.id)} for c in ontology} == {
        "Road": set(),
        "Cold chain": set(),
        "Vans": {"Road", "Cold chain"},
        "Rikscha": {"Road"},
    }
    van = ontology[X + "van"]
    assert (van.alt_labels, van.definition) == (("light trucks",), "Small loads.")
    assert (van.descriptions, van.learned_descriptions) == (("man with a van",), ("van hire",))


def test_language(load, caplog):
    french = load(SCHEME, language="fr")
    assert french[X + "road"].label == "Route"
    assert (french[X + "van"].label, french[X + "van"].alt_labels) == ("Vans", ("fourgons",))
    assert load(SCHEME, language="ja")[X + "road"].label == "Road"
    assert "no labels in 'ja'" in caplog.text


def test_a_file_in_one_foreign_language_keeps_its_synonyms(load):
    ontology = load(
        PREFIXES + ':a a skos:Concept ; skos:prefLabel "LKW"@de ; skos:altLabel "Laster"@de .'
    )
    assert ontology[X + "a"].alt_labels == ("Laster",)


def test_owl_classes_without_labels_and_anonymous_ones(load, serve):
    site = serve({})
    ontology = load(f"""{PREFIXES}
        <{X}> a owl:Ontology ; owl:imports <{site.url}> .
        :RoadFreight a owl:Class ; rdfs:subClassOf owl:Thing, :Imported .
        :HGVHire a owl:Class ; rdfs:subClassOf :RoadFreight, [ a owl:Restriction ] .
        :cold_vans a owl:Class ; owl:equivalentClass
            [ a owl:Class ; owl:intersectionOf ( [ a owl:Restriction ] :RoadFreight ) ] .
        :Carts a owl:DeprecatedClass, owl:Class .
    """)
    assert tree(ontology).replace(X, "") == "RoadFreight(HGVHire cold_vans)"
    assert [concept.label for concept in ontology] == ["Road Freight", "HGV Hire", "cold vans"]
    assert not site.hits


def test_labels_lose_notation_and_markup_and_definitions_their_exclusions(load):
    ontology = load(f"""{PREFIXES}
        :h skos:notation "H" ; skos:prefLabel "H Transport" ;
            skos:definition "<p>Moving goods.</p> This section excludes: repairs." .
        :rail skos:broader :h ; skos:notation "49" ; skos:prefLabel "49 Rail &amp; <i>tram</i>" .
    """)
    assert [(c.label, c.definition) for c in ontology] == [
        ("Transport", "Moving goods."),
        ("Rail & tram", None),
    ]


def test_concepts_may_have_a_class_of_their_own(load):
    ontology = load(
        PREFIXES + ":Mode rdfs:subClassOf skos:Concept . :Road a :Mode . :Air a :Mode ."
    )
    assert [concept.label for concept in ontology] == ["Road", "Air"]


def test_the_bookkeeping_classes_of_obo_are_no_concepts(load):
    ontology = load(f"""{PREFIXES}
        @prefix obo: <http://www.geneontology.org/formats/oboInOwl#> .
        :Care a owl:Class . obo:Subset a owl:Class . obo:ObsoleteClass a owl:Class .
        :Leeches a owl:Class ; rdfs:subClassOf obo:ObsoleteClass .
    """)
    assert [concept.label for concept in ontology] == ["Care"]


def test_rdfs_with_no_declarations(load):
    assert tree(load(PREFIXES + ":Vans rdfs:subClassOf :Road .")).replace(X, "") == "Road(Vans)"


def test_owl_xml(load):
    ontology = load(f"""
        <?xml version="1.0"?>
        <Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="{X}t" ontologyIRI="{X}t">
          <Prefix name="" IRI="{X}t#"/>
          <Declaration><Class IRI="#Road"/></Declaration>
          <Declaration><Class abbreviatedIRI=":Van"/></Declaration>
          <Declaration><Class IRI="#Cart"/></Declaration>
          <SubClassOf><Class IRI="#Van"/><Class IRI="{X}t#Road"/></SubClassOf>
          <SubClassOf><Class IRI="#Road"/><Class abbreviatedIRI="owl:Thing"/></SubClassOf>
          <SubClassOf><Class IRI="#Van"/><ObjectSomeValuesFrom/></SubClassOf>
          <AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/>
            <IRI>#Van</IRI><Literal xml:lang="en">Vans</Literal></AnnotationAssertion>
          <AnnotationAssertion><AnnotationProperty abbreviatedIRI="owl:deprecated"/>
            <AbbreviatedIRI>:Cart</AbbreviatedIRI><Literal>true</Literal></AnnotationAssertion>
        </Ontology>
    """)
    assert list(ontology) == [
        Concept(f"{X}t#Road", "Road"),
        Concept(f"{X}t#Van", "Vans", (f"{X}t#Road",)),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_rdf_xml_with_entities_and_no_base(load, encoding):
    assert list(load(RDF_XML.format(encoding, "").encode(encoding))) == [Concept("#Cafe", "Café")]


def test_a_remote_context_is_not_fetched(load, serve):
    site = serve({})
    with pytest.raises(OntologyError, match="is not fetched"):
        load(json.dumps({"@context": [site.url], "@id": "a"}))
    assert not site.hits


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PREFIXES + ":a a skos:Concept\n:b a skos:Concept .", "line 7: not valid Turtle"),
        ('{"@graph": [\n{"@id": }]}', "line 2: not valid JSON-LD"),
        ("<a>\n<b></a>", "line 2: not valid XML: mismatched tag"),
        ("<!DOCTYPE html><html><p>Not found", "saved web page"),
        ("Prefix(:=<http://example.org/>)\nOntology()", "functional or Manchester"),
        (PREFIXES + ":a :b :c .", "holds no concepts"),
        ("```turtle\n" + PREFIXES, "line 2: this is RDF"),
        ("", "holds no concepts"),
        (RDF_XML.format("utf-8", '<!ENTITY e SYSTEM "other.txt">'), "line 2: the entity 'e'"),
        (RDF_XML.format("utf-8", '<!ENTITY e "&owl;&owl;">'), "the entity 'e'"),
        ('{"a":' * 300 + "1" + "}" * 300, "nested over 200"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files(load, text, message):
    with pytest.raises(OntologyError, match=rf"taxonomy\.dat.*{message}"):
        load(text)


@pytest.mark.parametrize(
    "links",
    [
        "<vans> skos:broaderTransitive <freight> . <freight> skos:broaderTransitive <road> .",
        "<vans> skos:broaderTransitive <road>, <freight>, <vans> . <freight> skos:broader <road> .",
        "<road> skos:narrowerTransitive <vans>, <freight> . <vans> skos:broader <freight> .",
    ],
)
def test_transitive_links_give_the_nearest_parent(load, links):
    declared = "".join(f"<{name}> a skos:Concept . " for name in ("road", "freight", "vans"))
    assert tree(load(f"{PREFIXES}\n{declared}{links}".encode())) == "road(freight(vans))"
