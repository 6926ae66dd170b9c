"""A nested object as one row of text, under keys such as "address.city"."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from whodoes.extract.columns.headings import read_heading
from whodoes.extract.documents.places.geometry import point_of
from whodoes.extract.values.coordinates import NOWHERE, Point

MAX_DEPTH = 5
MAX_KEYS = 300
MAX_LISTED = 30
MAX_ADDRESSES = 5
MAX_TEXT = 10_000

WRAPPERS = frozenset(
    {"properties", "attributes", "fields", "_source", "node", "acf", "document", "resource"}
)
"""Keys under which an API puts the whole of an item."""

_TEXT_KEYS = ("rendered", "$t", "#text", "@value", "en")
_LABEL_KEYS = ("system", "type", "label", "key", "name")
_SHAPES = tuple(
    f"{prefix}{shape}" for prefix in ("", "Multi") for shape in ("Point", "LineString", "Polygon")
)
_PLACED = frozenset({"address", "locality", "postcode", "latitude"})
_POSTAL = re.compile(r"(?i)mail(?:ing)?|postal|billing")
_TABLE = re.compile(r"(?i)<t[dh]\b")
GEOMETRY_KEYS = frozenset({"geometry", "geom", "the_geom", "wkb_geometry", "location", "geo"})
_NOISE = re.compile(r"(?i)_links|_embedded|_highlight\w*|bbox|yoast_head\w*|__typename|__metadata")
_BREAK = re.compile(r"(?i)<(?:br|/p|/li|/div|/tr|/h\d)\b[^<>]*>")
_LINK = re.compile(
    r"""(?i)\s*<a\s[^<>]*href=["'](?:mailto:|tel:)?([^"'<>]+)[^<>]*>([^<]*)</a>\s*"""
)
_BUTTON = re.compile(r"(?i)\s*+(?:(?:visit |view )?(?:web ?)?(?:site|page)?|e-?mail|call|link)\s*")
_TAG = re.compile(r"</?[a-zA-Z][^<>@]*>|<a\s[^<>]*>")
_PHONES = re.compile(r"(?i)phones?(?:_?numbers?)?$")
_NUMBER = re.compile(r"\+?(?:\d[ ()./-]{0,3}|\(){7,16}")
_UNSTORABLE = re.compile("[\ud800-\udfff\x00-\x08\x0e-\x1f]")


class FlatRow(dict[str, str]):
    """An object's values by their paths, such as "address.city"."""

    at: Point = NOWHERE
    has_shape = False
    licences: tuple[str, ...] = ()

    def add(self, key: str, value: Any) -> None:
        """Put a value on a new line of its key's cell. A table in it gives columns of its own."""
        cells, value = labelled_cells(value) if isinstance(value, str) else ([], value)
        for label, text in cells:
            is_taken = label.lower() in map(str.lower, self)
            self.add(_key(f"{label} 2" if is_taken else label), text)
        if key in self or len(self) < MAX_KEYS:
            text, earlier = plain(value), self.get(key)
            is_new = earlier and text and text not in earlier.split("\n")
            self[key] = f"{earlier}\n{text}"[:MAX_TEXT] if is_new else earlier or text


def flattened(item: Mapping[str, Any], *, is_mercator: bool = False, lists: bool = True) -> FlatRow:
    """Return an object as a row. Without `lists`, the objects that it lists are left out."""
    row = FlatRow()
    if len(item) == 1 and isinstance(inner := next(iter(item.values())), dict) and len(inner) > 2:
        item = inner
    if "properties" in item and item.get("type") in _SHAPES:  # as TopoJSON has it
        item = {"geometry": dict(item), "properties": item["properties"]}
    elif "properties" in item:  # the type "Feature" would be taken for a kind of business
        item = {key: value for key, value in item.items() if (key, value) != ("type", "Feature")}

    def add(key: str, value: Any, depth: int) -> None:
        if _is_geometry(key, value):
            if row.at == NOWHERE:
                row.at = point_of(value, is_mercator=is_mercator)
                row.has_shape = bool(re.search("[1-9]", str(value)[:200]))
        elif isinstance(value := _unpacked(value), dict):
            for name, inner in _members(value) if depth < MAX_DEPTH else ():
                is_wrapper = not key and name in WRAPPERS and isinstance(inner, dict)
                path = key if _is_a_phone(key, name, inner) else ".".join(filter(None, (key, name)))
                add("" if is_wrapper else path, inner, depth + 1)
        elif isinstance(value, list):
            for path, inner in _listed(key, value[:MAX_LISTED]) if depth < MAX_DEPTH else ():
                if lists or not isinstance(inner, dict):
                    add(path, inner, depth + 1)
        else:
            row.add(key, value)

    add("", dict(item), 0)
    return row


