"""The weighted texts that represent a record: description, name, listing heading and services."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

from whodoes.classify.clients import without_audience, without_clients
from whodoes.classify.vocabulary import SURNAMES, Vocabulary
from whodoes.model import Record
from whodoes.text.language import ENGLISH
from whodoes.text.phrases import conjuncts, phrases, without_contacts
from whodoes.text.terms import terms

MAX_CHARACTERS = 10_000
MAX_PHRASES = 48
MAX_PARAGRAPHS = 20
"""How many of a company site's paragraphs are read. The most telling come first."""

_PASSAGE_LENGTH = 600
"""The characters that an encoder reads at once."""
_NAME_WEIGHT, _HEADING_WEIGHT, _INTRODUCTION_WEIGHT, _AUDIENCE_WEIGHT = 0.5, 0.4, 0.4, 0.3
"""Weights, relative to 1 for the record's own description."""
_FULL_DESCRIPTION = 120
"""With a description shorter than this, the listing's heading gets more weight."""
_SITE_NAME, _SITE_HEADLINES, _SITE_SECTIONS, _SITE_PARAGRAPHS = 0.3, 1.1, 0.7, 2.2
"""The weights of the parts of a company's own site, if each has one text."""
_GROWTH = 0.4
"""A part's weight grows with this power of the number of its texts."""
_MAX_SERVICE = 80

_PLACE = re.compile(
    r"(?<!^Specialists)(?<!^Experts)(?<!Speciali[sz]ing)(?<!\bWalk)(?<!\bDrop)"
    r"\s(?:(?:in|near|around|across|serving)(?:\sthe)?|on\sthe)\s+[A-Z].*"
)
_LAST_WORD = re.compile(r"(?<!&)(?<!\band)\s(\w+er)$")
_TRADE_IN_NAME = re.compile(
    r"\b(?:the (?:\w{1,20} )?(?=\w+$)"
    r"|(?=\w+ (?:shop|(?:&|and) (?:decorator|joiner))))(\w{1,20}er)\b",
    re.IGNORECASE,
)
"""A trade that is also a surname is the trade in "Barber Shop" and "Dave the Gardener"."""
_BARE_TRADE = re.compile(r"(\w{1,20})(?: [a-z]{1,20}(?<!s))?\.?")
"""A whole description such as "Wood flooring" or "BBQ". In prose such a word is the name's."""
_WORD = re.compile(r"\w+")
_WITH_POSSESSIVE = re.compile(r"(\w+)(?:['’][sS]\b)?")

_Part = tuple[str, float]
"""A passage with its weight."""


class RecordTexts(NamedTuple):
    """A record's texts, ready to be compared."""

    texts: list[str]
    """Its passages, then the services that it lists, then the parts of its name."""
    words: list[list[str]]
    """The terms of each text."""
    lengths: list[int]
    """The number of terms in each text as it is written."""
    weights: list[float]
    """The weight of each passage. Empty if the record has no text."""
    services: int
    """How many services it lists."""
    own_text_share: float | None
    """Set if the last passage is a listing heading: how much text of its own the record has, 0 to
    1.
    """
    name_at: int | None
    """Which passage is its name, if a description comes first."""
    is_named: bool
    is_site: bool
    """Whether it is a company's whole site, where one phrase in many fits some leaf by chance."""


def record_texts(
    record: Record, vocabulary: Vocabulary, language: str, *, needs_words: bool
) -> RecordTexts:
    """Split a record into weighted passages and service phrases, within the size limits.

    With `needs_words`, a text is left out if the vocabulary can read none of it.
    """
    clean = _cleaner(record, vocabulary) if language == ENGLISH else _tidy
    name = clean(record.name)[:_PASSAGE_LENGTH]
    is_site = bool(record.headlines or record.sections)
    parts, listed = (_site_parts if is_site else _advert_parts)(record, name, clean)
    own = sum(map(len, (*record.descriptions, *record.tags)))
    own_text_share = min(1, own / _FULL_DESCRIPTION)
    if heading := _heading(record):
        parts.append((heading, 1 - (1 - _HEADING_WEIGHT) * own_text_share))
    named = _items(phrases(name)) if own and not is_site else []
    read = {text: vocabulary.words(text, language) for text in chain(dict(parts), listed, named)}
    usable = {text for text, words in read.items() if words or (not needs_words and terms(text))}
    parts = [part for part in parts if part[0] in usable]
    passages, total = [text for text, _ in parts], sum(weight for _, weight in parts)
    listed = list(filter(usable.__contains__, listed)) if len(listed) > 1 else []
    texts = [*passages, *listed, *filter(usable.__contains__, named)]
    return RecordTexts(
        texts,
        [read[text] for text in texts],
        [max(1, len(read[text] if language == ENGLISH else terms(text))) for text in texts],
        [weight / total for _, weight in parts],
        len(listed),
        own_text_share if heading in usable else None,
        passages.index(name) if named and name in passages[1:] else None,
        bool(record.name),
        is_site,
    )


