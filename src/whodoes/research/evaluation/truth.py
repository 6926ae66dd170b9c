"""Reading a ground-truth file: the true concepts of a catalog's records."""

import logging
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from whodoes.classify import input_rows
from whodoes.errors import FileError, Setting
from whodoes.model import Record
from whodoes.ontology import Ontology
from whodoes.text.tokens import words

log = logging.getLogger(__name__)

_FIELDS = {
    "concepts": input_rows.CONCEPT_HEADINGS,
    "id": ("id", "record", "record id"),
    "name": input_rows.NAME_HEADINGS,
    "phones": ("phones", "phone", "telephone"),
    "ontology": ("ontology",),
}


@dataclass(frozen=True, slots=True)
class TruthRow:
    """One row of the file."""

    place: str
    record_id: str
    name: str
    phones: frozenset[str]
    concepts: tuple[str, ...]


def _read_rows(path: Path, ontology: Ontology) -> list[TruthRow]:
    found, _ = input_rows.read_rows(path, _FIELDS)
    # One file may hold the truth for several ontologies. The others' rows are other trades.
    owners = [str(row.get("ontology") or "").strip().casefold() for _, row in found]
    ours = ontology.name.casefold()
    others = set(owners) - {ours, ""} if ours in owners else set()
    names, parsed = input_rows.ConceptNames(ontology), []
    for (place, row), owner in zip(found, owners, strict=True):
        if "concepts" not in row:
            raise FileError(f'{place}: there is no "concepts". List the ids that the record fits.')
        concepts = () if owner in others else names.ids(row["concepts"], place)
        parsed.append(
            TruthRow(
                place,
                record_id=str(row.get("id") or "").strip().lstrip("#").removesuffix(".0"),
                name=str(row.get("name") or "").strip(),
                phones=_phone_keys(input_rows.items_of(row.get("phones"))),
                concepts=tuple(concept for concept in concepts if concept in ontology),
            )
        )
    names.refuse_unknown(path)
    return parsed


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
    for row in _read_rows(path, ontology):
        if not (row.record_id or row.name):
            raise FileError(f'{row.place}: it names no record. Give its "id" or its "name".')
        named = by_id.get(row.record_id) if row.record_id else by_name.get(_name_key(row.name))
        meant = [record_id for record_id in named or () if _fits(row, records[record_id])]
        if not meant:
            what = " ".join(filter(None, (row.record_id, row.name)))
            missing.append((what, row.place))
        for record_id in meant:
            truth[record_id] = tuple(dict.fromkeys((*truth.get(record_id, ()), *row.concepts)))
    if missing and not (skip_missing and truth):
        raise FileError(
            "%s names records that are not in the catalog: %s. "
            "Correct them or, if the crawl reached only the others, use %s.",
            path,
            input_rows.listing(missing),
            Setting("skip_missing"),
        )
    if missing:
        log.warning(
            "%s names records that are not in the catalog, so they are left out: %s.",
            path,
            input_rows.listing(missing),
        )
    if not truth:
        raise FileError(f"{path} names no record. Give a row for each, with its concepts.")
    return truth


def _fits(row: TruthRow, record: Record) -> bool:
    """An id must not belong to another name, as it would in the truth of another catalog."""
    if row.record_id:
        return not row.name or _name_key(row.name) == _name_key(record.name)
    phones = _phone_keys(record.phones)
    return not row.phones or not phones or not phones.isdisjoint(row.phones)


def _name_key(name: str) -> str:
    return "".join(words(unicodedata.normalize("NFKC", name)))


def _phone_keys(phones: Sequence[str]) -> frozenset[str]:
    """The end of a number is the same with or without its country's code."""
    return frozenset(filter(None, (re.sub(r"\D", "", phone)[-7:] for phone in phones)))