def _unpacked(value: Any) -> Any:
    """Return the object in a text, as Socrata writes an address."""
    if isinstance(value, str) and value.startswith('{"') and len(value) < MAX_TEXT:
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _listed(key: str, values: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    """Give a list's values one key. Addresses are numbered, so that their parts do not mix."""
    if not (values[1:] and all(isinstance(x, dict) and _is_placed(x) for x in values)):
        yield from ((key, value) for value in values)
        return
    ordered = sorted(values, key=lambda x: any(_POSTAL.fullmatch(str(y)) for y in x.values()))
    yield from ((f"{key}.{n}" if n else key, x) for n, x in enumerate(ordered[:MAX_ADDRESSES]))


def _is_placed(value: Mapping[str, Any]) -> bool:
    keys = (*value, *(key for inner in value.values() if isinstance(inner, dict) for key in inner))
    return any(_PLACED.intersection(read_heading(key).fields[:1]) for key in keys[:MAX_KEYS])


def _members(value: dict[str, Any]) -> Iterable[tuple[str, Any]]:
    """Give an object that only wraps a text as that text, and a labelled value under its label."""
    if len(value) <= 4:
        label = next(filter(None, map(value.get, _LABEL_KEYS)), None)
        inner = value.get("value") or value.get("number")
        is_small = len(value) < 4 or "system" in value
        if is_small and isinstance(label, str) and isinstance(inner, str) and len(label) < 40:
            return [("" if label in ("literal", "uri") else _key(label), inner)]
        is_bare = sum(not key.startswith("lang") for key in value) == 1
        keys = (*_TEXT_KEYS, "value", "text") if is_bare else _TEXT_KEYS if is_small else ()
        if found := next((key for key in keys if key in value), ""):
            return [("", value[found])]
    return ((_key(key), inner) for key, inner in value.items() if not _NOISE.fullmatch(key))


def labelled_cells(markup: str) -> tuple[list[tuple[str, str]], str]:
    """Return the labels and values in a table of two columns, and the markup around that table.

    ArcGIS puts a feature's attributes into such a table when it writes KML.
    """
    if not _TABLE.search(markup):
        return [], markup
    tree = LexborHTMLParser(markup[: 5 * MAX_TEXT])
    rows = (row.css("td, th") for row in tree.css("tr:not(:has(table))"))
    pairs = ([cell.text(separator=" ").strip() for cell in row] for row in rows if len(row) == 2)
    if not (cells := [(key.rstrip(":"), value.replace("<Null>", "")) for key, value in pairs]):
        return [], markup
    tree.strip_tags(["table", "script", "style"])
    return cells, tree.html or ""


def _is_a_phone(key: str, name: str, value: Any) -> bool:
    """Whether this is one of an item's phones, as "sales" is under "phone_numbers"."""
    is_listed = _PHONES.search(key) and "fax" not in name.lower()
    return bool(is_listed and isinstance(value, str) and _NUMBER.fullmatch(value))


def _key(key: str) -> str:
    return _UNSTORABLE.sub("", key[:100])


def _is_geometry(key: str, value: Any) -> bool:
    if isinstance(value, dict):
        is_shape = str(value.get("type")).title() in map(str.title, _SHAPES) and bool(key)
        is_geojson = (is_shape and "coordinates" in value) or bool(key and "geometries" in value)
        return is_geojson or (key == "geometry" and not value.keys().isdisjoint(("x", "rings")))
    if key.lower() not in GEOMETRY_KEYS:
        return False
    return isinstance(value, bytes) or str(value).startswith(("POINT", "POLYGON", "MULTIPOLYGON"))


def plain(value: Any) -> str:
    """Return a value as a cell's text, with no markup."""
    if not isinstance(value, str):
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, Decimal):  # a column's scale pads whole numbers, such as postcodes
            return re.sub(r"\.0*$", "", f"{value:f}")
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
