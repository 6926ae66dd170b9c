"""Reading a file that says which concepts the records of a catalog are relevant to."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whodoes import tables
from whodoes.errors import FileError
from whodoes.files import decode, read_bytes
from whodoes.model import Record
from whodoes.ontology import Ontology
from whodoes.text.tokens import words

MAX_LISTED = 50

_FIELDS = {
    "id": ("id", "record", "record id"),
    "name": ("name", "business name", "company name", "business", "company"),
    "phones": ("phones", "phone", "telephone"),
    "concepts": ("concepts", "concept ids", "concept id", "concept", "codes", "code", "label"),
    "ontology": ("ontology",),
}


@dataclass(frozen=True, slots=True)
class Claim:
    """One row of the truth."""

    place: str
    record_id: str
    name: str
    phones: frozenset[str]
    concepts: tuple[str, ...]


def read_claims(path: Path, ontology: Ontology) -> list[Claim]:
    """Read JSON Lines or a table. Concepts are given by id or label; all must be known."""
    everything = [*(ontology.background or ()), *ontology]
    ids = {c.label.casefold(): c.id for c in everything}
    ids |= {c.id.casefold(): c.id for c in everything} | {c.id: c.id for c in everything}
    claims: list[Claim] = []
    unknown: dict[str, str] = {}
    rows = list(_rows(path))
    for place, row in rows:
        if "concepts" not in row:
            raise FileError(f'{place}: there is no "concepts". List the ids that the record fits.')
    # One file may hold the truth for several ontologies. The others' rows are other trades.
    mixed = any(row.get("ontology") == ontology.name for _, row in rows)
    for place, row in rows:
        theirs = mixed and row.get("ontology") not in (None, "", ontology.name)
        names = [] if theirs else _listed(row["concepts"], whole=ids)
        found = {name: ids.get(name) or ids.get(name.casefold()) for name in names}
        unknown |= {name: place for name in names if not found[name] and name not in unknown}
        claims.append(
            Claim(
                place,
                record_id=str(row.get("id") or "").strip().removesuffix(".0"),
                name=str(row.get("name") or "").strip(),
                phones=_phone_keys(_listed(row.get("phones"))),
                concepts=tuple(c for c in found.values() if c and c in ontology),
            )
        )
    if unknown:
        raise FileError(
            f"{path} names concepts that {ontology.name} does not have: "
            f"{_list([f'{name!r} ({_line(place)})' for name, place in unknown.items()])}. "
            "`whodoes ontology show` lists the ids."
        )
    return claims


def read_truth(
    path: Path, ontology: Ontology, records: Mapping[int, Record], skip_missing: bool = False
) -> dict[int, tuple[str, ...]]:
    """Return the concepts of each record that the file names, by its id or else its name.

    A name stands for all records of that name, less those whose phones are all different.
    """
    by_id = {str(record_id): [record_id] for record_id in records}
    by_name: dict[str, list[int]] = {}
    for record_id, record in records.items():
        by_name.setdefault(_name_key(record.name), []).append(record_id)

    truth: dict[int, tuple[str, ...]] = {}
    missing = []
    for claim in read_claims(path, ontology):
        if not (claim.record_id or claim.name):
            raise FileError(f'{claim.place}: it names no record. Give its "id" or its "name".')
        named = (
            by_id.get(claim.record_id) if claim.record_id else by_name.get(_name_key(claim.name))
        )
        meant = [record_id for record_id in named or () if _fits(claim, records[record_id])]
        if not meant:
            what = " ".join(filter(None, (claim.record_id, claim.name)))
            missing.append(f"{what!r} ({_line(claim.place)})")
        for record_id in meant:
            truth[record_id] = tuple(dict.fromkeys((*truth.get(record_id, ()), *claim.concepts)))
    if missing and not (skip_missing and truth):
        raise FileError(
            f"{path} names records that are not in the catalog: {_list(missing)}. "
            "Correct them or, if the crawl reached only the others, add --skip-missing."
        )
    if not truth:
        raise FileError(f"{path} names no record. Give a row for each, with its concepts.")
    return truth


def _fits(claim: Claim, record: Record) -> bool:
    """An id must not belong to another name, as it would in the truth of another catalog."""
    if claim.record_id:
        return not claim.name or _name_key(claim.name) == _name_key(record.name)
    phones = _phone_keys(record.phones)
    return not claim.phones or not phones or not phones.isdisjoint(claim.phones)


def _name_key(name: str) -> str:
    return "".join(words(unicodedata.normalize("NFKC", name)))


def _phone_keys(phones: Sequence[str]) -> frozenset[str]:
    """The end of a number is the same with or without its country's code."""
    return frozenset(filter(None, (re.sub(r"\D", "", phone)[-7:] for phone in phones)))


def _listed(value: Any, whole: Mapping[str, str] | None = None) -> list[str]:
    """Read a JSON list, or a cell with separators. A text found in `whole` is not split."""
    if isinstance(value, list):  # an export holds whole matches
        items = [item.get("id") if isinstance(item, dict) else item for item in value]
    else:
        text = "" if value is None else str(value).strip()
        separator = "[|;\n]" if re.search("[|;\n]", text) else ","
        items = [text] if text.casefold() in (whole or ()) else list(re.split(separator, text))
    return [name for item in items if (name := str(item).strip())]


def _rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    content = read_bytes(path)
    if not tables.is_workbook(content):
        text = decode(content, path) if content else ""
        if text.lstrip()[:1] in "{[" or "json" in path.suffix.lower():
            yield from _json_rows(text, path)
            return
    table = tables.find_table(tables.read_sheets(path), _FIELDS)
    if table is None:
        raise FileError(f"{path} has no column called 'concepts'. Add a header row.")
    for row in table.rows:
        yield table.sheet.place(row), {field: table.cell(row, field) for field in table.columns}


def _json_rows(text: str, path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    fields = {tables.name_key(name): field for field, names in _FIELDS.items() for name in names}
    for number, line in enumerate(re.split("\r\n?|\n", text), start=1):
        if line.strip():
            place = f"{path}, line {number}"
            try:
                keyed = {tables.name_key(key): value for key, value in json.loads(line).items()}
            except (ValueError, AttributeError, RecursionError) as error:
                raise FileError(
                    f"{place}: this is not a JSON object. "
                    'Write each line as {"name": "...", "concepts": ["..."]}.'
                ) from error
            # Backwards, so that a field's first name wins.
            yield (
                place,
                {field: keyed[key] for key, field in reversed(fields.items()) if key in keyed},
            )


def _line(place: str) -> str:
    return place.rpartition(", ")[2]


def _list(items: Sequence[str]) -> str:
    rest = len(items) - MAX_LISTED
    return ", ".join(items[:MAX_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")
