"""The parsers that `fuzzing` tries, each with valid inputs to start from."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

import openpyxl
import osmium
import pyarrow
import pyarrow.parquet
import xlsxwriter
import xlwt

from tests.extract import address_forms, example_sites, pages
from tests.support import documents, pdf_files, places
from tests.support.firms import FIRMS
from whodoes import WhodoesError, extract_page, load_ontology
from whodoes.classify.inputs import read_texts
from whodoes.crawl.seeds import read_seeds
from whodoes.extract.documents.text_cards import card_record
from whodoes.extract.html.rules import load_rules
from whodoes.extract.qualifying.labelled import read_value
from whodoes.extract.values.contacts import read_phones
from whodoes.extract.values.places import parse_address
from whodoes.fetch.robots import Robots
from whodoes.fetch.sitemaps import read_sitemap
from whodoes.model import QUALIFYING
from whodoes.pipeline.enrich.lists import read_list
from whodoes.tables import parse_workbook
from whodoes.tables.grafting import Graft, used_width
from whodoes.tables.packages import Package
from whodoes.tables.styled import Heading, add_columns

SITE = "https://www.guide.example"
SOME = FIRMS[:3]
ROWS = [
    ["name", "street", "city", "phone", "lat", "lon", "website", "NAICS", "hours", "description"],
    *(
        [*x, f"www.f{n}.example", "484110 - Trucks", "Mo-Fr 8-17", "Vans"]
        for n, x in enumerate(SOME)
    ),
]


class Sample(NamedTuple):
    """An input, or one part of it. `pack` makes the whole from the changed part."""

    data: bytes
    pack: Callable[[bytes], bytes] = bytes


class Target(NamedTuple):
    read: Callable[[Path], object]
    samples: list[Sample]


def _texts(*texts):
    return [Sample(text.encode()) for text in texts]


def _text(path):
    return path.read_bytes().decode(errors="replace")


def _extract(url, kind=None):
    def read(path):
        found = extract_page(path.read_bytes(), url, content_type=kind)
        json.dumps(
            [x.to_json() for x in found.records], ensure_ascii=False, allow_nan=False
        ).encode()

    return read


def _zipped(members, name, data):
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        for each, content in (members | {name: data}).items():
            archive.writestr(each, content)
    return packed.getvalue()


def _parts(members):
    """Each member is changed within a sound archive, or else its checksum would refuse it."""
    wanted = (name for name in members if not name.startswith(("docProps", "xl/theme")))
    return [Sample(members[name], partial(_zipped, members, name)) for name in wanted]


def _csv(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


def _tables() -> Iterator[str]:
    yield from (_csv(ROWS), _csv([["Members"], *ROWS, ["Total", 3]], ";"), _csv(ROWS[1:], "\t"))
    yield _csv([["Company / Address", "Contact"], *(["\n".join(x[:3]), x.phone] for x in SOME)])
    nested = "{'primary': 'Ace', 'common': None}", "[{'freeform': 7 Oak Road, 'country': US}]"
    yield _csv([["names", "addresses", "geometry"], [*nested, "POINT (-84.1 39.5)"]])
    labels = "['Travel > Towing']"
    yield _csv([["fsq_place_id", "name", "tel", "fsq_category_labels"], [1, "Ace", 5550, labels]])


def _json() -> Iterator[str]:
    items = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
    shape = {"type": "Polygon", "coordinates": [[[-84.1, 39.5], [-84.2, 39.6]]]}
    tags = {"name": "Ace", "shop": "tyres", "addr:street": "Oak Road", "opening_hours": "24/7"}
    elements = [
        {"type": "node", "id": 1, "lat": 39.5, "lon": -84.1, "tags": tags},
        {"type": "way", "id": 2, "nodes": [1], "tags": tags},
    ]
    features = [{"type": "Feature", "geometry": shape, "properties": item} for item in items]
    overture = [places.place("Ace", "towing_service", website="https://ace.example/")]
    yield from map(
        json.dumps,
        (
            {"total": 9, "page": 1, "links": [{"rel": "next", "href": "?p=2"}], "data": items},
            {"columns": ROWS[0], "rows": ROWS[1:]},
            {"d": json.dumps({item["name"]: item for item in items})},
            {"type": "FeatureCollection", "features": features},
            {"osm3s": {}, "elements": elements},
        ),
    )
    yield from ("\n".join(map(json.dumps, items)), places.geojson(overture))


KML = """<kml><Document><Folder><name>Towing</name><Placemark><name>Ace Towing</name>
<description><![CDATA[7 Oak Road<br>Tel: (937) 555-0100 <a href="https://ace.example">Site</a>
<table><tr><td>Fax</td><td>937 555 0101</td></tr></table>]]></description><ExtendedData>
<Data name="city"><value>Dayton</value></Data><SimpleData name="zip">45402</SimpleData>
</ExtendedData><Point><coordinates>-84.1,39.5,0</coordinates></Point></Placemark></Folder>
</Document></kml>"""
OSM = """<osm version="0.6"><node id="1" lat="39.5" lon="-84.1"><tag k="name" v="Ace"/>
<tag k="craft" v="joiner"/><tag k="phone" v="+1 937 555 0100"/></node><way id="2"><nd ref="1"/>
</way><relation id="3"><member type="way" ref="2"/><tag k="name" v="Best"/><tag k="shop" v="car"/>
</relation></osm>"""
VCARD = r"""BEGIN:VCARD
VERSION:3.0
N:Marsh;Ada
ORG;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:Caf=C3=A9 =
Ace;Sales
item1.TEL;TYPE="work,voice":tel:+1-937-555-0100
ADR;GEO="geo:39.5,-84.1";LABEL="7 Oak Road^nDayton":;;7 Oak Road;Dayton;OH;45402;USA
URL:www.ace.example
EMAIL:a@ace.example
CATEGORIES:Towing,Vans
NOTE:ISO 9001\, founded in 1990\nMon-Fri 8am
 -5pm
