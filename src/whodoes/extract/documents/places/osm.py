"""OpenStreetMap as XML, PBF or Overpass JSON.

A way has no position but those of its nodes. So the map is read once more for the nodes that the
businesses' ways need, which takes memory for the businesses alone and not for the whole map.
"""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from io import BufferedReader, FileIO
from typing import Any, NamedTuple

import numpy as np

from whodoes.errors import FileError
from whodoes.extract.documents.places import osm_tags
from whodoes.extract.documents.places.geometry import middle, point_of
from whodoes.extract.documents.places.pbf_check import check_texts
from whodoes.extract.documents.places.reading import read_places
from whodoes.extract.documents.places.rows import Place, osm_record
from whodoes.extract.documents.signatures import xml_root
from whodoes.extract.documents.xml_stream import elements
from whodoes.extract.reader import MAX_STREAMED, DocumentHead, RawDocument, Reader
from whodoes.extract.values.coordinates import NOWHERE, Point, point
from whodoes.model import Record

MAX_PACKED_PBF = 200 * 2**20
_KINDS = ("node", "way", "relation")
_CORNERS = 4
"""How many of a way's nodes, or of a relation's members, give its position."""


class Element(NamedTuple):
    kind: str
    id: int
    tags: Mapping[str, str]
    at: Point
    nodes: Sequence[int] = ()
    ways: Sequence[int] = ()


Scan = Callable[[str | None, Collection[int]], Iterable[Element]]
"""Reads a map for the elements of a kind with these ids, or with no kind for possible businesses.
It may give others too."""


def read_map(scan: Scan, document: RawDocument) -> Iterator[Record]:
    return read_places(_record, _places(scan), document)


def _record(place: Place, regions: Sequence[str]) -> Record | None:
    tags = place["tags"] or {key: x for key, x in place.items() if isinstance(x, str)}
    return osm_record(tags, place["@position"], regions)


def _places(scan: Scan) -> Iterator[Place]:
    nodes, way_ids, unplaced = array("q"), set[int](), 0
    for element in _businesses(scan):
        if element.at != NOWHERE:
            yield {"tags": element.tags, "@position": element.at}
        else:
            nodes.extend(_some(element.nodes))
            way_ids.update(_some(element.ways))
            unplaced += 1
    if not unplaced:
        return
    found = scan("way", way_ids) if way_ids else ()
    ways = {x.id: _some(x.nodes) for x in found if x.kind == "way" and x.id in way_ids}
    nodes.extend(node for corners in ways.values() for node in corners)
    positions = _Positions(nodes, scan)
    for element in _businesses(scan):
        if element.at == NOWHERE:
            outline = [node for way in _some(element.ways) for node in ways.get(way, ())]
            at = positions.middle_of([*_some(element.nodes), *outline])
            yield {"tags": element.tags, "@position": at}


def _businesses(scan: Scan) -> Iterator[Element]:
    return (x for x in scan(None, ()) if osm_tags.name_of(x.tags) and osm_tags.kinds_of(x.tags))