def services(record: Record) -> list[str]:
    """Return the distinct service phrases of a record."""
    return list(dict.fromkeys(phrases(_tidy("\n".join((*record.descriptions, *record.tags))))))


def _advert_parts(
    record: Record, name: str, clean: Callable[[str], str]
) -> tuple[list[_Part], list[str]]:
    own = clean("\n".join((*record.descriptions, *record.tags)))
    offered = without_audience(own)
    parts = [(passage, len(passage) / len(offered)) for passage in _passages(offered)]
    if offered != own:  # it decides if the rest is vague, as in "Services for mining companies"
        parts.append((own[:_PASSAGE_LENGTH], _AUDIENCE_WEIGHT))
    if not own and (last := _LAST_WORD.search(record.name)) and last[1].lower() in SURNAMES:
        name = f"{name} {last[1]}"  # with nothing else to go by, "City Barber" is a barber
    parts.append((name, _NAME_WEIGHT if own else 1.0))
    parts.append((clean(record.introduction or "")[:_PASSAGE_LENGTH], _INTRODUCTION_WEIGHT))
    return parts, _merged(_items(phrases(offered)))


def _site_parts(
    record: Record, name: str, clean: Callable[[str], str]
) -> tuple[list[_Part], list[str]]:
    def cleaned(texts: Iterable[str | None]) -> list[str]:
        found = (clean(text[:_PASSAGE_LENGTH]) for text in texts if text)
        return list(dict.fromkeys(filter(None, found)))

    headlines = cleaned(record.headlines[:MAX_PARAGRAPHS])
    sections = cleaned(record.sections[:MAX_PHRASES])
    said = [record.introduction, *record.descriptions, *record.tags]
    paragraphs = cleaned(said[:MAX_PARAGRAPHS])
    parts = [
        (text, weight / len(texts) ** (1 - _GROWTH))
        for texts, weight in (
            (cleaned([name]), _SITE_NAME),
            (headlines, _SITE_HEADLINES),
            (sections, _SITE_SECTIONS),
            (paragraphs, _SITE_PARAGRAPHS),
        )
        for text in texts
    ]
    titles = (text.partition(": ")[0] for text in paragraphs)
    named = [*sections, *phrases(without_audience("\n".join(headlines))), *titles]
    return parts, _items(text for text in named if len(text) <= _MAX_SERVICE)[:MAX_PHRASES]


def _items(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(map(conjuncts, texts))))


def _cleaner(record: Record, vocabulary: Vocabulary) -> Callable[[str], str]:
    """Return a function that drops contacts, clients and the meaningless words of a name."""
    name = record.name[:_PASSAGE_LENGTH]
    words = _WORD.findall(name)
    odd = {word for word in words if not all(map(vocabulary.is_meaningful, terms(word)))}
    odd -= {word for word in _TRADE_IN_NAME.findall(name) if word.lower() in SURNAMES}
    if odd and not record.descriptions[1:]:
        bare = filter(None, map(_BARE_TRADE.fullmatch, (*record.descriptions, *record.tags)))
        odd -= {found[1] for found in bare if not name.lower().startswith(found[0].lower())}
    odd |= {spelling for word in odd for spelling in (word.upper(), word.title())}
    drop = partial(_WITH_POSSESSIVE.sub, lambda word: "" if word[1] in odd else word[0])

    def clean(text: str) -> str:
        text = without_clients(_tidy(text))
        return drop(text).strip(" ,&") if any(map(text.__contains__, odd)) else text

    return clean


def _heading(record: Record) -> str:
    """Return the listing's heading without the place that it is about."""
    heading, found = _heading_without_place((record.context or "")[:MAX_CHARACTERS])
    address = record.address.text.casefold() if record.address else ""
    may_share = not address.isascii() or any(map(address.__contains__, found))
    if may_share and not (place := set(terms(address))).isdisjoint(found):
        return " ".join(x for x in heading.split() if x.strip(",").casefold() not in place)
    return heading


@lru_cache(maxsize=100)
def _heading_without_place(context: str) -> tuple[str, list[str]]:
    heading = _PLACE.sub("", _tidy(context)[:_PASSAGE_LENGTH])
    return heading, terms(heading)


def _tidy(text: str) -> str:
    text = text[:MAX_CHARACTERS].encode(errors="replace").decode()  # no lone surrogates
    return without_contacts(text).strip()


def _passages(text: str) -> list[str]:
    """Cut a long text into even parts, at spaces where it has any."""
    found = []
    while len(text) > _PASSAGE_LENGTH:
        size = len(text) // -(-len(text) // _PASSAGE_LENGTH)
        cut = max(text.rfind(" ", size // 2, size), 0) or size
        found.append(text[:cut])
        text = text[cut:]
    return [*found, text] if text else found


def _merged(listed: Sequence[str]) -> list[str]:
    """Join adjacent phrases of a long list, so that all of it fits in `MAX_PHRASES`."""
    step = max(1, -(-len(listed) // MAX_PHRASES))
    return [
        ", ".join(listed[at : at + step])[:_PASSAGE_LENGTH] for at in range(0, len(listed), step)
    ]
