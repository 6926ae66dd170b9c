"""The weighted texts that represent a record: description, name, listing heading and services."""

import re
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from whodoes.model import Record
from whodoes.text.phrases import conjuncts, phrases
from whodoes.text.terms import terms

MAX_CHARACTERS = 10_000
MAX_PHRASES = 48

_PASSAGE_LENGTH = 600
"""The characters that an encoder reads at once."""
_NAME_WEIGHT, _HEADING_WEIGHT, _INTRODUCTION_WEIGHT = 0.5, 0.4, 0.4
"""Weights, relative to 1 for the record's own description."""
_FULL_DESCRIPTION = 120
"""With a description shorter than this, the listing's heading gets more weight."""

_PLACE = re.compile(r"\s(?:(?:in|near|around|across|serving)(?:\sthe)?|on\sthe)\s+[A-Z].*")
_CONTACT = re.compile(r"https?://\S+|\bwww\.\S+|[\w.+-]{1,64}@[\w.-]+")

_Text = tuple[str, list[str]]
"""A text with its terms."""


class RecordTexts(NamedTuple):
    """A record's texts, ready to be compared."""

    texts: list[str]
    """Its passages, and then the services that it lists."""
    words: list[list[str]]
    """The terms of each text."""
    weights: list[float]
    """The weight of each passage. Empty if the record has no text."""
    own_text_share: float | None = None
    """Set if the last passage is a listing heading: how much text of its own the record has, 0 to
    1.
    """


def record_texts(record: Record) -> RecordTexts:
    """Split a record into weighted passages and service phrases, within the size limits."""
    own = _own_words(record)
    parts = [(passage, len(passage) / len(own)) for passage in _passages(own)]
    if record.name:
        parts.append((_tidy(record.name)[:_PASSAGE_LENGTH], _NAME_WEIGHT if own else 1.0))
    if record.introduction:
        parts.append((_tidy(record.introduction)[:_PASSAGE_LENGTH], _INTRODUCTION_WEIGHT))
    texts, words, weights = [], [], []
    for text, weight in parts:
        if found := terms(text):
            texts.append(text)
            words.append(found)
            weights.append(weight)
    own_text_share = None
    heading, found = _heading(record)
    if found:
        own_text_share = min(1, len(own) / _FULL_DESCRIPTION)
        texts.append(heading)
        words.append(found)
        weights.append(1 - (1 - _HEADING_WEIGHT) * own_text_share)
    total = sum(weights)

    listed = dict(chain.from_iterable(map(_items, phrases(own))))
    if len(listed) > MAX_PHRASES:
        listed = {text: terms(text) for text in _merged(list(listed))}
    if len(listed) > 1:
        texts += filter(listed.get, listed)
        words += filter(None, listed.values())
    return RecordTexts(texts, words, [weight / total for weight in weights], own_text_share)


def services(record: Record) -> list[str]:
    """Return the distinct service phrases of a record."""
    return list(dict.fromkeys(phrases(_own_words(record))))


def _own_words(record: Record) -> str:
    return _tidy("\n".join((*record.descriptions, *record.tags)))


@lru_cache(maxsize=2_000)
def _items(phrase: str) -> list[_Text]:
    return [(part, terms(part)) for part in conjuncts(phrase)]


def _heading(record: Record) -> _Text:
    """Return the listing's heading without the place that it is about."""
    heading, found = _heading_without_place((record.context or "")[:MAX_CHARACTERS])
    address = record.address.text.casefold() if record.address else ""
    may_share = not address.isascii() or any(map(address.__contains__, found))
    if may_share and not (place := set(terms(address))).isdisjoint(found):
        heading = " ".join(x for x in heading.split() if x.strip(",").casefold() not in place)
        return heading, terms(heading)
    return heading, found


@lru_cache(maxsize=100)
def _heading_without_place(context: str) -> _Text:
    heading = _PLACE.sub("", _tidy(context)[:_PASSAGE_LENGTH])
    return heading, terms(heading)


def _tidy(text: str) -> str:
    text = text[:MAX_CHARACTERS].encode(errors="replace").decode()  # no lone surrogates
    if "@" in text or "//" in text or "www." in text:
        text = _CONTACT.sub(" ", text)
    return text.strip()


def _passages(text: str) -> list[str]:
    """Cut a long text into even parts, at spaces where it has any."""
    found = []
    while len(text) > _PASSAGE_LENGTH:
        size = len(text) // -(-len(text) // _PASSAGE_LENGTH)
        cut = max(text.rfind(" ", size // 2, size), 0) or size
        found.append(text[:cut])
        text = text[cut:]
    return [*found, text] if text else found


def _merged(listed: list[str]) -> list[str]:
    """Join adjacent phrases of a long list, so that all of it fits in `MAX_PHRASES`."""
    step = -(-len(listed) // MAX_PHRASES)
    return [
        ", ".join(listed[at : at + step])[:_PASSAGE_LENGTH] for at in range(0, len(listed), step)
    ]