def _some(ids: Sequence[int]) -> Sequence[int]:
    return ids[:: len(ids) // _CORNERS or 1][:_CORNERS]


class _Positions:
    """Where some nodes are. In arrays, since a million ways have several million."""

    def __init__(self, ids: Sequence[int], scan: Scan) -> None:
        self._ids = array("q", np.unique(np.asarray(ids, np.int64)).tobytes())
        self._points = np.full((len(self._ids), 2), np.nan)
        for element in scan("node", self._ids) if ids else ():
            if element.kind == "node" and element.at != NOWHERE:
                at = bisect_left(self._ids, element.id)
                if at < len(self._ids) and self._ids[at] == element.id:
                    self._points[at] = element.at

    def middle_of(self, ids: Sequence[int]) -> Point:
        points = self._points[[bisect_left(self._ids, key) for key in ids]].tolist()
        return middle([(x, y) for y, x in points if not np.isnan(x)])


def from_json(item: Mapping[str, Any]) -> Element | None:
    """Return an element as Overpass writes it, with `out center`, `bb`, `geom` or none of them."""
    with suppress(KeyError, ValueError, TypeError, AttributeError):
        if item["type"] not in _KINDS:
            return None
        place, bounds = item.get("center", item), item.get("bounds")
        at = point(place.get("lat"), place.get("lon"))
        if at == NOWHERE and bounds:
            at = point_of([[bounds[f"{end}lon"], bounds[f"{end}lat"]] for end in ("min", "max")])
        members = item.get("members", ())
        nodes = [*item.get("nodes", ()), *(x["ref"] for x in members if x["type"] == "node")]
        ways = [x["ref"] for x in members if x["type"] == "way"]
        tags = {key: str(value) for key, value in item.get("tags", {}).items()}
        return Element(item["type"], _id(item["id"]), tags, at, *(_ids(x) for x in (nodes, ways)))
    return None


def _id(text: str) -> int:
    if abs(number := int(text)) >= 2**63:
        raise ValueError(text)
    return number


def _ids(texts: Iterable[str]) -> list[int]:
    return list(map(_id, texts))


def _scan_xml(document: RawDocument, kind: str | None, _: Collection[int]) -> Iterator[Element]:
    with document.open_text() as file:
        for _parents, node in elements(file, [kind] if kind else _KINDS, document.name):
            is_deleted = node.get("visible") == "false" or node.get("action") == "delete"
            if is_deleted or not (kind or len(node)):
                continue
            item: dict[str, Any] = {x.tag: x.attrib for x in node if x.tag in ("center", "bounds")}
            item |= node.attrib | {"type": node.tag}
            item["tags"] = {tag.get("k", ""): tag.get("v", "") for tag in node.iter("tag")}
            item["nodes"] = [nd.get("ref") for nd in node.findall("nd") if "ref" in nd.attrib]
            item["members"] = [member.attrib for member in node.iter("member")]
            yield from filter(None, [from_json(item)])


def _read_pbf(document: RawDocument) -> Iterator[Record]:
    try:
        with document.open() as file:
            check_texts(file, is_trusted=document.is_file)
    except ValueError as error:
        raise _damaged(document, error) from error
    return read_map(partial(_scan_pbf, document), document)


def _damaged(document: RawDocument, error: Exception) -> FileError:
    return FileError(f"{document.name} is damaged ({error}). Download it again.")


def _scan_pbf(document: RawDocument, kind: str | None, ids: Collection[int]) -> Iterator[Element]:
    import osmium
    from osmium.filter import KeyFilter

    with document.open() as file:
        source: osmium.io.File | osmium.io.FileBuffer
        if isinstance(file, BufferedReader) and isinstance(file.raw, FileIO):
            source = osmium.io.File(str(file.name), "pbf")
        elif len(data := file.read(MAX_PACKED_PBF + 1)) <= MAX_PACKED_PBF:
            source = osmium.io.FileBuffer(data, "pbf")
        else:
            raise FileError(f"{document.name} holds over {MAX_PACKED_PBF:,} bytes. Unpack it.")
    entities = {"node": osmium.osm.NODE, "way": osmium.osm.WAY}.get(kind or "", osmium.osm.OBJECT)
    processor = osmium.FileProcessor(source, entities)
    try:
        if processor.header.has_multiple_object_versions:
            raise FileError(f"{document.name} is a map's history. Use a file of its current state.")
        if not kind:
            yield from map(_from_osmium, processor.with_filter(KeyFilter(*osm_tags.KEYS)))
        else:
            # The library's filter by id takes a bit for every id up to the highest: over 1 GB.
            wanted = ids if isinstance(ids, set) else _Sorted(ids)
            yield from (_from_osmium(each) for each in processor if each.id in wanted)
    except (RuntimeError, ValueError) as error:
        raise _damaged(document, error) from error


class _Sorted:
    def __init__(self, ids: Any) -> None:
        self._ids = ids

    def __contains__(self, key: int) -> bool:
        return (at := bisect_left(self._ids, key)) < len(self._ids) and self._ids[at] == key


def _from_osmium(found: Any) -> Element:
    tags = dict(found.tags)
    if found.is_node():
        at = point(found.lat, found.lon) if found.location.valid() else NOWHERE
        return Element("node", found.id, tags, at)
    if found.is_way():
        return Element("way", found.id, tags, NOWHERE, [node.ref for node in found.nodes])
    nodes, ways = ([x.ref for x in found.members if x.type == kind] for kind in "nw")
    return Element("relation", found.id, tags, NOWHERE, nodes, ways)


def _is_xml(head: DocumentHead) -> bool | None:
    root = xml_root(head)
    return None if root is None else root.name.rpartition(" ")[2] == "osm"


XML = Reader(
    label="OpenStreetMap",
    media_types=("application/vnd.openstreetmap.data+xml", "application/osm3s+xml"),
    suffixes=(".osm",),
    recognise=_is_xml,
    read=lambda document: read_map(partial(_scan_xml, document), document),
    max_bytes=MAX_STREAMED,
    streams=True,
)
PBF = Reader(
    label="OpenStreetMap",
    media_types=("application/vnd.openstreetmap.data+pbf",),
    suffixes=(".osm.pbf",),
    recognise=lambda head: head.data[4:15] == b"\n\tOSMHeader",
    read=_read_pbf,
    max_bytes=MAX_STREAMED,
    only_as_list=True,
    streams=True,
)
