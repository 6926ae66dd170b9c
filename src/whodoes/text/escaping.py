"""Keeping crawled text from acting on whatever shows it."""

import json
import re

# Control characters, the marks that reorder text, and halves of pairs that cannot be encoded.
_STEERING = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Return untrusted text as one harmless line."""
    return _STEERING.sub(" ", text)


def json_line(value: object) -> str:
    """Return JSON that is one line to every reader, and harmless on a terminal."""
    line = json.dumps(value, ensure_ascii=False)
    return _STEERING.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