END:VCARD
"""
ODS = """<office:document-content xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"><office:body><office:spreadsheet>
<table:table table:name="One"><table:table-row table:number-rows-repeated="2">
<table:table-cell table:number-columns-repeated="2"/><table:table-cell office:value-type="string"
table:number-columns-repeated="2"><text:p>Ace<text:s text:c="2"/>Vans</text:p></table:table-cell>
</table:table-row></table:table></office:spreadsheet></office:body></office:document-content>"""
SCRIPTS = (
    """var stores = [{name: 'Ace Towing', phone: "937-555-0100", address: '7 Oak Road', // first
    lat: 39.512, lng: -84.125}, {name: 'Bo\\'s Vans', phone: "937-555-0101", city: 'Akron',},];""",
    'JSON.parse("[{\\"name\\": \\"Ace\\", \\"email\\": \\"a@ace.example\\"}]")',
)
RULES = '[[site]]\nurl = "*"\nrecord = "div.card"\nname = "h3 > a@title"\n[site.custom]\nx = "p"\n'
ROBOTS = "User-agent: *\nCrawl-delay: 1.5\nDisallow: /a*%7Eb$\nAllow: /é # x\nSitemap: /s.xml\n"
SITEMAPS = (
    f"<urlset><!-- x --><url><loc>{SITE}/a?b&amp;c</loc><loc><![CDATA[/b]]></loc></url></urlset>",
    f'<a:feed><a:link rel="alternate" href="{SITE}/a"/></a:feed>',
    f"<rss><link>{SITE}/a</link></rss>",
    f"{SITE}/a\n{SITE}:8080/b\n",
)
TAXONOMIES = (
    "code,title,parent,notes\n01,Transport,,\n01.1,Road*,01,Includes: vans\n31-33,Makers,,\n",
    "Level 1;Level 2\nTransport;Road\n;Sea\nStorage;Cold\n",
    "1 - Transport\n2 - Transport > Road\n3 - Transport > Sea\n",
    "Transport\n  Road [road]\n    - vans\n  Sea\n",
    "[Term]\nid: a:1\nname: Transport\n\n[Term]\nid: a:2\nname: Road\nis_a: a:1 ! Transport\n",
)
PHONES = (
    *("Tel: +44 (0)1632 960 123 / 124", "(937) 555-0100 ext. 12, Fax 555-0101", "1-800-FLOWERS"),
    *("089 / 23 45 67-1", "０３－３４５６－７８９１", "8 (4822) 12-34-52; ٠٥٠١٢٣٤٥٦٧"),
)
QUALIFICATIONS = (
    *("Mon-Fri 8:00am - 5:30pm, Sat 9-12\nSunday closed", "Mo–Do 08.00–12.00 und 13–17 Uhr"),
    *("du lundi au vendredi de 9h à 18h30", "Mo-Fr 08:00-17:00; PH off", "月～金 9時～18時"),
    *("4.5/5 (1,203 reviews)", "VAT DE 136 695 976", "ISO 9001:2015", "since 1987"),
)


def _xlsx():
    with xlsxwriter.Workbook(packed := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        columns = [{"header": heading} for heading in ROWS[0]]
        sheet.add_table(0, 0, len(SOME), len(columns) - 1, {"data": ROWS[1:], "columns": columns})
        sheet.set_column(0, 20, 12)
        sheet.write_url("G2", "https://ace.example/")
        sheet.write_formula("H3", "=1+1", book.add_format({"num_format": "00000", "indent": 1}), 2)
        sheet.merge_range("A7:B8", "Notes")
    with ZipFile(packed) as archive:
        return _parts({name: archive.read(name) for name in archive.namelist()})


def _other_workbooks() -> Iterator[Sample]:
    sheet = (book := xlwt.Workbook()).add_sheet("One")
    for number, row in enumerate(ROWS):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    book.save(packed := io.BytesIO())
    yield Sample(packed.getvalue())
    kind = b"application/vnd.oasis.opendocument.spreadsheet"
    members = {"mimetype": kind, "META-INF/manifest.xml": b"<manifest/>"}
    yield Sample(ODS.encode(), partial(_zipped, members, "content.xml"))


def _workbook(path):
    parse_workbook(path.read_bytes(), path)


def _graft(path):
    """Add a column and a sheet, as `enrich` does."""
    vendors = read_list(path)
    if not (package := vendors.package):
        return
    ours, name = openpyxl.Workbook(), vendors.sheets[0].name
    sheet, width = ours.create_sheet("Added"), used_width(package, name, 1)
    add_columns(sheet, width + 1, 1, [Heading("Status")], [(2, ["read"])])
    ours.save(packed := io.BytesIO())
    additions = Package(packed.getvalue())
    additions.sheets[name] = additions.sheets["Added"]
    graft = Graft(package, additions)
    graft.put_columns(name, [width], [1])
    graft.put_sheet("Sheet")
    package.save(io.BytesIO())


def _pdfs() -> Iterator[Sample]:
    table, cards, forms = [], [], []
    for n, row in enumerate(ROWS + ROWS[1:]):
        for at, cell in enumerate(row[:4]):
            table.append(pdf_files.text(30 + 190 * at, 50 + 12 * n, cell, bold=not n))
            y = 50 * n + 10 * at
            cards.append(pdf_files.text(30 + n % 2 * 300, y, cell, bold=not at) * bool(n))
            label = pdf_files.text(30, y, ("Name:", "Address:", "City:", "Phone:")[at])
            forms.append((label + pdf_files.text(99, y, cell)) * bool(n))
        table.append(pdf_files.rule(53 + 12 * n))
    for page in (table, cards, forms):
        yield Sample("".join(page).encode(), _as_pdf)
    yield Sample(pdf_files.pdf(table))


def _as_pdf(commands):
    return pdf_files.pdf([commands.decode("ascii", "ignore")])


def _binary_maps(folder) -> Iterator[Sample]:
    target = osmium.io.File(str(folder / "map.pbf"), "pbf,pbf_compression=none")
    with osmium.SimpleWriter(target, overwrite=True) as writer:
        for element in osmium.FileProcessor(osmium.io.FileBuffer(OSM.encode(), "osm")):
            writer.add(element)
    yield Sample((folder / "map.pbf").read_bytes())
    table = pyarrow.Table.from_pylist([dict(zip(ROWS[0], x, strict=True)) for x in ROWS[1:]])
    pyarrow.parquet.write_table(table, packed := io.BytesIO(), compression="none")
    yield Sample(packed.getvalue())


def _pages() -> Iterator[str]:
    for layout in (*pages.FULL.values(), *pages.SPARSE.values()):
        yield pages.page(layout(pages.US[:3]))
    for seed in range(4):
        yield from example_sites.company_site(seed).pages.values()


def _each(*readers):
    def read(path):
        for reader in readers:
            with suppress(WhodoesError):
                reader(path)

    return read


def _address(path):
    parse_address(_text(path))
    card_record("Ace", _text(path).split("|"), ("US",))


def _phones(path):
    read_phones([_text(path)], ("US", "DE"))
    card_record("Ace", [_text(path)], ())


def targets(folder: Path) -> dict[str, Target]:
    in_a_script = b"<html><body><h1>Stores</h1><script>%s</script>".__mod__
    kmz = Sample(KML.encode(), partial(_zipped, {}, "doc.kml"))
    any_file, page = _extract("file:///list"), _extract(f"{SITE}/", "text/html")
    in_any_job = _each(
        _extract("file:///list.csv"), read_texts, read_list, lambda x: read_seeds([x])
    )
    return {
        "csv": Target(in_any_job, _texts(*_tables())),
        "xlsx": Target(_workbook, _xlsx()),
        "xls-and-ods": Target(_workbook, list(_other_workbooks())),
        "grafting": Target(_graft, _xlsx()),
        "json": Target(_extract(f"{SITE}/api?page=1", "application/jsonl"), _texts(*_json())),
        "kml": Target(any_file, [*_texts(KML), kmz, Sample(kmz.pack(kmz.data))]),
        "osm": Target(any_file, _texts(OSM)),
        "pbf-and-parquet": Target(any_file, list(_binary_maps(folder))),
        "vcard": Target(any_file, _texts(VCARD)),
        "pdf": Target(any_file, list(_pdfs())),
        "services": Target(
            any_file,
            _texts(documents.OPENAPI, documents.TURTLE, documents.wsdl("Tow", ["a"], ["b"])),
        ),
        "taxonomies": Target(load_ontology, _texts(*TAXONOMIES)),
        "rules": Target(load_rules, _texts(RULES)),
        "robots": Target(
            lambda path: Robots(_text(path)).allows(f"{SITE}/{'a' * 500}~b"), _texts(ROBOTS)
        ),
        "sitemaps": Target(lambda path: read_sitemap(path.read_bytes(), SITE), _texts(*SITEMAPS)),
        "scripts": Target(page, [Sample(script.encode(), in_a_script) for script in SCRIPTS]),
        "addresses": Target(_address, _texts(*(x[0] for x in address_forms.FORMS.values()))),
        "phones": Target(_phones, _texts(*PHONES)),
        "hours-and-the-like": Target(
            lambda path: [read_value(field, _text(path)) for field in QUALIFYING],
            _texts(*QUALIFICATIONS),
        ),
        "pages": Target(page, _texts(*_pages())),
    }
