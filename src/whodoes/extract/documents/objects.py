"""Nested objects as records: by their data set's schema, or flattened into a table's rows."""

import html
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from itertools import chain, islice
from typing import Any

from whodoes.errors import Setting
from whodoes.extract.columns import read_items
from whodoes.extract.columns.choices import choices_in
from whodoes.extract.documents.places.geometry import point_of
from whodoes.extract.documents.places.rows import PlaceReader, place_reader
from whodoes.extract.reader import RawDocument
from whodoes.extract.values.coordinates import NOWHERE, Point
from whodoes.model import Record

log = logging.getLogger(__name__)

MAX_DEPTH = 5
MAX_KEYS = 300
MAX_LISTED = 30
MAX_TEXT = 10_000

WRAPPERS = frozenset({"properties", "attributes", "fields", "_source", "node", "acf", "document"})
"""Keys under which an API puts the whole of an item."""

_SCHEMA_SAMPLE = 20
_TEXT_KEYS = ("rendered", "$t", "#text", "@value", "en", "value")
_GEOMETRY_KEYS = frozenset({"geometry", "geom", "the_geom", "wkb_geometry", "location", "geo"})
_NOISE = re.compile(r"(?i)_links|_embedded|_highlight\w*|bbox|yoast_head\w*|__typename|__metadata")
_BREAK = re.compile(r"(?i)<(?:br|/p|/li|/div|/tr|/h\d)\b[^<>]*>")
_LINK = re.compile(
    r"""(?i)\s*<a\s[^<>]*href=["'](?:mailto:|tel:)?([^"'<>]+)[^<>]*>([^<]*)</a>\s*"""
)
_BUTTON = re.compile(r"(?i)\s*(?:(?:visit |view )?(?:web ?)?(?:site|page)?|e-?mail|call|link)\s*")
_TAG = re.compile(r"</?[a-zA-Z][^<>@]*>|<a\s[^<>]*>")
_PHONES = re.compile(r"(?i)phones?(?:_?numbers?)?$")
_NUMBER = re.compile(r"\+?(?:\d[ ()./-]{0,3}|\(){7,16}")
_UNSTORABLE = re.compile("[\ud800-\udfff\x00-\x08\x0e-\x1f]")


class FlatRow(dict[str, str]):
    """An object's values by their paths, such as "address.city"."""

    at: Point = NOWHERE
    has_shape = False


def read_objects(
    objects: Iterable[Mapping[str, Any]], document: RawDocument, *, is_mercator: bool = False
) -> Iterator[Record]:
    """Yield the records of like objects. `is_mercator` is about their geometries."""
    rest = iter(objects)
    sample = list(islice(rest, _SCHEMA_SAMPLE))
    every = chain(sample, rest)
    if read := place_reader(sample):
        if choices_in(document.content_type):
            log.warning("%s is read by its own schema, not by %s.", document.name, Setting("field"))
        return _read_places(read, every, document)
    return _read_flat((flattened(each, is_mercator=is_mercator) for each in every), document)


def _read_places(
    read: PlaceReader, places: Iterable[Mapping[str, Any]], document: RawDocument
) -> Iterator[Record]:
    left_out, regions = 0, document.regions
    for place in places:
        if record := read(place, regions):
            yield record
        else:
            left_out += 1
    if left_out:
        log.info("%s: left out %s with no name or no business.", document.name, f"{left_out:,}")


def _read_flat(rows: Iterable[FlatRow], document: RawDocument) -> Iterator[Record]:
    unplaced = 0
    for row, record in read_items(rows, document):
        if not record:
            continue
        if row.at != NOWHERE:
            record = replace(record, latitude=row.at[0], longitude=row.at[1])
        unplaced += row.has_shape and record.latitude is None
        yield record
    if unplaced:
        log.warning(
            "%s: the geometry of %s is not in degrees. To keep it, save the file in WGS 84.",
            *(document.name, f"{unplaced:,} places" if unplaced > 1 else "1 place"),
        )


