"""Reading texts to classify, and labelled examples, from JSON Lines or a table."""

import io
import json
import logging
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whodoes import tables
from whodoes.classify.matcher import Example
from whodoes.errors import FileError
from whodoes.files import decode, read_bytes
from whodoes.model import Record
from whodoes.ontology import Ontology

_TEXT_FIELDS = {
    "text": (
        *("text", "description", "descriptions", "services", "service", "activities", "activity"),
        *("business description", "service description", "services provided", "summary", "about"),
    ),
    "name": ("name", "business name", "company name", "business", "company", "supplier", "vendor"),
    "tags": ("tags", "keywords"),
    "context": ("context",),
}
_LABEL_FIELDS = {
    "concepts": ("concepts", "concept ids", "concept id", "concept", "codes", "code", "label"),
    "rejected": ("rejected",),
}
_JSON_ADVICE = 'Write each line as {"text": "..."}.'

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Texts:
    """The records of a file, in its order."""

    records: list[Record]
    table: tables.Table | None
    """The rows that they came from, unless the file was JSON Lines."""


def read_texts(path: Path, text_columns: Sequence[str] = ()) -> Texts:
    """Read records. `text_columns` names the columns or keys that hold the text."""
    fields = {name: (name,) for name in text_columns} or _TEXT_FIELDS
    rows, table = _rows(path, fields)
    if table and not text_columns and "text" not in table.columns and table.sheet.width > 1:
        log.warning("%s has no column of descriptions. Name one with --text-column.", path)
    if not text_columns:
        return Texts([_record(row, place) for place, row in rows], table)
    texts = [[_strings(row, name, place, True) for name in text_columns] for place, row in rows]
    return Texts([Record("", descriptions=sum(cells, ())) for cells in texts], table)


def read_examples(path: Path, ontology: Ontology) -> list[Example]:
    """Read texts with the concepts that a person gave them, by id or label."""
    rows, table = _rows(path, _TEXT_FIELDS | _LABEL_FIELDS)
    # With --root, the file may label the rest of the taxonomy too.
    concepts = [*(ontology.background or ()), *ontology]
    ids = {_plain(concept.label): concept.id for concept in concepts}
    ids |= {_plain(concept.id): concept.id for concept in concepts}
    ids |= {concept.id: concept.id for concept in concepts}

    def resolve(row: Mapping[str, Any], field: str, place: str) -> tuple[str, ...]:
        names = _strings(row, field, place)
        if table and names and _plain(names[0]) not in ids:  # a label may hold a comma
            names = tuple(re.split("[|;\n]" if re.search("[|;\n]", names[0]) else ",", names[0]))
        found = []
        for name in filter(str.strip, names):
            if not (concept_id := ids.get(name) or ids.get(_plain(name))):
                raise FileError(
                    f"{place}: {ontology.name} has no concept {name.strip()[:80]!r}. "
                    "`whodoes ontology show` lists the ids."
                )
            found.append(concept_id)
        return tuple(dict.fromkeys(found))

    examples = []
    for place, row in rows:
        if row.keys().isdisjoint(_LABEL_FIELDS):
            raise FileError(f'{place}: there is no "concepts". Give the ids that the text fits.')
        accepted, rejected = resolve(row, "concepts", place), resolve(row, "rejected", place)
        if accepted or rejected or not table:  # an empty cell is a row not yet labelled
            examples.append(Example(_record(row, place), accepted, rejected=rejected))
    return examples


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _rows(
    path: Path, fields: Mapping[str, Sequence[str]]
) -> tuple[list[tuple[str, Mapping[str, Any]]], tables.Table | None]:
    """Return each row's place in the file with its fields, and the table if it is one."""
    content = read_bytes(path)
    if tables.is_workbook(content):
        sheets = tables.parse_workbook(content, path)
    else:
        text = decode(content, path) if content else ""
        is_json = re.match(r'\s*(\{|\[\s*[{"]|$)', text) or "json" in path.suffix.lower()
        if is_json:
            return list(_json_rows(text, path, fields)), None
        sheets = [tables.parse_delimited(text, path)]
    table = tables.find_table(sheets, fields)
    if table is None:
        wanted = " or ".join(repr(name) for name in list(fields)[:2])
        raise FileError(f"{path} has no column called {wanted}. Name one with --text-column.")
    return [
        (table.sheet.place(row), {field: table.cell(row, field) for field in table.columns})
        for row in table.rows
    ], table


def _json_rows(
    text: str, path: Path, fields: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, Mapping[str, Any]]]:
    names = {field: [tables.name_key(name) for name in known] for field, known in fields.items()}
    for place, value in _json_values(text, path):
        if not isinstance(value, dict):
            raise FileError(f"{place}: this is not a JSON object. {_JSON_ADVICE}")
        given = {tables.name_key(key): each for key, each in value.items()}
        yield (
            place,
            {
                field: given[key]
                for field, known in names.items()
                if (key := next((name for name in known if name in given), None))
            },
        )


def _json_values(text: str, path: Path) -> Iterator[tuple[str, object]]:
    """Yield the value of each line, or the items if the whole file is one array, with its place."""
    with suppress(ValueError, RecursionError):
        if text.lstrip().startswith("["):
            yield from ((f"{path}, item {n}", item) for n, item in enumerate(json.loads(text), 1))
            return
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            place = f"{path}, line {number}"
            try:
                yield place, json.loads(line)
            except (ValueError, RecursionError) as error:
                raise FileError(f"{place}: this is not JSON. {_JSON_ADVICE}") from error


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
    if field in _LABEL_FIELDS:  # codes may be bare numbers, and an export holds whole matches
        items = [item.get("id") if isinstance(item, dict) else item for item in items]
        items = [str(item) if type(item) is int else item for item in items]
    if not all(isinstance(item, str) for item in items):
        raise FileError(f'{place}: "{field}" is not text. Put it in quotation marks.')
    return tuple(items)
