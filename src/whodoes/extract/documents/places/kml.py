"""KML and KMZ, as Google Earth, My Maps and mapping programs write them."""

import io
import logging
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice
from typing import BinaryIO, cast
from xml.etree.ElementTree import Element, tostring

from whodoes.errors import FileError
from whodoes.extract.columns import SAMPLE_ROWS, plan_items, read_items
from whodoes.extract.columns.choices import choices_in
from whodoes.extract.columns.reading import no_names
from whodoes.extract.documents.flat_rows import MAX_KEYS, MAX_TEXT, FlatRow, labelled_cells, plain
from whodoes.extract.documents.places.geometry import point_of
from whodoes.extract.documents.text_cards import card_record
from whodoes.extract.documents.xml_stream import elements
from whodoes.extract.html.records import completed
from whodoes.extract.reader import MAX_STREAMED, DocumentHead, RawDocument, Reader
from whodoes.files import ZIP_FAULTS, unpacking_limit
from whodoes.model import Record

log = logging.getLogger(__name__)

_ROOT = re.compile(r"<(?:\w+:)?kml[\s>]")
_LABELLED = re.compile(r"([^\W\d][^:]{0,40}):(?!//)\s*(.*)")
_UNTITLED = re.compile(
    r"(?i)untitled(?: (?:map|folder|path|place|project))?"
    r"|(?:untitled )?(?:point|line|polygon|placemark|layer) ?\d*|kml_\d+|\d+"
)
_LINKED = re.compile(r"""(?i)<a\s[^<>]*href=["'](?:mailto:([^"'<>?]+)|([^"'<>]+))[^<>]*>""")
_STYLING = re.compile(r"(?i)gx_media_links|tessellate|extrude|visibility|altitudeMode|drawOrder")


class _Placemark(FlatRow):
    text = ""
    """What its description says beside its data."""
    folder: str | None = None
    layer = 0
    """Changes with the folder, if the columns change too."""


def _read(document: RawDocument) -> Iterator[Record]:
    faults, has_records = [], False
    for _, rows in groupby(_placemarks(document), key=lambda row: row.layer):
        sample = list(islice(rows, SAMPLE_ROWS))
        try:  # a layer may hold areas with no names, or lack a column that the user named
            plan = plan_items(sample, document.regions, choices_in(document.content_type))
            if "name" not in plan.fields:
                raise no_names(document.name, plan)
        except FileError as error:
            faults.append((sample[0].folder or "", error))
            continue
        has_records = True
        for row, record in read_items(chain(sample, rows), document):
            yield from [_completed(record, row, document)] if record else ()
    if faults and not has_records:
        raise faults[0][1]
    for folder, fault in faults[:10]:
        log.warning("Left out the layer %r: %s", folder, fault)


def _completed(record: Record, row: _Placemark, document: RawDocument) -> Record:
    if row.text:
        record = completed(
            record, card_record(record.name, row.text.splitlines(), document.regions)
        )
    if row.at[0] is not None:
        record = replace(record, latitude=row.at[0], longitude=row.at[1])
    return replace(record, context=record.context or row.folder)


def _placemarks(document: RawDocument) -> Iterator[_Placemark]:
    folders, count, links = dict[int, str | None](), 0, 0
    first = _Placemark()
    with document.open_text() as file:
        for parents, node in elements(file, ("Placemark", "name", "NetworkLink"), document.name):
            if node.tag == "NetworkLink":
                links += 1
            elif node.tag == "name":
                name = plain(node.text)[:200]
                folders[len(parents)] = None if _UNTITLED.fullmatch(name) else name
            elif node.find(".//Point") is not None or node.find(".//LineString") is None:
                row = _row(node)
                row.folder = folders.get(len(parents)) if parents[-1] == "Folder" else None
                is_unlike = len(row.keys() & first.keys()) < 0.7 * len(row.keys() | first.keys())
                row.layer = first.layer + (is_unlike and row.folder != first.folder)
                first = row if row.folder != first.folder or not count else first
                count += 1
                yield row
    if links:
        advice = "links to other maps, which are not fetched. Export the map with its data."
        if not count:
            raise FileError(f"{document.name} only {advice}")
        log.warning("%s also %s", document.name, advice)
    elif not count:
        raise FileError(f"{document.name} has no placemarks.")


