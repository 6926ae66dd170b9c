"""Reading rows with named fields from JSON Lines or a table, and resolving concept names."""

import io
import json
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from whodoes import tables
from whodoes.errors import Command, FileError, Setting
from whodoes.files import decode, read_bytes
from whodoes.ontology import Ontology

MAX_LISTED = 50
NAME_HEADINGS = (
    "name",
    "business name",
    "company name",
    "business",
    "company",
    "supplier",
    "vendor",
)
CONCEPT_HEADINGS = ("concepts", "concept ids", "concept id", "concept", "codes", "code", "label")

Fields = Mapping[str, Sequence[str]]
"""The column headings or JSON keys accepted for each field, in order of preference."""


def is_json(content: bytes, path: Path) -> bool:
    if tables.is_workbook(content):
        return False
    opening = re.match(r'\s*(\{|\[\s*[{"]|$)', decode(content))
    return bool(opening) or "json" in path.suffix.lower()


def read_rows(
    path: Path, fields: Fields, chooser: Setting | None = None, content: bytes | None = None
) -> tuple[list[tuple[str, Mapping[str, Any]]], tables.Table | None]:
    """Return each row's place in the file with its fields, and the table if it is one.

    `chooser` is the setting, if there is one, by which a user names the column.
    """
    content, first = read_bytes(path) if content is None else content, next(iter(fields))
    if is_json(content, path):
        return list(_json_rows(decode(content), path, fields)), None
    table = tables.find_table(tables.parse_sheets(content, path), fields)
    if table is None:
        if chooser:
            raise FileError("%s has no column called %r. Name one with %s.", path, first, chooser)
        raise FileError("%s has no column called %r. Add a header row.", path, first)
    return [
        (table.sheet.place(row), {field: table.cell(row, field) for field in table.columns})
        for row in table.rows
    ], table


def _json_rows(text: str, path: Path, fields: Fields) -> Iterator[tuple[str, Mapping[str, Any]]]:
    keys = {field: [tables.name_key(name) for name in known] for field, known in fields.items()}
    for place, value in _json_values(text, path):
        if not isinstance(value, dict):
            example = f'{{"{next(iter(fields))}": ...}}'
            raise FileError(f"{place}: this is not a JSON object. Write each line as {example}.")
        given = {tables.name_key(key): each for key, each in value.items()}
        found = {field: [given[key] for key in keys[field] if key in given] for field in keys}
        yield place, {field: values[0] for field, values in found.items() if values}


def _json_values(text: str, path: Path) -> Iterator[tuple[str, object]]:
    """Yield the value of each line, or the items if the whole file is one array, with its place."""
    with suppress(ValueError, RecursionError):
        if text.lstrip().startswith("["):
            yield from ((f"{path}, item {n}", item) for n, item in enumerate(json.loads(text), 1))
            return
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            try:
                value = json.loads(line)
            except (ValueError, RecursionError):
                value = None
            yield f"{path}, line {number}", value


def items_of(value: object) -> list[str]:
    """Read a JSON list, or a cell with separators."""
    if isinstance(value, list):  # an export holds whole matches
        items = [item.get("id") if isinstance(item, dict) else item for item in value]
    else:
        text = "" if value is None else str(value)
        items = re.split("[|;\n]" if re.search("[|;\n]", text) else ",", text)
    return [name for item in items if (name := str(item).strip())]


def listing(places: Collection[tuple[str, str]]) -> str:
    """Format the first few invalid values for an error message, each with its line or row."""
    named = [f"{what[:80]!r} ({place.rpartition(', ')[2]})" for what, place in places]
    rest = len(named) - MAX_LISTED
    return ", ".join(named[:MAX_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


class ConceptNames:
    """Finds concepts by id or label, and keeps the unknown names to list them all at once."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        # With a branch chosen, a file may label the rest of the taxonomy too.
        concepts = [*(ontology.background or ()), *ontology]
        self._ids = {_normalised(concept.label): concept.id for concept in concepts}
        self._ids |= {_normalised(concept.id): concept.id for concept in concepts}
        self._ids |= {concept.id: concept.id for concept in concepts}
        self._unknown: dict[str, str] = {}

    def ids(self, value: object, place: str) -> tuple[str, ...]:
        is_one = isinstance(value, str) and self._find(value)  # a label may hold a comma
        found = []
        for name in [str(value)] if is_one else items_of(value):
            if concept_id := self._find(name):
                found.append(concept_id)
            else:
                self._unknown.setdefault(name, place)
        return tuple(dict.fromkeys(found))

    def refuse_unknown(self, path: Path) -> None:
        if self._unknown:
            raise FileError(
                "%s names concepts that %s does not have: %s. See %s for the ids.",
                path,
                self._ontology.name,
                listing(self._unknown.items()),
                Command("ontology show"),
            )

    def _find(self, name: str) -> str | None:
        return self._ids.get(name) or self._ids.get(_normalised(name))


def _normalised(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
