"""JSON in a page: JSON-LD, and the data that scripts and attributes carry for its own code."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from whodoes.extract.html.document import Document

MAX_FAILURES = 50
"""How often reading may fail in one script before the rest of it is given up."""

_DECODER = json.JSONDecoder(strict=False)
_OPENING = re.compile(r"""\[\s*[{\[]|\{\s*["']|"(?=[^"\\]{0,200}\\")""")
_ESCAPED_KEY = re.compile(r"\{\s*&(?:quot|#0?34|#x22);")
_CONTACT_WORDS = ("mail", "hone", "ddr", "treet", "elefon", "dres", "ebsite", "ity")
_CONTACT_KEY = re.compile(rf"""(?:{"|".join(_CONTACT_WORDS)})\w{{0,8}}\\?["']?\s?:""")
_JAVASCRIPT = re.compile(
    r"""(?P<json>"(?:[^"\\\n]|\\.)*+"?)|'(?P<quoted>(?:[^'\\\n]|\\.)*+)'?"""
    r"""|(?<![\w$])(?P<key>[\w$]++)(?=\s*+:)|,(?=\s*+[}\]])|//[^\n]*"""
)


def json_ld(page: Document) -> Iterator[Any]:
    """Yield what can be read of each JSON-LD block."""
    for script in page.layout.tagged("script"):
        if "ld+json" in script.get("type").lower():
            text = script.node.text()
            if _ESCAPED_KEY.search(text):  # a template escaped the whole block
                text = html.unescape(text)
            try:
                yield _DECODER.decode(text)
            except (ValueError, RecursionError):
                yield from _values(_as_json(text))


def embedded_json(page: Document) -> Iterator[Any]:
    """Yield the values in other scripts, and in data attributes, that seem to hold contacts."""
    for script in page.layout.tagged("script"):
        if "ld+json" not in script.get("type").lower():
            text = script.node.text()
            is_promising = any(word in text for word in _CONTACT_WORDS)  # far quicker to tell
            if is_promising and (found := _CONTACT_KEY.search(text)):
                yield from _values(text if '"' in found[0] else _as_json(text))
    for box in page.layout.boxes:
        if len(box.attrs) > 1:
            if " ".join(box.attrs).count("data-") > 1:
                yield {name[5:]: value for name, value in box.attrs.items() if name[:5] == "data-"}
            for value in box.attrs.values():
                if value and value[0] in "[{":
                    yield from unpacked(value)


def _values(text: str) -> Iterator[Any]:
    """Yield the JSON values in a text, skipping whatever stands around them."""
    at, failures = 0, 0
    while failures < MAX_FAILURES and (opening := _OPENING.search(text, at)):
        try:
            value, at = _DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            at, failures = opening.start() + 1, failures + 1
        else:
            yield from unpacked(value)


def unpacked(value: Any) -> Iterator[Any]:
    """Yield a value, or the JSON inside it if it is a string."""
    if not isinstance(value, str):
        yield value
    elif _CONTACT_KEY.search(value):
        yield from _values(value)


def _as_json(script: str) -> str:
    """Mend what JavaScript allows and JSON does not: bare keys, single quotes, last commas."""

    def mend(found: re.Match[str]) -> str:
        if found["quoted"] is not None:
            return json.dumps(found["quoted"].replace("\\'", "'"))
        return found["json"] or (f'"{found["key"]}"' if found["key"] else "")

    return _JAVASCRIPT.sub(mend, script)
