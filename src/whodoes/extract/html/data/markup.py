"""Microdata, RDFa and microformats, each read into the shape of JSON-LD."""

from collections.abc import Callable
from typing import Any

from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import Box

Item = dict[str, Any]
_Syntax = Callable[[Box], tuple[str | None, list[str]]]
"""Gives the type of the item that an element opens, if any, and the properties that it fills."""

_MAX_VALUE_LINES = 50
_LINKED = frozenset({"url", "sameAs", "email", "item", "dayOfWeek"})
_CARD_CLASSES = {
    "fn": "name",
    "name": "name",
    "org": "legalName",
    "tel": "telephone",
    "email": "email",
    "url": "url",
    "adr": "address",
    "street-address": "streetAddress",
    "locality": "addressLocality",
    "region": "addressRegion",
    "postal-code": "postalCode",
    "country-name": "addressCountry",
    "latitude": "latitude",
    "longitude": "longitude",
    "note": "description",
    "category": "category",
}


def microdata(page: Document) -> list[Item]:
    return _read(page, _microdata) if _uses(page, "itemscope") else []


def rdfa(page: Document) -> list[Item]:
    return _read(page, _rdfa) if _uses(page, "typeof") else []


def microformats(page: Document) -> list[Item]:
    classes = " ".join([box.classes for box in page.layout.boxes])
    return _read(page, _microformat) if "vcard" in classes or "h-card" in classes else []


def _uses(page: Document, attribute: str) -> bool:
    return page.root.css_first(f"[{attribute}]") is not None


def _microdata(box: Box) -> tuple[str | None, list[str]]:
    return box.get("itemtype") if "itemscope" in box.attrs else None, box.get("itemprop").split()


def _rdfa(box: Box) -> tuple[str | None, list[str]]:
    names = box.get("property").split()
    return box.attrs.get("typeof"), [name.replace(":", "/").rpartition("/")[2] for name in names]


def _microformat(box: Box) -> tuple[str | None, list[str]]:
    classes = [name.removeprefix("p-").removeprefix("u-") for name in box.classes.split()]
    kind = "Card" if "vcard" in classes or "h-card" in classes else None
    return kind, [_CARD_CLASSES[name] for name in classes if name in _CARD_CLASSES]


def _read(page: Document, syntax: _Syntax) -> list[Item]:
    items: list[Item] = []
    scopes: dict[Box | None, Item] = {}
    for box in page.layout.boxes:
        outer = inner = scopes.get(box.parent)
        if box.attrs:
            kind, properties = syntax(box)
            if kind is not None:
                inner = {"@type": kind}
                if outer is None or not properties:
                    items.append(inner)
            if outer is not None:
                for name in properties:
                    value = inner if inner is not outer else _value(page, box, name)
                    if not name.startswith("@"):
                        outer.setdefault(name, []).append(value)
        if inner is not None:
            scopes[box] = inner
    return items


def _value(page: Document, box: Box, name: str) -> str:
    if (
        content := box.get("content")
        or box.get("datetime")
        or (box.get("href") if name in _LINKED else "")
    ):
        return content
    if box.end - box.start > _MAX_VALUE_LINES:
        return ""
    if name == "address" and box.end - box.start > 1:
        return ", ".join(line.text.strip(", ") for line in page.lines[box.start : box.end])
    return box.text() or box.get("alt") or box.get("href").removeprefix("tel:")