def flattened(item: Mapping[str, Any], *, is_mercator: bool = False, lists: bool = True) -> FlatRow:
    """Return an object as a row. Without `lists`, the objects that it lists are left out."""
    row = FlatRow()
    if (
        "geometry" in item and "properties" in item
    ):  # the type "Feature" would be taken for a kind of business
        item = {key: value for key, value in item.items() if key != "type"}

    def add(key: str, value: Any, depth: int) -> None:
        if _is_geometry(key, value):
            if row.at == NOWHERE:
                row.at = point_of(value, is_mercator=is_mercator)
                row.has_shape = bool(re.search("[1-9]", str(value)[:200]))
        elif isinstance(value, dict):
            for name, inner in _members(value) if depth < MAX_DEPTH else ():
                is_wrapper = not key and name in WRAPPERS and isinstance(inner, dict)
                path = key if _is_a_phone(key, name, inner) else ".".join(filter(None, (key, name)))
                add("" if is_wrapper else path, inner, depth + 1)
        elif isinstance(value, list):
            for inner in value[:MAX_LISTED] if depth < MAX_DEPTH else ():
                if lists or not isinstance(inner, dict):
                    add(key, inner, depth + 1)
        elif key in row or len(row) < MAX_KEYS:
            text, earlier = plain(value), row.get(key)
            is_new = earlier and text and text not in earlier.split("\n")
            row[key] = f"{earlier}\n{text}"[:MAX_TEXT] if is_new else earlier or text

    add("", dict(item), 0)
    return row


def _members(value: dict[str, Any]) -> Iterable[tuple[str, Any]]:
    """Give an object that only wraps a text as that text, and a labelled value under its label."""
    if len(value) <= 3:
        label = value.get("type") or value.get("label") or value.get("key") or value.get("name")
        inner = value.get("value") or value.get("number")
        if isinstance(label, str) and isinstance(inner, str) and len(label) < 40:
            return [("" if label in ("literal", "uri") else _key(label), inner)]
        if found := next(
            (key for key in _TEXT_KEYS[: 6 if len(value) == 1 else 5] if key in value), ""
        ):
            return [("", value[found])]
    return ((_key(key), inner) for key, inner in value.items() if not _NOISE.fullmatch(key))


def _is_a_phone(key: str, name: str, value: Any) -> bool:
    """Whether this is one of an item's phones, as "sales" is under "phone_numbers"."""
    is_listed = _PHONES.search(key) and "fax" not in name.lower()
    return bool(is_listed and isinstance(value, str) and _NUMBER.fullmatch(value))


def _key(key: str) -> str:
    return _UNSTORABLE.sub("", key[:100])


def _is_geometry(key: str, value: Any) -> bool:
    if isinstance(value, dict):
        is_geojson = "type" in value and ("coordinates" in value or "geometries" in value)
        return is_geojson or (key == "geometry" and not value.keys().isdisjoint(("x", "rings")))
    if key.lower() not in _GEOMETRY_KEYS:
        return False
    return isinstance(value, bytes) or str(value).startswith(("POINT", "POLYGON", "MULTIPOLYGON"))


def plain(value: Any) -> str:
    """Return a value as a cell's text, with no markup."""
    if not isinstance(value, str):
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, date):
            return value.isoformat()
        return "" if value is None or isinstance(value, bytes) else str(value).removesuffix(".0")
    text = value[:MAX_TEXT]
    if "<" in text:
        if (link := _LINK.fullmatch(text)) and _BUTTON.fullmatch(link[2]):
            text = link[1]
        lines = _TAG.sub("", _BREAK.sub("\n", text).replace("</td>", " ")).splitlines()
        text = "\n".join(filter(None, (" ".join(line.split()) for line in lines)))
    if "&" in text and ";" in text:
        text = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
    return _UNSTORABLE.sub("", text).strip()
