"""Shortcuts for the plainest names, sentences, phones and addresses.

Each gives the answer of the full reading, as far as a card's fields depend on it, or defers to it.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from whodoes.extract.lexicon import LABELS, TEXT, Topics, words
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.entries import before_address
from whodoes.extract.values.labels import split_label
from whodoes.extract.values.names import may_be_name, tidy
from whodoes.extract.values.phones import PLAIN_NUMBER
from whodoes.extract.values.places import STATES, has_street, parse_address
from whodoes.model import Address

_NAME = re.compile(
    r"(?!Logo|Image|Photo|Picture|Copyright)([A-Z][A-Za-z'’-]*[A-Za-z])"
    r"(?:,? (?:[A-Za-z&][A-Za-z'’]*|(\d{1,6}|\d{1,3}-\d{1,3})(?! \d))){1,7}"
    r"(?:(?<= Inc| Ltd)\.|(?<= Co)\.)?"
)
_PHONE = re.compile(rf"([A-Za-z ]{{1,15}}: )?({PLAIN_NUMBER.pattern})")
_STREET = re.compile(r"([1-9]\d{0,4}) ((?:[A-Z][a-z]+ ){1,3})([A-Z][a-z]+)(?:, ([\w ,.'-]{5,40}))?")
_TOWN = re.compile(r"((?:[A-Z][a-z]+,? ){1,3}([A-Z]{2,3}) )(\d{4,5})")
_SENTENCES = re.compile(
    r"[A-Za-z](?:[A-Za-z ,;'’&$–-]++|[.!?](?: |$)|\d{1,6}+(?=[ ,.-] ?[A-Za-z]|\.?$))++"
)
_LOWER_CASE_WORD = re.compile(r" [a-z][^ ]{3}")
_DIGIT = re.compile(r"\d")
_PROSE, _NUMBER = frozenset({"prose"}), frozenset({"phone", "generic"})
_OF_STREETS = frozenset({"street", "premises", "generic"})
_ANY_STREET = "1 Main"


class Glance(NamedTuple):
    label: str | None
    value: str
    cues: Topics


def name_in(text: str) -> str | None:
    """Return the name that a line holds, if it may be one."""
    is_no_label = len(text) > 24 or not LABELS.exactly(text)
    found = _NAME.fullmatch(text) if is_no_label and len(text) < 100 else None
    if found and "ogo" not in text.lower() and "generic" not in TEXT.of_word(words(found[1])[0]):
        is_short = text[-1] != "." or len(words(text)) < 6  # or it may be a sentence
        if is_short and not (found[2] and ("," in text or has_street(text))):
            return text
    return name if may_be_name(name := tidy(text)) else None


def glance(text: str) -> Glance | None:
    """Read a line that is plainly one sentence or more, one phone, or part of an address."""
    if len(text) > 80:
        if _is_prose(text) and " - " not in text[:20] and not before_address(text):
            return Glance(None, text, _PROSE)
    elif found := _PHONE.fullmatch(text):
        label = split_label(found[1])[0] if found[1] else None
        if label in ("phone", "fax") or not found[1]:
            return Glance(label, found[2], _NUMBER)
    elif located := _located(text):
        return Glance(None, text, located[1])
    elif (found := _STREET.fullmatch(text)) and not found[4] and _is_plain_street(found):
        return Glance(None, text, cues_of(f"{_ANY_STREET} {found[3]}"))
    elif (stand_in := _any_postcode(text)) and (cues := cues_of(stand_in)) == {"postcode"}:
        return Glance(None, text, cues)
    return None


def _is_prose(text: str) -> bool:
    """Whether a text is sentences in lower case, with no contact in them."""
    if not _SENTENCES.fullmatch(text) or (spaces := text.count(" ")) < 8:
        return False
    if _DIGIT.search(text, 0, 60) and has_street(" ".join(text.split()[:4])):
        return False
    if text[-1] != "." and not text[-1].islower():  # it may close with a town or a postcode
        return False
    return len(_LOWER_CASE_WORD.findall(text)) > 0.35 * (spaces + 1)


def plain_address(text: str) -> Address | None:
    located = _located(text)
    return located[0] if located else None


@lru_cache(maxsize=200)
def _located(text: str) -> tuple[Address, Topics] | None:
    """Read a numbered street before a town, since few towns serve for many streets."""
    found = _STREET.fullmatch(text)
    if not found or not found[4] or not _is_plain_street(found):
        return None
    stand_in = _any_postcode(found[4])
    town, cues = _in_town(found[3], stand_in or found[4])
    if not town or (len(found[1]) > 3 and not town.postcode):  # the number may pass for one
        return None
    postcode = text.rpartition(" ")[2] if stand_in else town.postcode
    return Address(text, town.locality, town.region, postcode, town.country), cues


def _is_plain_street(found: re.Match[str]) -> bool:
    name, kind = found[2].lower().split(), found[3].lower()
    return "street" in TEXT.of_word(kind) and TEXT.of_words([*name, kind]) <= _OF_STREETS


def _any_postcode(text: str) -> str | None:
    """Return a town and its state with another postcode, which reads the same."""
    found = _TOWN.fullmatch(text)
    return found[1] + "5" * len(found[3]) if found and found[2] in STATES else None


@lru_cache(maxsize=5_000)
def _in_town(kind: str, town: str) -> tuple[Address | None, Topics]:
    """Read any street of a kind in a town."""
    whole = f"{_ANY_STREET} {kind}, {town}"
    address, cues = parse_address(whole), cues_of(whole)
    is_plain = "street" in cues and not cues & {"prose", "phone", "email", "web", "legal", "trade"}
    return address if is_plain and address.text == whole and address.locality else None, cues
