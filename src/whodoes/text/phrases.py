"""Cutting running text and lists into the things that they name."""

import re

_BREAK = re.compile(
    r"[;|•·●▪\n，。；、]|[,:](?!\d|//)|\s[-–—/*]\s"
    r"|[.!?](?<=[^\W\d]{2}.)(?:\s|$|(?=[A-Z][a-z]))"  # a sentence's end, but not "U.S." or ".com"
)
_LEAD = re.compile(r"^(?:and|or|&|plus|also|including)\s+", re.IGNORECASE)


def phrases(text: str) -> list[str]:
    """Return the sentences, clauses and list items, in their order."""
    pieces = (_LEAD.sub("", piece.strip(" \t\r.-*")) for piece in _BREAK.split(text))
    return [piece for piece in pieces if len(piece) > 1]
