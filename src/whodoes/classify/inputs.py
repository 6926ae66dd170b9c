"""Reading texts to classify, and labelled examples, from JSON Lines or a table."""

import io
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whodoes import tables
from whodoes.classify.input_rows import (
    CONCEPT_HEADINGS,
    NAME_HEADINGS,
    ConceptNames,
    is_json,
    read_rows,
)
from whodoes.classify.matcher import Example
from whodoes.errors import FileError, Setting, UsageError
from whodoes.files import read_bytes
from whodoes.model import Address, Record
from whodoes.ontology import Ontology

if TYPE_CHECKING:
    from whodoes.extract.columns import BusinessTable, Choices

_TEXT_KEYS = {
    "text": (
        *("text", "description", "descriptions", "services", "service", "activities", "activity"),
        *("business description", "service description", "services provided", "summary", "about"),
    ),
    "name": NAME_HEADINGS,
    "tags": ("tags", "keywords"),
    "context": ("context",),
}
_EXPORT_KEYS = {key: (key,) for key in ("headlines", "sections", "introduction", "address")}
"""What else a matcher reads of a line that `export` wrote."""
_LABEL_FIELDS = {"concepts": CONCEPT_HEADINGS, "rejected": ("rejected",)}
_ANSWERS = {*map(tables.name_key, CONCEPT_HEADINGS), "otherconcepts", "evidence", "nearest"}
"""The columns in which `classify` or a person has written an answer."""
_WORDING = frozenset({"description", "tags", "code"})

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Texts:
    """The records of a file, in its order."""

    records: list[Record]
    table: tables.Table | None
    """The source table, or None for JSON Lines."""


def read_texts(path: Path, text_columns: Sequence[str] = (), fields: Sequence[str] = ()) -> Texts:
    """Read records. A table's columns are read as in an import, and `fields` overrules that.

    `text_columns` names the columns or keys that hold the text. Nothing else is read then.
    """
    content = read_bytes(path)  # only once, since it may be a pipe
    if fields and (text_columns or is_json(content, path)):
        raise UsageError(
            "%s is for a table that is read without %s.", Setting("fields"), Setting("text_column")
        )
    if text_columns:
        named = {name: (name,) for name in text_columns}
        rows, table = read_rows(path, named, Setting("text_column"), content)
        texts = [[_strings(row, name, place, True) for name in text_columns] for place, row in rows]
        return Texts([Record("", descriptions=sum(cells, ())) for cells in texts], table)
    if is_json(content, path):
        rows, _ = read_rows(path, _TEXT_KEYS | _EXPORT_KEYS, content=content)
        return Texts([_record(row, place) for place, row in rows], None)
    return _read_table(content, path, fields)


def _read_table(content: bytes, path: Path, fields: Sequence[str]) -> Texts:
    from whodoes.extract.columns import parse_choices

    found = _best_table(content, path, parse_choices(fields))
    if found.plan.fields.isdisjoint(_WORDING):
        log.warning("%s has no column of descriptions. Name one with %s.", path, Setting("fields"))
    reader, rows = found.reader(), list(found.rows())
    records = [reader.text_record(found.cells(row), row.number) for row in rows]
    reader.warn()
    width = max(len(found.plan.columns), *(len(row.cells) for row in rows), 0)
    header = found.header or tables.Row(0, tuple(each.heading for each in found.plan.columns))
    header, *rows = (tables.Row(n, (*x, *[""] * width)[:width]) for n, x in (header, *rows))
    return Texts(records, tables.Table(found.sheet, header, rows, {}))


def _best_table(content: bytes, path: Path, choices: "Choices") -> "BusinessTable":
    """Return the table with the most fields, among those with a name or a text."""
    from whodoes.extract.columns import find_tables

    every = [
        replace(table, sample=list(table.rows()))
        for table in find_tables(io.BytesIO(content), path, choices=choices)
    ]
    usable = [table for table in every if table.plan.fields & {"name", *_WORDING}]
    if not usable:
        raise FileError(
            "%s has no column of names or descriptions. Name one with %s, as description=COLUMN.",
            *(path, Setting("fields")),
        )
    best = max(usable, key=lambda table: (len(table.plan.fields), len(table.sample)))
    for table in usable:
        if table is not best and table.sample:
            place = table.sheet.place(table.header or table.sample[0])
            log.warning("%s starts another table, which is left out. Give it its own file.", place)
    return best


def read_examples(path: Path, ontology: Ontology, *, complete: bool = False) -> list[Example]:
    """Read texts with the concepts that a person gave them, by id or label.

    A table's row with no concept is not yet labelled, unless the labels are `complete`.
    """
    rows, table = read_rows(path, _TEXT_KEYS | _EXPORT_KEYS | _LABEL_FIELDS)
    in_table = _records_beside_labels(table) if table else None
    names = ConceptNames(ontology)
    examples = []
    for at, (place, row) in enumerate(rows):
        if row.keys().isdisjoint(_LABEL_FIELDS):
            raise FileError(f'{place}: there is no "concepts". Give the ids that the text fits.')
        accepted, rejected = (names.ids(row.get(field), place) for field in _LABEL_FIELDS)
        if accepted or rejected or complete or not table:
            record = in_table[at] if in_table else _record(row, place)
            examples.append(Example(record, accepted, rejected=rejected))
    names.refuse_unknown(path)
    if unlabelled := len(rows) - len(examples):
        log.warning("%s: rows with no concept are left out: %s.", path, f"{unlabelled:,}")
    return examples


def _records_beside_labels(table: tables.Table) -> list[Record] | None:
    """Read a table as `read_texts` would, but without the columns that give away its labels."""
    from whodoes.extract.columns import SAMPLE_ROWS, plan_columns

    headings = [
        ""
        if tables.name_key(heading) in _ANSWERS or at in map(table.columns.get, _LABEL_FIELDS)
        else heading
        for at, heading in enumerate(table.header.cells)
    ]
    kept = [at for at, heading in enumerate(headings) if heading]
    rows = [[row.cells[at] for at in kept] for row in table.rows]
    plan = plan_columns([headings[at] for at in kept], rows[:SAMPLE_ROWS])
    if plan.fields.isdisjoint({"name", *_WORDING}):
        return None
    return [replace(plan.read(row), extra={}) for row in rows]


def _record(row: Mapping[str, Any], place: str) -> Record:
    record = Record(
        name=" ".join(_strings(row, "name", place)),
        descriptions=_strings(row, "text", place, required="name" not in row),
        tags=_strings(row, "tags", place),
        context=" ".join(_strings(row, "context", place)) or None,
    )
    if not all(isinstance(row.get(key), list) for key in ("headlines", "sections")):
        return record
    # An export joins the descriptions and the tags into one text.
    text = " | ".join(record.descriptions).removesuffix(", ".join(record.tags))
    address = " ".join(_strings(row, "address", place))
    return replace(
        record,
        descriptions=tuple(filter(None, text.split(" | "))),
        introduction=" ".join(_strings(row, "introduction", place)) or None,
        address=Address(address) if address else None,
        headlines=_strings(row, "headlines", place),
        sections=_strings(row, "sections", place),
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