def _row(node: Element) -> _Placemark:
    row = _Placemark()
    if (name := plain(node.findtext("name"))) and not _UNTITLED.fullmatch(name):
        row["name"] = name
    data = [
        (x.findtext("displayName") or x.get("name"), x.findtext("value")) for x in node.iter("Data")
    ]
    data += [(x.get("name"), x.text) for x in node.iter("SimpleData")]
    data += [(key, node.findtext(tag)) for key, tag in (("address",) * 2, ("phone", "phoneNumber"))]
    cells, description = labelled_cells(_markup(node, "description") or _markup(node, "Snippet"))
    known = set[str]()
    for key, value in [*data, *cells][:MAX_KEYS]:
        if (key := plain(key)[:100]) and value is not None and not _STYLING.fullmatch(key):
            if key.lower() == "name" and "name" not in known and "name" in row:
                row["title"] = row.pop("name")  # the label on the map may be something else
            if key.lower() not in known:
                row[key] = plain(value)
            known.add(key.lower())
    known.update(map(str.lower, row))
    # My Maps repeats the data in the description, as "key: value".
    lines = plain(_LINKED.sub(r" \1\2 ", description)).splitlines()
    has_data = node.find("ExtendedData/Data") is not None
    labelled = (_LABELLED.match(line) for line in lines)
    if not (has_data and any(found and found[1].lower() in known for found in labelled)):
        row.text = "\n".join(lines)
    places = node.findall(".//Point/coordinates") or node.findall(".//coordinates")
    vertices = re.sub(r",\s+", ",", places[0].text or "").split() if places else []
    row.at = point_of([vertex.split(",") for vertex in vertices])
    return row


def _markup(node: Element, tag: str) -> str:
    """Return a child's HTML, which may be escaped or stand as elements."""
    if (child := node.find(tag)) is None:
        return ""
    inner = (tostring(each, "unicode", method="html") for each in child)
    return "".join([child.text or "", *inner])[: 5 * MAX_TEXT]


def _read_packed(document: RawDocument) -> Iterator[Record]:
    try:
        with document.open() as file, zipfile.ZipFile(file) as archive:
            maps = [x for x in archive.infolist() if x.filename.lower().endswith(".kml")]
            maps = [x for x in maps if not x.filename.startswith("__MACOSX")]
            if not maps:
                raise FileError(f"{document.name} holds no KML file.")
            limit = min(unpacking_limit(file.seek(0, io.SEEK_END)), MAX_STREAMED)
            if sum(each.file_size for each in maps) > limit:
                raise FileError(f"{document.name} unpacks to over {limit:,} bytes. Unzip it.")
            # Beside the layers may stand a file that links to them, or a legend.
            for each in [x for x in maps if _may_have_placemarks(archive, x)] or maps[:1]:
                yield from _read(replace(document, opener=partial(_member, archive, each)))
    except ZIP_FAULTS as error:
        raise FileError(f"{document.name} is damaged or encrypted. Download it again.") from error


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> BinaryIO:
    return cast("BinaryIO", archive.open(member))


def _may_have_placemarks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    return member.file_size > 2**20 or b"Placemark" in archive.read(member)


def _is_packed(head: DocumentHead) -> bool:
    is_named = head.name.endswith(".kmz") or "kmz" in head.media_type
    return head.data.startswith(b"PK\x03\x04") and (is_named or b".kml" in head.data[:200])


KML = Reader(
    label="KML",
    media_types=("application/vnd.google-earth.kml+xml",),
    suffixes=(".kml",),
    recognise=lambda head: head.text.startswith("<") and bool(_ROOT.search(head.text, 0, 1000)),
    read=_read,
    max_bytes=MAX_STREAMED,
    streams=True,
)
KMZ = Reader(
    label="KML",
    media_types=("application/vnd.google-earth.kmz",),
    suffixes=(".kmz",),
    recognise=_is_packed,
    read=_read_packed,
    max_bytes=MAX_STREAMED,
    streams=True,
)
