"""Reading texts to classify, and labelled examples, from JSON Lines or a table."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whodoes import tables
from whodoes.classify.input_rows import CONCEPT_HEADINGS, NAME_HEADINGS, ConceptNames, read_rows
from whodoes.classify.matcher import Example
from whodoes.errors import FileError, Setting
from whodoes.model import Record
from whodoes.ontology import Ontology

_TEXT_FIELDS = {
    "text": (
        *("text", "description", "descriptions", "services", "service", "activities", "activity"),
        *("business description", "service description", "services provided", "summary", "about"),
    ),
    "name": NAME_HEADINGS,
    "tags": ("tags", "keywords"),
    "context": ("context",),
}
_LABEL_FIELDS = {"concepts": CONCEPT_HEADINGS, "rejected": ("rejected",)}

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Texts:
    """The records of a file, in its order."""

    records: list[Record]
    table: tables.Table | None
    """The source table, or None for JSON Lines."""


def read_texts(path: Path, text_columns: Sequence[str] = ()) -> Texts:
    """Read records. `text_columns` names the columns or keys that hold the text."""
    fields = {name: (name,) for name in text_columns} or _TEXT_FIELDS
    rows, table = read_rows(path, fields, Setting("text_column"))
    if table and not text_columns and "text" not in table.columns and table.sheet.width > 1:
        log.warning(
            "%s has no column of descriptions. Name one with %s.", path, Setting("text_column")
        )
    if not text_columns:
        return Texts([_record(row, place) for place, row in rows], table)
    texts = [[_strings(row, name, place, True) for name in text_columns] for place, row in rows]
    return Texts([Record("", descriptions=sum(cells, ())) for cells in texts], table)


def read_examples(path: Path, ontology: Ontology, *, complete: bool = False) -> list[Example]:
    """Read texts with the concepts that a person gave them, by id or label.

    A table's row with no concept is not yet labelled, unless the labels are `complete`.
    """
    rows, table = read_rows(path, _TEXT_FIELDS | _LABEL_FIELDS)
    names = ConceptNames(ontology)
    examples = []
    for place, row in rows:
        if row.keys().isdisjoint(_LABEL_FIELDS):
            raise FileError(f'{place}: there is no "concepts". Give the ids that the text fits.')
        accepted, rejected = (names.ids(row.get(field), place) for field in _LABEL_FIELDS)
        if accepted or rejected or complete or not table:
            examples.append(Example(_record(row, place), accepted, rejected=rejected))
    names.refuse_unknown(path)
    if unlabelled := len(rows) - len(examples):
        log.warning("%s: rows with no concept are left out: %s.", path, f"{unlabelled:,}")
    return examples


def _record(row: Mapping[str, Any], place: str) -> Record:
    return Record(
        name=" ".join(_strings(row, "name", place)),
        descriptions=_strings(row, "text", place, required="name" not in row),
        tags=_strings(row, "tags", place),
        context=" ".join(_strings(row, "context", place)) or None,
    )


def _strings(
    row: Mapping[str, Any], field: str, place: str, required: bool = False
) -> tuple[str, ...]:
    if required and field not in row:
        raise FileError(f'{place}: there is no "{field}". Add it, or check its spelling.')
    value = row.get(field)
    items = value if isinstance(value, list) else [] if value is None else [value]
    if not all(isinstance(item, str) for item in items):
        raise FileError(f'{place}: "{field}" is not text. Put it in quotation marks.')
    return tuple(items)
