import pytest

from tests.support.documents import read, wsdl
from whodoes.errors import FileError
from whodoes.extract.documents.identifiers import split_identifier
from whodoes.model import Operation

WRAPPED = """<?xml version="1.0" encoding="{encoding}"?>
<w:definitions xmlns:w="http://schemas.xmlsoap.org/wsdl/" xmlns:x="http://www.w3.org/2001/XMLSchema"
    xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/" xmlns:sa="http://www.w3.org/ns/sawsdl">
  <w:types><x:schema>
    <x:element name="Quote"><x:complexType><x:sequence>
      <x:element name="from" type="x:string" sa:modelReference="http://o.example/geo#Port"/>
      <x:element name="cargo" type="t:Pallet"/>
    </x:sequence></x:complexType></x:element>
    <x:element name="QuoteResponse"><x:complexType><x:sequence>
      <x:element name="QuoteResult" type="t:Offer"/>
    </x:sequence></x:complexType></x:element>
    <x:complexType name="Pallet"><x:complexContent><x:extension base="t:Pallet"/></x:complexContent>
    </x:complexType>
    <x:complexType name="Priced"><x:all><x:element name="price"/></x:all></x:complexType>
    <x:complexType name="Offer"><x:complexContent><x:extension base="t:Priced">
      <x:sequence><x:element name="days"/></x:sequence>
    </x:extension></x:complexContent></x:complexType>
  </x:schema></w:types>
  <w:message name="In"><w:part name="parameters" element="t:Quote"/></w:message>
  <w:message name="Out"><w:part name="parameters" element="t:QuoteResponse"/></w:message>
  <w:portType name="Soap"><w:operation name="Quote">
    <w:documentation>Prices &lt;b&gt;sea freight&lt;/b&gt; to Malmö</w:documentation>
    <w:input message="t:In"/><w:output message="t:Out"/>
  </w:operation></w:portType>
  <w:portType name="Admin"><w:operation name="Reset"/></w:portType>
  <w:binding name="B11" type="t:Soap"/><w:binding name="B12" type="t:Soap"/>
  <w:binding name="BAdmin" type="t:Admin"/>
  <w:service name="Freight">
    <w:port binding="t:B11"><soap:address location="https://ship.example/soap"/></w:port>
    <w:port binding="t:B12"/>
  </w:service>
  <w:service name="Upkeep"><w:port binding="t:BAdmin"/></w:service>
</w:definitions>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-1"])
def test_wrapped_messages_are_opened_and_each_service_has_its_own_operations(encoding):
    freight, upkeep = read(WRAPPED.format(encoding=encoding.removesuffix("-sig")).encode(encoding))
    assert (freight.name, freight.kind) == ("Freight", "service")
    assert freight.website == "https://ship.example/soap"
    assert freight.operations == (
        Operation(
            "Quote",
            "Prices sea freight to Malmö",
            ("from: Port", "cargo: Pallet"),
            ("price", "days"),
        ),
    )
    assert upkeep.operations == (Operation("Reset"),)


def test_wsdl_2_with_interfaces_that_extend_each_other():
    [record] = read(f"""<!-- {"A long licence. " * 900} -->
    <description xmlns="http://www.w3.org/ns/wsdl" xmlns:x="http://www.w3.org/2001/XMLSchema">
      <documentation>Hotel rooms</documentation>
      <import location="http://elsewhere.example/more.wsdl"/>
      <types><x:schema><x:element name="rate" type="x:double"/></x:schema></types>
      <interface name="A" extends="t:B">
        <operation name="ask"><input element="far:Stay"/><output element="t:rate"/></operation>
      </interface>
      <interface name="B" extends="t:A"><operation name="ping"><input element="#none"/></operation>
      </interface>
      <service name="Rooms" interface="t:A"><endpoint address="https://inn.example/"/></service>
    </description>""")
    assert (record.descriptions[0], record.website) == ("Hotel rooms", "https://inn.example/")
    assert record.operations == (Operation("ask", None, ("Stay",), ("rate",)), Operation("ping"))


def test_an_undocumented_service_is_described_by_its_identifiers():
    [record] = read(wsdl("SeafreightQuoteService", ["seaFreight", "ZIPCode"], ["_PRICE"]))
    assert record.descriptions == ("Sea freight quote", "Get: sea freight, zip code → price")
    assert record.found_by["descriptions"] == "identifiers"


@pytest.mark.parametrize(
    ("identifier", "words"),
    [("getZIPCodes", "get zip codes"), ("userIDs", "user ids"), ("MP3Player_v2", "mp3 player v2")],
)
def test_identifiers_split_at_case_changes(identifier, words):
    assert split_identifier(identifier) == words.split()


def test_entities_are_not_resolved(tmp_path):
    (private := tmp_path / "private.txt").write_text("private")
    external = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{private.as_uri()}">]>'
    doubling = "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(40))
    for doctype, use in (
        (external, "&e;"),
        (f'<!DOCTYPE d [<!ENTITY e0 "x">{doubling}]>', "&e40;"),
    ):
        with pytest.raises(FileError, match="is external or too large"):
            read(doctype + wsdl("A", [], [], use))


def test_a_fault_is_named_with_its_line():
    with pytest.raises(FileError, match=r"cut\.wsdl, line 2: not valid XML"):
        read(wsdl("A", ["a"], ["b"])[:90], "cut.wsdl")


@pytest.mark.parametrize(
    ("inside", "fault"),
    [('<a xmlns="urn:}"/>', "not valid XML"), ("<a>" * 200 + "</a>" * 200, "nested over 200")],
    ids=["brace", "deep"],
)
def test_odd_xml_is_refused(inside, fault):
    with pytest.raises(FileError, match=fault):
        read(f'<definitions xmlns="http://schemas.xmlsoap.org/wsdl/">{inside}</definitions>')
