"""Overture, Foursquare, OpenStreetMap, KML and vCard."""

import io
import json
import struct
import sys
import zipfile

import osmium
import pyarrow
import pyarrow.parquet
import pytest

from whodoes import extract_page
from whodoes.errors import FileError, UnavailableError
from whodoes.extract.documents.places.geometry import point_of
from whodoes.extract.documents.places.rows import place_reader

OVERTURE = {
    "geometry": struct.pack("<BI2d", 1, 1, -1.5, 53.75),
    "names": {"primary": "Aire Haulage"},
    "categories": {"primary": "freight_and_cargo_service", "alternate": ["movers"]},
    "taxonomy": {"primary": "trucking_company", "hierarchy": ["services", "trucking_company"]},
    "phones": ["0113 496 0000"],
    "websites": ["https://www.facebook.com/aire", "aire.example"],
    "addresses": [{"freeform": "1 Dock Street", "locality": "Leeds", "country": "GB"}],
    "sources": [
        {"dataset": "meta", "license": None},
        {"dataset": "AllThePlaces", "license": "CC0-1.0"},
    ],
    "operating_status": "temporarily_closed",
}


def read(body, name, **options):
    return extract_page(
        body if isinstance(body, bytes) else body.encode(), f"file:///{name}", **options
    ).records


def place_record(place):
    return place_reader([OVERTURE])(place, ())


def parquet(rows):
    pyarrow.parquet.write_table(
        pyarrow.Table.from_pylist(rows), file := io.BytesIO(), compression="zstd"
    )
    return file.getvalue()


def test_an_overture_row_is_read_alone():
    record = place_record(OVERTURE)
    assert (record.name, record.latitude, record.longitude) == ("Aire Haulage", 53.75, -1.5)
    assert record.tags == ("trucking company", "freight and cargo service", "movers")
    assert (record.phones, record.website) == (("+441134960000",), "http://aire.example/")
    assert (record.address.text, record.closed) == ("1 Dock Street, Leeds, GB", False)
    assert record.licences == (
        "Overture Maps Foundation (CDLA-Permissive-2.0)",
        "Overture Maps Foundation (CC0-1.0)",
    )
    assert place_record(OVERTURE | {"operating_status": "permanently_closed"}).closed
    assert place_record(OVERTURE | {"names": None, "confidence": 1}) is None


def test_overture_as_parquet_and_as_geojson_from_gdal():
    texts = {key: json.dumps(x) if isinstance(x, dict | list) else x for key, x in OVERTURE.items()}
    texts.pop("geometry")
    feature = {"type": "Feature", "properties": texts, "geometry": {"coordinates": [-1.5, 53.75]}}
    for body, name in ((parquet([OVERTURE]), "a"), (json.dumps(feature), "b")):
        [record] = read(body, name)
        assert record.to_json() | {"url": None, "found_by": {}} == place_record(OVERTURE).to_json()


def test_parquet_of_any_other_table():
    [record] = read(
        parquet([{"Company": "Aire Haulage", "Tel": "+44 113 496 0000", "Fleet": 12}]), "a"
    )
    assert (record.name, record.phones, record.extra) == (
        "Aire Haulage",
        ("+441134960000",),
        {"Fleet": "12"},
    )


