"""Removing control characters from crawled text, for terminals, JSON and XML."""

import json
import re

# Control characters, the marks that reorder text, and lone surrogates.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_CONTROLS_IN_LINES = re.compile(f"(?![\t\n\r]){_CONTROLS.pattern}")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_INVISIBLE = re.compile("[\u200b\u2060-\u2064\ufeff\ufe00-\ufe0d\U000e0000-\U000e01ef]")


def xml_safe(text: str) -> str:
    """Return text without the characters that XML cannot hold. Lines and tabs are kept."""
    return _NOT_IN_XML.sub(" ", text)


def printable(text: str) -> str:
    """Return untrusted text as one line without control characters."""
    return _CONTROLS.sub(" ", text)


def visible(text: str) -> str:
    """Return `printable` text in which no words are hidden that only a language model reads."""
    return _INVISIBLE.sub("", printable(text))


def unsteered(text: str) -> str:
    """Return untrusted text without control characters, except line ends and tabs."""
    return text if text.isprintable() else _CONTROLS_IN_LINES.sub(" ", text)


def json_line(value: object) -> str:
    """Return JSON that is one line to every reader, and harmless on a terminal."""
    line = json.dumps(value, ensure_ascii=False)
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
