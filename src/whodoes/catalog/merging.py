"""Merging the sightings of a record: a card and its profile page, or a company's pages."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from operator import methodcaller
from typing import Any

from whodoes.model import FIELDS, LIKELY, FieldSpec, Record, fullest, is_empty
from whodoes.text.tokens import words

MAX_VALUES = 100
"""The most values that a list, such as the phones, gathers in one record."""


def merge(sightings: Sequence[Record]) -> Record:
    """Merge each field by its rule in the table of fields.

    A likely profile goes before a card, which may cut things short. Of a company's pages, the one
    with the shortest URL goes first: its home page.
    """
    if len(sightings) == 1:
        return sightings[0]
    ordered = sorted(sightings, key=_precedence)
    rated = [record for record in ordered if record.rating is not None]
    sources = {
        "own": sorted(ordered, key=lambda record: record.kind != "company"),
        # A rating and its number of reviews must come from one source.
        "rated": [max(rated, key=lambda record: record.review_count or 0)] if rated else ordered,
    }
    merged = {}
    for name, spec in FIELDS.items():
        records = sources.get(spec.merge or "", ordered)
        values = [value for record in records if not is_empty(value := getattr(record, name))]
        merged[name] = _merged(spec, values) if values else getattr(records[0], name)
    if town := merged["address"] and merged["address"].locality:
        # A card may show only the town, which passes for a category if it is little known.
        merged["tags"] = tuple(tag for tag in merged["tags"] if tag != town)
    return Record(**merged)


def _precedence(record: Record) -> tuple[bool, bool, int]:
    is_doubtful = record.probability < LIKELY and record.kind != "company"
    return (
        is_doubtful,
        record.kind == "card",
        len(record.url or "") if record.kind == "company" else 0,
    )


def _merged(spec: FieldSpec, values: Sequence[Any]) -> Any:
    if spec.name == "extra":  # each row has its own vendor number, and none may be lost
        return _joined(values)
    if spec.merge == "pooled":
        if spec.kind == "mapping":
            return {key: text for mapping in values[::-1] for key, text in mapping.items()}
        if spec.kind == "prose":
            return _without_teasers(chain(*values))
        return tuple(dict.fromkeys(chain(*values)))[:MAX_VALUES]
    if spec.merge == "fullest":
        return fullest(chain(*values))[:MAX_VALUES]
    if spec.merge == "highest":
        return max(values)
    if spec.merge == "longest":
        return max(values, key=len)
    if spec.kind == "address":
        return max(values, key=lambda address: bool(address.postcode))
    return values[0]


def _joined(mappings: Iterable[Mapping[str, str]]) -> dict[str, str]:
    parts: dict[str, list[str]] = {}
    for mapping in mappings:
        for key, text in mapping.items():
            parts.setdefault(key, []).extend(text.split(" | "))  # it may have been joined before
    return {key: " | ".join([*dict.fromkeys(texts)][:MAX_VALUES]) for key, texts in parts.items()}


def _without_teasers(texts: Iterable[str]) -> tuple[str, ...]:
    """Drop each text that only repeats the start of another."""
    kept: dict[str, str] = {}
    for text in texts:
        if len(kept) >= MAX_VALUES:
            break
        plain = _plain(text)
        if plain not in kept and not any(map(methodcaller("startswith", plain), kept)):
            for teaser in list(filter(plain.startswith, kept)):
                del kept[teaser]
            kept[plain] = text
    return tuple(kept.values())


@lru_cache(maxsize=2_000)  # a company is merged again after each of its pages
def _plain(text: str) -> str:
    return " ".join(words(text))