def test_parquet_that_cannot_be_read(monkeypatch):
    with pytest.raises(FileError, match="not a whole Parquet file"):
        read(parquet([OVERTURE])[:-9], "a.parquet")
    with pytest.raises(FileError, match="rows of over"):
        read(parquet([{"name": "x" * 34 * 2**20}]), "a.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(UnavailableError, match="'parquet' extra"):
        read(b"PAR1", "a.parquet")


@pytest.mark.parametrize(
    "labels",
    [
        "[Retail > Shoe Store, Dining and Drinking > Cafe, Coffee, and Tea House]",
        "['Retail > Shoe Store', 'Dining and Drinking > Cafe, Coffee, and Tea House']",
        "['Retail > Shoe Store'\n 'Dining and Drinking > Cafe, Coffee, and Tea House']",
    ],
)
def test_foursquare_as_csv(labels):
    header = (
        "fsq_place_id,name,latitude,longitude,country,locality,tel,date_closed,fsq_category_labels"
    )
    rows = f'1,Sole,53.75,-1.5,GB,Leeds,0113 496 0000,,"{labels}"\n2,Gone,1,2,GB,,,2019-08-22,\n'
    sole, gone = read(f"{header}\n{rows}", "places.csv")
    assert sole.tags == ("Shoe Store", "Cafe, Coffee, and Tea House")
    assert (sole.phones, sole.closed, gone.closed) == (("+441134960000",), False, True)
    assert sole.licences == ("© Foursquare Labs, Inc. (Apache-2.0)",)


@pytest.mark.parametrize(
    "geometry",
    [
        struct.pack(">BI2d", 0, 1, 2, 51),
        struct.pack("<BII3d", 1, 0xA000_0001, 4326, 2, 51, 9).hex(),
        struct.pack("<BIIBIII9d", 1, 1006, 1, 1, 1003, 1, 3, 1, 50, 0, 3, 50, 0, 3, 52, 0),
        "POLYGON ((1 50, 3 50, 3 52))",
    ],
)
def test_geometries(geometry):
    assert point_of(geometry) == (51, 2)
    assert point_of(geometry[:9]) == (None, None)


NODES = [
    (
        1,
        50,
        8,
        {"name": "Brot & Co", "shop": "bakery", "contact:phone": "+49 30 901820;+49 30 901821"},
    ),
    (2, 50, 9, {"name": "Ulm", "place": "town"}),
    (3, 52, 9, {"name": "Old Inn", "disused:amenity": "pub"}),
    (4, 52, 11, {"shop": "kiosk"}),
    (5, 54, 13, {}),
]
WAYS = [
    (7, [2, 3, 4], {"name": "Holzbau Lang", "craft": "carpenter"}),
    (8, [4, 5], {"name": "Ring", "highway": "primary"}),
]
RELATION = {"name": "Grand Hotel", "tourism": "hotel"}


def osm_xml():
    def tags(given):
        return "".join(f'<tag k="{k}" v="{v.replace("&", "&amp;")}"/>' for k, v in given.items())

    nodes = (f'<node id="{n}" lat="{y}" lon="{x}">{tags(own)}</node>' for n, y, x, own in NODES)
    ways = (
        f'<way id="{n}">{"".join(map("<nd ref={!r}/>".format, map(str, refs)))}{tags(own)}</way>'
        for n, refs, own in WAYS
    )
    relation = (
        f'<relation id="9"><member type="way" ref="8" role="outer"/>{tags(RELATION)}</relation>'
    )
    return f'<osm version="0.6">{"".join([*nodes, *ways])}{relation}</osm>'.encode()


def osm_pbf(folder):
    with osmium.SimpleWriter(str(path := folder / "map.osm.pbf")) as writer:
        for element in osmium.FileProcessor(osmium.io.FileBuffer(osm_xml(), "osm")):
            writer.add(element)
    return path.read_bytes()


def overpass():
    elements = [
        {"type": "relation", "id": 9, "members": [{"type": "way", "ref": 8}], "tags": RELATION},
        *({"type": "way", "id": n, "nodes": refs, "tags": own} for n, refs, own in WAYS),
        *({"type": "node", "id": n, "lat": y, "lon": x, "tags": own} for n, y, x, own in NODES),
    ]
    return json.dumps({"version": 0.6, "osm3s": {}, "elements": elements})


@pytest.mark.parametrize("form", ["xml", "pbf", "json"])
def test_a_map_gives_its_named_businesses(form, tmp_path):
    body = osm_pbf(tmp_path) if form == "pbf" else osm_xml() if form == "xml" else overpass()
    records = sorted(read(body, "map"), key=lambda record: record.name)
    assert [(r.name, r.tags, r.latitude, r.longitude, r.closed) for r in records] == [
        ("Brot & Co", ("bakery shop",), 50, 8, False),
        ("Grand Hotel", ("hotel",), 53, 12, False),
        ("Holzbau Lang", ("carpenter",), 51, 10, False),
        ("Old Inn", ("pub",), 52, 9, True),
    ]
    assert records[0].phones == ("+4930901820", "+4930901821")
    assert {r.licences for r in records} == {("© OpenStreetMap contributors (ODbL-1.0)",)}
    with pytest.raises(FileError):
        read(body[:-30], "map")


KML = """<?xml version="1.0"?><kml xmlns="http://www.opengis.net/kml/2.2"><Document><name>Map</name>
<Folder><name>Towing</name><Placemark><name>Blue Heron Towing</name>
  <description><![CDATA[Recovery of cars and vans at any hour.<br>38 Oak Avenue, Akron, OH 44308<br>
    Phone: (937) 555-0101<br><a href="https://heron.example/">Website</a>]]></description>
  <Point><coordinates> -84.125, 39.5,0 </coordinates></Point></Placemark>
  <Placemark><name>Route 9</name><LineString><coordinates>1,2 3,4</coordinates>
  </LineString></Placemark>
</Folder><Folder><name>Untitled layer</name>
  <Placemark><gx:balloonVisibility/><ExtendedData><SchemaData>
  <SimpleData name="COMPANY">Delta Couriers</SimpleData>
  <SimpleData name="TEL">+1 937 555 0103</SimpleData>
  <SimpleData name="VANS">4</SimpleData></SchemaData></ExtendedData></Placemark>
</Folder><Folder><name>Movers</name><Placemark><name>Kestrel Van Lines</name>
  <description><![CDATA[<table><tr><td><table>
  <tr><td>Phone</td><td>+1 937 555 0110</td></tr><tr><td>Email</td><td>&lt;Null&gt;</td></tr>
  </table></td></tr></table>]]></description></Placemark></Folder></Document></kml>"""


def kmz(text):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("doc.kml", text)
    return file.getvalue()


@pytest.mark.parametrize("pack", [str.encode, kmz, lambda text: text.encode("utf-16")])
def test_kml(pack):
    heron, delta, kestrel = read(pack(KML), "map")
    assert (heron.name, heron.context, heron.latitude) == ("Blue Heron Towing", "Towing", 39.5)
    assert (heron.phones, heron.website) == (("+19375550101",), "https://heron.example/")
    assert heron.address.text == "38 Oak Avenue, Akron, OH 44308"
    assert heron.description == "Recovery of cars and vans at any hour."
    assert (delta.name, delta.phones, delta.extra) == (
        "Delta Couriers",
        ("+19375550103",),
        {"VANS": "4"},
    )
    assert (kestrel.phones, kestrel.description) == (("+19375550110",), None)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: '<!DOCTYPE kml [<!ENTITY a "b">]><kml>&a;</kml>', "declares XML entities"),
        (lambda: "<kml>" + "<Folder>" * 300, "nested over 200"),
        (lambda: "<kml><Placemark>" + "x" * 17 * 2**20, "an element of over"),
        (lambda: "<kml><NetworkLink><href>more.kml</href></NetworkLink></kml>", "only links"),
        (lambda: kmz("<kml>" + " " * 33 * 2**20), "unpacks to over"),
        (lambda: kmz(KML)[:-30], "damaged"),
    ],
)
def test_bad_kml(make, message):
    with pytest.raises(FileError, match=message):
        read(make(), "map")


