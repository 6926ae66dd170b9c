"""The texts that stand for a record, and how much each counts."""

import re
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from whodoes.model import Record
from whodoes.text.phrases import conjuncts, phrases
from whodoes.text.terms import terms

MAX_CHARACTERS = 10_000
MAX_PHRASES = 48

_PASSAGE = 600
"""The characters that an encoder reads at once."""
_NAME, _CONTEXT, _INTRODUCTION = 0.5, 0.4, 0.4
_TALKATIVE = 120
"""Below this many characters of a business's own, its listing's heading counts for more."""

_PLACE = re.compile(r"\s(?:(?:in|near|around|across|serving)(?:\sthe)?|on\sthe)\s+[A-Z].*")
_CONTACT = re.compile(r"https?://\S+|\bwww\.\S+|[\w.+-]{1,64}@[\w.-]+")

_Text = tuple[str, list[str]]
"""A text with its terms."""


class RecordTexts(NamedTuple):
    """A record as the matchers see it."""

    texts: list[str]
    """Its passages, and then the services that it lists."""
    words: list[list[str]]
    """The terms of each text."""
    weights: list[float]
    """The share of each passage in the whole. Empty when the record says nothing."""
    reach: float | None = None
    """If the last passage is a heading, how far the record's own words may move it: 0 to 1."""


def read(record: Record) -> RecordTexts:
    """Gather what a record says of its services, up to the limits."""
    own = _own_words(record)
    parts = [(passage, len(passage) / len(own)) for passage in _passages(own)]
    if record.name:
        parts.append((_tidy(record.name)[:_PASSAGE], _NAME if own else 1.0))
    if record.introduction:
        parts.append((_tidy(record.introduction)[:_PASSAGE], _INTRODUCTION))
    texts, words, weights = [], [], []
    for text, weight in parts:
        if found := terms(text):
            texts.append(text)
            words.append(found)
            weights.append(weight)
    reach = None
    heading, found = _heading(record)
    if found:
        reach = min(1, len(own) / _TALKATIVE)
        texts.append(heading)
        words.append(found)
        weights.append(1 - (1 - _CONTEXT) * reach)
    total = sum(weights)

    listed = dict(chain.from_iterable(map(_items, phrases(own))))
    if len(listed) > MAX_PHRASES:
        listed = {text: terms(text) for text in _merged(list(listed))}
    if len(listed) > 1:
        texts += filter(listed.get, listed)
        words += filter(None, listed.values())
    return RecordTexts(texts, words, [weight / total for weight in weights], reach)


def services(record: Record) -> list[str]:
    """Return each thing that a record lists, once."""
    return list(dict.fromkeys(phrases(_own_words(record))))


def _own_words(record: Record) -> str:
    return _tidy("\n".join((*record.descriptions, *record.tags)))


@lru_cache(maxsize=2_000)
def _items(phrase: str) -> list[_Text]:
    return [(part, terms(part)) for part in conjuncts(phrase)]


def _heading(record: Record) -> _Text:
    """Return the listing's heading without the place that it is about."""
    heading, found = _subject((record.context or "")[:MAX_CHARACTERS])
    address = record.address.text.casefold() if record.address else ""
    may_share = not address.isascii() or any(map(address.__contains__, found))
    if may_share and not (place := set(terms(address))).isdisjoint(found):
        heading = " ".join(x for x in heading.split() if x.strip(",").casefold() not in place)
        return heading, terms(heading)
    return heading, found


@lru_cache(maxsize=100)
def _subject(context: str) -> _Text:
    heading = _PLACE.sub("", _tidy(context)[:_PASSAGE])
    return heading, terms(heading)


def _tidy(text: str) -> str:
    text = text[:MAX_CHARACTERS].encode(errors="replace").decode()  # no lone surrogates
    if "@" in text or "//" in text or "www." in text:
        text = _CONTACT.sub(" ", text)
    return text.strip()


def _passages(text: str) -> list[str]:
    """Cut a long text into even parts, at spaces where it has any."""
    found = []
    while len(text) > _PASSAGE:
        size = len(text) // -(-len(text) // _PASSAGE)
        cut = max(text.rfind(" ", size // 2, size), 0) or size
        found.append(text[:cut])
        text = text[cut:]
    return [*found, text] if text else found


def _merged(listed: list[str]) -> list[str]:
    """Join neighbours in a long list, so that its end is read too."""
    step = -(-len(listed) // MAX_PHRASES)
    return [", ".join(listed[at : at + step])[:_PASSAGE] for at in range(0, len(listed), step)]
