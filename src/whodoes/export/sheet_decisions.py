"""Turning the edits in a spreadsheet into decisions.

A record's row is treated as a provider with one record.
"""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from whodoes.catalog.entries import read_entries
from whodoes.catalog.properties import stored_ontology
from whodoes.catalog.providers import Provider, read_providers
from whodoes.catalog.providers.edits import set_note, set_shortlisted
from whodoes.catalog.providers.provider import assemble
from whodoes.errors import FileError, UsageError
from whodoes.export.sheet_edits import Edit, was_mangled
from whodoes.export.sheets import cells_of, digest
from whodoes.model import ADDRESS_PARTS, FIELDS, FieldSpec, Record
from whodoes.ontology import Ontology
from whodoes.review.corrections import (
    CORRECTABLE,
    correct_address,
    correct_field,
    read_phones,
    read_yes_or_no,
)
from whodoes.review.decisions import decide, find_leaf
from whodoes.tables.writing import unguarded

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Correction:
    """One edited cell that was stored."""

    id: int
    """Of the row's record or provider."""
    name: str
    """As it was before."""
    column: str
    old: str
    new: str


def apply_edits(connection: Connection, edits: Sequence[Edit]) -> list[Correction]:
    """Store what differs from the catalog. Raise `FileError` at a cell that cannot be read."""
    ontology = stored_ontology(connection) or Ontology("", ())
    done = []
    for edit in edits:
        if not (provider := _read(connection, edit)):
            log.warning("%s: %s %s has been forgotten since.", edit.place, edit.by, edit.id)
            continue
        before = _cells(provider)
        try:
            cells = {
                name: cell
                for name, cell in edit.cells.items()
                if digest(cell) != digest(before[name])
                and not was_mangled(name, cell, before[name], lossy=edit.lossy)
            }
            _apply(connection, ontology, provider, replace(edit, cells=cells))
        except UsageError as error:
            raise FileError("%s: %s Nothing was changed.", edit.place, error) from error
        after = _cells(_read(connection, edit) or provider)
        done += [
            Correction(provider.id, provider.name, name, before[name], after[name])
            for name in cells
            if before[name] != after[name]
        ]
    return done


def _read(connection: Connection, edit: Edit) -> Provider | None:
    found = read_providers(connection, [edit.id])
    if not found or edit.by == "provider":
        return found[0] if found else None
    entries = read_entries(connection, [edit.id])
    return assemble(edit.id, entries, found[0].note, found[0].shortlisted) if entries else None


def _cells(provider: Provider) -> dict[str, str]:
    return {name: str(cell) for name, cell in cells_of(provider).items()}


def _apply(connection: Connection, ontology: Ontology, provider: Provider, edit: Edit) -> None:
    for name, cell in edit.cells.items():
        if name == "note":
            set_note(connection, provider.id, cell)
        elif name == "shortlisted":
            set_shortlisted(connection, provider.id, read_yes_or_no(name, cell))
        elif name == "concepts":
            _reassign(connection, ontology, provider, cell, edit.concept_ids)
        elif name not in ("address", *ADDRESS_PARTS):
            for field, values in _field_values(provider.record, CORRECTABLE[name], cell).items():
                correct_field(connection, provider, field, values)
    if not edit.cells.keys().isdisjoint(("address", *ADDRESS_PARTS)):
        correct_address(connection, provider, edit.cells)


def _field_values(record: Record, field: FieldSpec, cell: str) -> dict[FieldSpec, Sequence[str]]:
    """Return the new values of each field that the cell holds."""
    if field.kind in ("phone", "fax"):
        return {field: read_phones(cell, record)}
    if field.kind == "email":
        return {field: re.findall(r"[^\s|;,]+", cell)}
    if field.name == "descriptions":  # the cell's last part is the tags
        texts, tags = _split_list(cell), ", ".join(record.tags)
        own = [text for text in texts if text != tags]
        return {field: own} if tags in texts else {field: own, FIELDS["tags"]: []}
    return {field: _split_list(cell) if field.many else [cell]}


def _split_list(cell: str) -> list[str]:
    return [unguarded(part.strip()) for part in cell.split("|") if part.strip()]


def _reassign(
    connection: Connection, ontology: Ontology, provider: Provider, cell: str, exported: str | None
) -> None:
    """Accept what the cell lists. A concept that came after the export is not rejected."""
    current = {match.label.casefold(): match.concept_id for match in provider.matches}
    wanted = [current.get(n.casefold()) or find_leaf(ontology, n).id for n in _split_list(cell)]
    seen = _split_list(exported) if exported is not None else list(current.values())
    rejected = [concept for concept in seen if concept in ontology and concept not in wanted]
    new = [concept for concept in wanted if concept not in current.values()]
    for entry in provider.entries:
        kept = [match.concept_id for match in entry.matches if match.concept_id in wanted]
        decide(connection, entry, kept + new * (entry is provider.entries[0]), rejected)
