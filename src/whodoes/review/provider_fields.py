"""Correcting a provider, whose fields pool those of its records.

A changed value is corrected in the records that gave it, and a new one goes to the oldest.
"""

from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import Connection

from whodoes.catalog import Entry
from whodoes.catalog.decision_log import add_decision
from whodoes.catalog.providers.provider import Provider
from whodoes.catalog.records import rebuild_records
from whodoes.catalog.serialization import dump
from whodoes.errors import UsageError
from whodoes.model import Address
from whodoes.review.decisions import LISTS, correct, field_named

ADDRESS_PARTS = ("locality", "region", "postcode", "country")


def correct_field(
    connection: Connection, provider: Provider, field: str, values: Sequence[str]
) -> None:
    """Give a field these values in the place of all that it has."""
    field = field_named(field)
    values = list(dict.fromkeys(text for value in values if (text := " ".join(value.split()))))
    if field == "address":
        correct_address(connection, provider, {"address": " ".join(values)})
    elif field in LISTS:
        for entry, kept in _spread(provider, LISTS[field], values):
            correct(connection, entry.id, field, kept)
    else:
        shown = getattr(provider.record, field)
        giving = [e for e in provider.entries if getattr(e.record, field) == shown or not values]
        for entry in giving if shown else giving[:1]:
            correct(connection, entry.id, field, values)


def correct_address(
    connection: Connection, provider: Provider, changes: Mapping[str, str], branch: int = 0
) -> None:
    """Change a branch's "address", or its parts.

    A part that stood in the old text goes if the new one lacks it.
    """
    if not 0 <= branch < max(1, len(provider.branches)):
        raise UsageError(f"{provider.name} has no branch {branch}. They count from 0.")
    old = provider.branches[branch].address if provider.branches else Address("")
    parts = {name: getattr(old, name) or "" for name in ADDRESS_PARTS}
    text = changes.get("address", old.text)
    for name, part in parts.items():
        if name in changes:
            parts[name] = changes[name]
            if part and "address" not in changes:
                text = changes[name].join(text.rsplit(part, 1))
        elif not text or (part in old.text and part not in text):
            parts[name] = ""
    if len(parts["country"]) == 2:
        parts["country"] = parts["country"].upper()
    text = " ".join((text or " ".join(parts.values())).split())
    stored = dump(Address(text, **parts)) if text else None
    ids = provider.branches[branch].record_ids if provider.branches else (provider.entries[0].id,)
    for record_id in ids:
        add_decision(connection, record_id, "correct", "address", stored)
    rebuild_records(connection, ids, None)


def _spread(
    provider: Provider, field: str, values: Sequence[str]
) -> Iterator[tuple[Entry, Sequence[str]]]:
    """Take from each record what is no longer in the list, and give the oldest what is new."""
    held = {value for entry in provider.entries for value in getattr(entry.record, field)}
    for entry in provider.entries:
        own = getattr(entry.record, field)
        is_oldest = entry is provider.entries[0]
        kept = tuple(value for value in values if value in own or (is_oldest and value not in held))
        if kept != own or not values:  # an emptied list stays empty, whatever crawls find
            yield entry, kept
