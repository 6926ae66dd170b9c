"""Splitting running text and lists into phrases."""

import re

_BREAK = re.compile(
    r"""
    [;|•·●▪\n，。；、,:.!?–—/*-]  # one class first, which the engine scans for quickly
    (?: (?<=[;|•·●▪\n，。；、])
      | (?<=[,:]) (?!\d|//)
      | (?<=\s[–—/*-]) \s
      | (?<=[^\W\d]{2}[.!?]) (?:\s|$|(?=[A-Z][a-z]))  # a sentence's end, not "U.S." or ".com"
    )""",
    re.VERBOSE,
)
_LEAD = re.compile(r"(?:and|or|&|plus|also|including)\s+", re.IGNORECASE)
_AND = re.compile(" (?:and|And|AND|&) ")
_PREPOSITION = re.compile(" (?:in|for|of|with|on|to) ")
_CONTACT = re.compile(r"https?://\S+|\bwww\.\S+|[\w.+-]{1,64}@[\w.-]+")
_SHORT = 80


def without_contacts(text: str) -> str:
    """Drop URLs and email addresses, whose words are mostly names."""
    return _CONTACT.sub(" ", text) if "@" in text or "//" in text or "www." in text else text


def phrases(text: str) -> list[str]:
    """Return the sentences, clauses and list items, in their order."""
    pieces = [piece.strip(" \t\r.-*") for piece in _BREAK.split(text)]
    pieces = [piece[lead.end() :] if (lead := _LEAD.match(piece)) else piece for piece in pieces]
    return [piece for piece in pieces if len(piece) > 1]


def conjuncts(phrase: str) -> list[str]:
    """Split "plumbing and roofing", but not "air and sea freight", whose halves share a head."""
    halves = _AND.split(phrase) if len(phrase) <= _SHORT else []
    if len(halves) != 2:
        return [phrase]
    first, second = (half.strip() for half in halves)
    if " " not in second and _PREPOSITION.search(first):  # "lessons in maths and languages"
        return [phrase]
    if " " not in first and " " in second and not first.lower().endswith("ing"):
        return [phrase]
    return [first, second]
