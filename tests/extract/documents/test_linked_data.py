import json

import pyoxigraph
import pytest

from tests.support.documents import TURTLE, read
from whodoes import extract_page
from whodoes.model import Operation


@pytest.mark.parametrize("syntax", ["TURTLE", "N_TRIPLES", "RDF_XML", "JSON_LD"])
def test_a_service_has_the_contacts_of_its_provider(syntax):
    quads = pyoxigraph.parse(TURTLE, pyoxigraph.RdfFormat.TURTLE, base_iri="https://x.example/")
    service, company = read(
        pyoxigraph.serialize(quads, format=getattr(pyoxigraph.RdfFormat, syntax))
    )
    assert (service.name, service.kind) == ("Piano moving", "service")
    assert service.description == "Furniture removals for grand pianos"
    assert service.introduction == company.name == "Acme Removals"
    for record in (service, company):
        assert record.phones == ("+61893214567",)
        assert record.address.text == "1 Hay St, Perth, AU"
        assert record.website == "https://acme.example/"


def test_a_remote_context_is_read_as_schema_org_without_fetching(serve):
    site = serve({})
    shop = {"@type": "AutoRepair", "name": "Bo's Garage", "url": "https://bo.example"}
    [record] = read(json.dumps([{"@context": site.url, **shop}]))
    assert (record.name, record.website) == ("Bo's Garage", "https://bo.example/")
    assert not site.hits


def test_foaf_with_vcard():
    [record] = read("""PREFIX f: <http://xmlns.com/foaf/0.1/>
    PREFIX v: <http://www.w3.org/2006/vcard/ns#>
    <#o> a f:Organization ; f:name "Nord Cargo" ; f:mbox <mailto:hi@nord.example> ;
      v:hasTelephone [ a v:Voice ; v:hasValue <tel:+49-40-1234567> ],
                     [ a v:Fax ; v:hasValue <tel:+49-40-7654321> ] ;
      v:hasAddress <#a> .
    <#a> v:street-address "Kai 3" ; v:locality "Hamburg" ; v:hasAddress <#a> .""")
    assert (record.phones, record.faxes) == (("+49401234567",), ("+49407654321",))
    assert (record.emails, record.address.locality) == (("hi@nord.example",), "Hamburg")


def test_an_owl_s_profile_has_inputs_and_outputs():
    [record] = read("""@prefix p: <http://www.daml.org/services/owl-s/1.1/Profile.owl#> .
    @prefix s: <http://www.daml.org/services/owl-s/1.1/Service.owl#> .
    <#s> a s:Service ; s:presents <#p> .
    <#p> p:serviceName "BookPrice" ; p:textDescription "Prices a book." ;
      p:hasInput <#_BOOK> ; p:hasOutput <#_PRICE> .
    <#_BOOK> p:parameterType "http://o.example/books.owl#Book" .""")
    assert record.descriptions[0] == "Prices a book."
    assert record.operations == (Operation("BookPrice", None, ("_BOOK: Book",), ("_PRICE",)),)


def test_a_nameless_service_and_its_provider_are_one_record():
    [record] = read("""@prefix w: <urn:whodoes:terms#> . @prefix s: <http://schema.org/> .
    <#s> a s:Service ; w:serviceDescription "Towing" ; w:isProvidedBy <#o> .
    <#o> a s:Organization ; s:name "Hook Up" ; s:email "a@hook.example" .""")
    assert (record.name, record.description, record.emails) == (
        "Hook Up",
        "Towing",
        ("a@hook.example",),
    )


def test_an_ontology_advertises_nothing():
    assert not read("""@prefix r: <http://www.w3.org/2000/01/rdf-schema#> .
    <#Service> a r:Class ; r:label "Service" .""")


def test_the_context_need_not_come_first_and_accents_are_composed():
    shop = {"name": "Cafe\u0301 Bo", "@type": "Store", "@context": "https://schema.org"}
    assert [record.name for record in read(json.dumps(shop, ensure_ascii=False))] == ["Café Bo"]


def test_a_file_of_json_ld_gives_a_rating_and_hours():
    body = b"""{"@context": "https://schema.org", "@type": "LocalBusiness", "name": "Harris Ltd",
    "aggregateRating": {"ratingValue": 4.5, "reviewCount": 12},
    "openingHoursSpecification": {"dayOfWeek": "Monday", "opens": "09:00", "closes": "17:00"}}"""
    [record] = extract_page(body, "file:///a.jsonld").records
    assert (record.rating, record.review_count, record.opening_hours) == (4.5, 12, "Mo 09:00-17:00")
