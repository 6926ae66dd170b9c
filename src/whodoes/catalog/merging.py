"""Making one record out of its sightings: a card and its profile, or a company's pages."""

from collections.abc import Iterable, Sequence
from typing import Any

from whodoes.model import Record
from whodoes.text.tokens import words

MAX_VALUES = 100
"""The most descriptions, tags, phones, faxes or emails that one record gathers."""

_SINGLE = ("name", "url", "context", "introduction", "area_served", "website", "profile_url")
_LISTS = ("tags", "phones", "faxes", "emails")


def merge(sightings: Sequence[Record]) -> Record:
    """Pool the lists, and take each single value from the first page that has it.

    A profile page goes before a card, which may cut things short. Of a company's pages, the one
    with the shortest URL goes first: its home page.
    """
    if len(sightings) == 1:
        return sightings[0]
    ordered = sorted(sightings, key=_precedence)
    values: dict[str, Any] = {
        name: next((value for record in ordered if (value := getattr(record, name))), None)
        for name in _SINGLE
    }
    for name in _LISTS:
        pooled = dict.fromkeys(value for record in ordered for value in getattr(record, name))
        values[name] = tuple(pooled)[:MAX_VALUES]
    addresses = [record.address for record in ordered if record.address]
    return Record(
        kind=ordered[0].kind,
        descriptions=_distinct(text for record in ordered for text in record.descriptions),
        address=max(addresses, key=lambda address: bool(address.postcode), default=None),
        operations=max((record.operations for record in ordered), key=len),
        found_by={name: how for record in ordered[::-1] for name, how in record.found_by.items()},
        **values,
    )


def _precedence(record: Record) -> tuple[bool, int]:
    return record.kind == "card", len(record.url or "") if record.kind == "company" else 0


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    """Drop a text that only repeats the start of another, as a teaser does."""
    kept: dict[str, str] = {}
    for text in texts:
        plain = " ".join(words(text))
        if len(kept) < MAX_VALUES and not any(other.startswith(plain) for other in kept):
            kept = {other: kept[other] for other in kept if not plain.startswith(other)}
            kept[plain] = text
    return tuple(kept.values())
