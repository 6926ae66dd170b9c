"""Shortcuts for the plainest names, sentences, phones and addresses.

Each gives the answer of the full reading, as far as a card's fields depend on it, or defers to it.
"""

import re
from functools import lru_cache

from whodoes.extract.lexicon import LABELS, NOTHING, TEXT, Topics
from whodoes.extract.values.cues import LOCATED, cues_of
from whodoes.extract.values.names import may_be_name, tidy
from whodoes.extract.values.places import has_street, parse_address
from whodoes.model import Address

_NAME = re.compile(r"(?!Logo|Image|Photo|Picture|Copyright)([A-Z][a-z]+)(?: [A-Za-z&]+){1,7}")
_PHONE = re.compile(r"\(\d{2,4}\) \d{3,4}[ -]\d{4}|(?:\+\d\d? \d{1,4}|0\d{1,4})(?: \d{3,4}){2}")
_STREET = re.compile(r"[1-9]\d{0,2} (?:[A-Z][a-z]+ ){1,3}([A-Z][a-z]+), ([\w ,.'-]{5,40})")
_SENTENCES = re.compile(r"(?:[A-Za-z ,;'’&$–-]++|[.!?] |\d{1,4}(?=[ ,.-] ?[A-Za-z]))++\.")
_LOWER_CASE_WORD = re.compile(r" [a-z][^ ]{3}")
_DIGIT = re.compile(r"\d")
_PROSE, _NUMBER = frozenset({"prose"}), frozenset({"phone", "generic"})
_VOICES = frozenset({"i", "we", "offer", "praise"})  # tell a review from a description
_ANY_STREET = "1 Main Street"


def name_in(text: str) -> str | None:
    """Return the name that a line holds, if it may be one."""
    is_no_label = len(text) > 24 or not LABELS.exactly(text)
    found = _NAME.fullmatch(text) if is_no_label and len(text) < 100 else None
    if found and "ogo" not in text and "generic" not in TEXT.of_word(found[1].lower()):
        return text
    return name if may_be_name(name := tidy(text)) else None


def plain_cues(text: str) -> Topics:
    """Return the cues of a line that is plain and has no label, or else none."""
    if len(text) > 80:
        if _is_prose(text) and " - " not in text[:20]:
            return _PROSE | (TEXT(text[:500]) & _VOICES)
    elif _PHONE.fullmatch(text):
        return _NUMBER
    elif plain_address(text):
        return LOCATED
    return NOTHING


def _is_prose(text: str) -> bool:
    """Whether a text is sentences in lower case, with no contact in them."""
    if not _SENTENCES.fullmatch(text) or (spaces := text.count(" ")) < 8:
        return False
    if _DIGIT.search(text, 0, 60) and has_street(" ".join(text.split()[:4])):
        return False
    return len(_LOWER_CASE_WORD.findall(text)) > 0.35 * (spaces + 1)


@lru_cache(maxsize=1_000)
def plain_address(text: str) -> Address | None:
    """Read a numbered street before a town, since few towns serve for many streets."""
    found = _STREET.fullmatch(text)
    if not found or not (town := _town(found[2])):
        return None
    topics = TEXT.of_words(text[: found.end(1)].lower().split()[1:])
    if "street" not in TEXT.of_word(found[1].lower()) or topics & {"legal", "month"}:
        return None
    return Address(text, town.locality, town.region, town.postcode, town.country)


@lru_cache(maxsize=10_000)
def _town(text: str) -> Address | None:
    whole = f"{_ANY_STREET}, {text}"
    address, cues = parse_address(whole), cues_of(whole)
    is_plain = cues >= LOCATED and not cues & {"prose", "phone", "email", "web", "legal"}
    return address if is_plain and address.text == whole and address.locality else None
