"""Picking a business's own words out of the lines that are left when its contacts are read."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from whodoes.extract.lexicon import TEXT, squeezed, words
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.entries import FieldLine
from whodoes.extract.values.places import is_capitalised

MAX_DESCRIPTION = 2_000
MAX_TAGS = 30

_NOISE = frozenset({
    "generic", "phone", "email", "web", "price", "date", "hours", "rating", "place", "goods",
    "post",
})  # fmt: skip
_OTHER_FIELDS = frozenset(
    ["phone", "fax", "email", "hours", "review", "person", "website", "control", "number"]
)
QUOTING = ("q", "blockquote", "figcaption")
_QUOTED = re.compile(rf">(?:{'|'.join(QUOTING)})\b")
_BETWEEN_TAGS = re.compile("[,;|·•]")
_QUOTES = frozenset('"“”„«»')
_I = TEXT.words_of("i")
_OWN_VOICE = re.compile(
    r"(?i)\b(?:I(?: am|['’]m) an?|I (?:offer|provide|help|work|speciali[sz]e)|my (?:clients?|"
    r"customers|name|work|practice|business|goal|aim|approach|services?|studio|team))\b"
)
_MORE = re.compile(
    r"[\s\[(]*(?:\b(?:read|see|show|learn|view) (?:more|less)|(?<=[.…] )more)\W*$", re.I
)
_SERVING = (
    "serving|servicing|we serve|we cover|covering"
    "|(?:services?|clients|customers) (?:throughout|across)"
)
_AREA_WORD = re.compile(_SERVING)
_AREA = re.compile(
    rf"\b(?i:{_SERVING})(?: all of| all)?(?: the)? "
    r"((?:[A-Z][\w'’-]*(?:, and |, | and the | and | & | )?){1,12}(?:surrounding \w+|area|region)?)"
)


class OwnWords(NamedTuple):
    descriptions: tuple[str, ...]
    tags: tuple[str, ...]
    area_served: str | None


def read_wording(entries: Iterable[FieldLine], name: str) -> OwnWords:
    sentences: dict[str, None] = {}
    tags: dict[str, None] = {}
    area = None
    for entry in entries:
        if entry.label == "area":
            area = area or entry.text
        elif is_own_words(entry) and not _is_a_review(entry) and not _is_only(name, entry.text):
            text = _without_more(entry.text[:MAX_DESCRIPTION]).strip(" |·•–-")
            is_list = entry.label == "category" and not text.endswith(".")
            if is_list or (
                len(text) < 40 and entry.label != "description" and "prose" not in entry.cues
            ):
                tags |= dict.fromkeys(filter(None, map(str.strip, _BETWEEN_TAGS.split(text))))
            else:
                sentences[text] = None
    text = " ".join(_without_teasers([*sentences]))[:MAX_DESCRIPTION]
    return OwnWords((text,) if text else (), tuple(tags)[:MAX_TAGS], area or stated_area(text))


def _is_only(name: str, text: str) -> bool:
    return len(text) < len(name) + 40 and squeezed(text) == squeezed(name)


def _without_more(text: str) -> str:
    end = text[-40:].lower()
    return _MORE.sub("", text) if "more" in end or "less" in end else text


def is_own_words(entry: FieldLine) -> bool:
    if entry.label in _OTHER_FIELDS or _is_a_button(entry):
        return False
    if _QUOTED.search(entry.line.box.path) and not _is_own_voice(entry):
        return False
    if "prose" in entry.cues and (len(entry.text) > 80 or not entry.cues & _NOISE):
        return True
    is_wordy = 2 * sum(map(str.isalpha, entry.text)) > len(entry.text) > 1
    return is_wordy and not entry.cues & _NOISE and not entry.text.endswith(":")


def _is_own_voice(entry: FieldLine) -> bool:
    cues = cues_of(entry.text)
    return {"we", "offer"} <= cues and "praise" not in cues


def _is_a_review(entry: FieldLine) -> bool:
    """Whether a sentence stands in quotation marks, or has the voice of a customer."""
    if "prose" not in entry.cues:
        return False
    may_be_one = entry.text[:1] in _QUOTES or not _I.isdisjoint(words(entry.text[:500]))
    if not may_be_one or is_capitalised(entry.text[:300]):
        return False
    text, cues = _without_more(entry.text[:MAX_DESCRIPTION]), cues_of(entry.text)
    is_quoted = text[:1] in _QUOTES and text.rstrip(".… ")[-1:] in _QUOTES
    is_personal = "i" in cues and "we" not in cues and not _OWN_VOICE.search(text)
    return (is_quoted and "we" not in cues) or (is_personal and "praise" in cues)


def _is_a_button(entry: FieldLine) -> bool:
    """Whether a line is a short link that opens with a word such as "see"."""
    if entry.line.link is None or len(entry.text) > 40 or entry.label == "category":
        return False
    return "verb" in TEXT.of_words(words(entry.text)[:1])


def stated_area(text: str) -> str | None:
    """Return the places after words such as "serving"."""
    lower = text.lower()  # these are far quicker to look for than the pattern
    may_state = (
        "serv" in lower or "cover" in lower or "s throughout" in lower or "s across" in lower
    )
    found = _AREA.search(text) if may_state and _AREA_WORD.search(lower) else None
    return re.sub(r"(?:,| and| the| &|\s)+$", "", found[1]) if found else None


def _without_teasers(texts: list[str]) -> list[str]:
    """Drop a text that is only the start of another."""
    if len(texts) < 2:
        return texts
    starts = [text.rstrip(".… ") for text in texts[:30]]
    return [
        text
        for text, start in zip(texts, starts, strict=False)
        if not any(other != start and other.startswith(start) for other in starts)
    ]
