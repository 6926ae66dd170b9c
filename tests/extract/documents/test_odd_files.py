"""Files as some programs write them, and inputs that once crashed a reader."""

import io
import json
import struct
import zipfile
from decimal import Decimal

import osmium
import pyarrow
import pyarrow.parquet
import pytest

from tests.support.documents import read
from whodoes import extract_page, load_ontology
from whodoes.errors import FileError
from whodoes.extract.values.places import parse_address

CAFE = "Café Müller"
ITEM = json.dumps({"name": CAFE, "phone": "+1 937 555 0100"}, ensure_ascii=False)
KML = f"<kml><Placemark><name>{CAFE}</name></Placemark></kml>"


def names(*arguments):
    return [record.name for record in read(*arguments)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_the_first_accent_may_stand_far_into_a_file(encoding):
    assert names(f"[{' ' * 2**20}{ITEM}]".encode(encoding), "a.json") == [CAFE]


def test_joined_files_with_byte_order_marks():
    assert names(f"\ufeff{ITEM}\n" * 2, "a.jsonl") == [CAFE] * 2


@pytest.mark.parametrize(
    "lines",
    [
        b"FN:Caf\xc3\r\n \xa9 M\xc3\xbcller",
        "FN:Café\r\r\n  Müller".encode(),
        b"FN;CHARSET=UTF-8;ENCODING=BASE64:Q2Fmw6kgTcO8bGxlcg==",
        f"AGENT:\nBEGIN:VCARD\nFN:Ada Marsh\nEND:VCARD\nFN:{CAFE}".encode(),
    ],
    ids=["folded within a letter", "line ends converted twice", "base64", "an assistant"],
)
def test_vcards(lines):
    assert names(b"BEGIN:VCARD\n" + lines + b"\nEND:VCARD\n", "a.vcf") == [CAFE]


def test_a_kmz_with_a_legend_and_one_that_lost_some_bytes():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("doc.kml", KML)
        archive.writestr("legend.kml", "<kml><ScreenOverlay/></kml>")
    whole = file.getvalue()
    assert names(whole, "a.kmz") == [CAFE]
    with pytest.raises(FileError, match="damaged"):
        read(whole[:40] + whole[50:], "a.kmz")


def test_the_column_types_of_parquet():
    columns = [
        ("name", pyarrow.array([CAFE.encode()])),
        ("name", pyarrow.array(["Ada Marsh"])),
        ("phone", pyarrow.array([Decimal("9375550100.000")])),
        ("joined", pyarrow.array([3_000_000], pyarrow.date32())),
        ("seen", pyarrow.array([1], pyarrow.timestamp("ns", "Europe/Paris"))),
        ("sizes", pyarrow.array([[(1, "van")]], pyarrow.map_(pyarrow.int8(), pyarrow.string()))),
        ("Shape", pyarrow.array([struct.pack("<BI2d", 1, 1, -84.125, 39.5)])),
    ]
    headings, arrays = map(list, zip(*columns, strict=True))
    table = pyarrow.table(arrays, headings, metadata={"geo": '{"primary_column": "Shape"}'})
    pyarrow.parquet.write_table(table, file := io.BytesIO())
    [record] = read(file.getvalue(), "a.parquet", None, "US")
    assert (record.name, record.phones, record.latitude) == (CAFE, ("+19375550100",), 39.5)
    assert (record.extra["seen"], record.extra["sizes.1"]) == (
        "1970-01-01 00:00:00.000000001",
        "van",
    )


@pytest.mark.parametrize(
    ("form", "key", "message"),
    [("pbf", b"s\0op", "holds a NUL"), ("osh.pbf", b"shop", "a map's history")],
)
def test_pbf_that_is_refused(tmp_path, form, key, message):
    target = osmium.io.File(str(path := tmp_path / "map"), f"{form},pbf_compression=none")
    with osmium.SimpleWriter(target) as writer:
        writer.add(osmium.osm.mutable.Node(id=1, tags={"name": CAFE, "shop": "bakery"}))
    with pytest.raises(FileError, match=message):
        read(path.read_bytes().replace(b"shop", key))


def test_a_line_of_nothing_but_an_invisible_character():
    card = f"\u200b\n{CAFE}\n+1 937 555 0100"
    placemark = KML.replace("</name>", f"</name><description>{card}</description>")
    assert extract_page(placemark.encode(), "file:///a.kml").records[0].phones == ("+19375550100",)


def test_only_the_last_numbers_of_a_long_text_are_tried_as_its_postcode():
    assert parse_address("Dayton, OH 45402" + " + 24103" * 19).postcode == "45402"
    assert parse_address("Dayton, OH 45402" + " + 24103" * 20).postcode is None


def test_a_label_loses_the_nul_that_pads_it(tmp_path):
    (path := tmp_path / "a.txt").write_text("Transport > Road\0\nTransport > Sea\n")
    assert [concept.label for concept in load_ontology(path).leaves] == ["Road", "Sea"]


def test_a_code_of_thousands_of_digits(tmp_path):
    (path := tmp_path / "a.csv").write_text(f"code,title\n{'9' * 5000},Road\n")
    assert [concept.label for concept in load_ontology(path)] == ["Road"]


@pytest.mark.parametrize(
    ("text", "country"),
    [
        ("name,address,state,zip\nAce,7 Oak Avenue,oh,45402", "US"),
        ("fsq_place_id,name,address,country\n1,Ace,7 Oak Avenue,UK", "GB"),
    ],
)
def test_a_state_or_a_country_as_people_type_it(text, country):
    assert read(text, "a.csv")[0].address.country == country