VCARDS = """BEGIN:VCARD
VERSION:2.1
N:Desk;Front
ORG;CHARSET=ISO-8859-1;ENCODING=QUOTED-PRINTABLE:M=FCller Umz=
=FCge;Vertrieb
TEL;WORK;VOICE:030 901820
TEL;FAX:030 901821
ADR;HOME:;;Am See 1;Potsdam;;14467;Germany
ADR;WORK:;;Hafenweg 2;Berlin;;10115;Germany
END:VCARD
begin:vcard
VERSION:4.0
KIND:org
FN:Acme Freight, Inc.
item1.TEL;VALUE=uri;TYPE="voice,work":tel:+1-937-555-0100
GEO:geo:39.5,-84.125
CATEGORIES:Haulage,Storage\\, cold
NOTE:Pallets by r
 oad\\nand rail
URL:https\\://acme.example/
end:vcard
BEGIN:VCARD
FN:Cut short
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_vcards(line_end, caplog):
    mueller, acme = read(VCARDS.replace("\n", line_end), "members")
    assert (mueller.name, mueller.extra) == ("Müller Umzüge", {"Contact": "Front Desk"})
    assert (mueller.phones, mueller.faxes) == (("+4930901820",), ("+4930901821",))
    assert mueller.address.locality == "Berlin"
    assert (acme.name, acme.phones, acme.latitude) == (
        "Acme Freight, Inc.",
        ("+19375550100",),
        39.5,
    )
    assert (acme.descriptions, acme.tags) == (
        ("Pallets by road and rail",),
        ("Haulage", "Storage, cold"),
    )
    assert acme.website == "https://acme.example/"
    assert "ends within a card" in caplog.text


def test_a_postcode_tells_where_the_house_number_stands():
    address = {"housenumber": "12", "street": "Briggate", "city": "Leeds", "postcode": "LS1 6ER"}
    place = {
        "name": "Aire Bakery",
        "shop": "bakery",
        **{f"addr:{k}": x for k, x in address.items()},
    }
    assert place_reader([place])(place, ()).address.text == "12 Briggate, Leeds, LS1 6ER"


def test_a_placemark_keeps_a_name_that_starts_with_untitled():
    link = '<![CDATA[Roasters <a href="mailto:a@cafe.example?subject=Hi">Write</a>]]>'
    mark = (
        f"<Placemark><name>Untitled Coffee Co</name><description>{link}</description></Placemark>"
    )
    [record] = read(f"<kml><Document>{mark}</Document></kml>", "a.kml")
    assert (record.name, record.emails) == ("Untitled Coffee Co", ("a@cafe.example",))
    assert "subject" not in (record.description or "")


def test_the_groups_of_an_address_book_are_no_categories():
    card = "BEGIN:VCARD\nFN:Aire Haulage\nCATEGORIES:starred,Imported on 3/4,Haulage\nEND:VCARD\n"
    assert read(card, "a.vcf")[0].tags == ("Haulage",)
