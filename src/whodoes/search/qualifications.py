"""Filtering by certifications, numbers, year founded, rating, language and custom fields.

These filters ask about a provider. Its certification may be on its own site, and its rating in a
directory, so a record passes if its provider does.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Connection, Select, delete, exists, select, true

from whodoes.catalog.digests import key_of
from whodoes.catalog.field_edits import PERSON
from whodoes.catalog.schema import qualifications, records
from whodoes.catalog.sql import among, insert_rows
from whodoes.errors import Setting, UsageError
from whodoes.model import QUALIFYING
from whodoes.search.words import split_words

if TYPE_CHECKING:
    from whodoes.search.filters import Filters

MAX_CONDITIONS = 20
"""Of each repeatable filter."""
MAX_WORDS = 50
"""How many words of a custom field are indexed."""

IndexRow = tuple[int, int, float | None, float | None]

_BY_A_PERSON = 1e12
_SCHEME = re.compile(r"(.+?) \S*\d")


def index_rows(record_id: int, fields: Mapping[str, Any]) -> list[IndexRow]:
    """Return the index's rows for a record in its stored form."""
    return [(record_id, key_of(term), *numbers) for term, numbers in dict(_terms(fields)).items()]


def index_qualifications(connection: Connection, rows: Mapping[int, Sequence[IndexRow]]) -> None:
    """Replace the rows of these records."""
    connection.execute(delete(qualifications).where(among(qualifications.c.record_id, rows)))
    insert_rows(connection, qualifications, [row for own in rows.values() for row in own])


def _terms(fields: Mapping[str, Any]) -> Iterator[tuple[str, tuple[float | None, float | None]]]:
    for name in (name for name in QUALIFYING if name in fields):
        value = _code(fields[name]) if name == "language" else fields[name]
        is_number = isinstance(value, int | float)
        yield _has(name), (value, _rank(fields, name)) if is_number else (None, None)
    terms = [
        _has(found[1]) for x in fields.get("register_numbers", ()) if (found := _SCHEME.match(x))
    ]
    for name in fields.get("certifications", ()):
        words = split_words(name)[:8]
        spans = ((start, end) for end in range(len(words) + 1) for start in range(end))
        terms += [_certified(words[start:end]) for start, end in spans]
    for name, text in fields.get("custom", {}).items():
        terms += [_has(name), *(f"{_has(name)}={word}" for word in split_words(text)[:MAX_WORDS])]
    yield from ((term, (None, None)) for term in terms)


def _rank(fields: Mapping[str, Any], name: str) -> float:
    """Follow the order in which a provider's records are merged."""
    if fields.get("found_by", {}).get(name) == PERSON:
        return _BY_A_PERSON
    if name == "rating":
        return float(fields.get("review_count", 0))
    return {"company": 2, "profile": 1}.get(fields.get("kind", ""), 0)


@lru_cache(maxsize=1_000)
def _has(name: str) -> str:
    return "".join(split_words(name))


def _certified(words: Sequence[str]) -> str:
    return f"certified {''.join(words)}"


def _code(language: str) -> int:
    return int.from_bytes(language.encode(errors="replace")[:3])


def texts_of(given: str | Sequence[str]) -> Sequence[str]:
    """One text stands for a list of one."""
    return [given] if isinstance(given, str) else given


def check(filters: "Filters") -> None:
    """Raise `UsageError` for a filter that nothing could pass."""
    for name in ("certified", "has", "custom"):
        if len(getattr(filters, name)) > MAX_CONDITIONS:
            raise UsageError("%s takes up to %s values. Give fewer.", Setting(name), MAX_CONDITIONS)
    for text in filters.custom:
        if not all(map(split_words, text.partition("=")[::2])):
            raise UsageError("%s is %r. Write it as FIELD=WORDS.", Setting("custom"), text)
    if filters.min_rating is not None and not 0 <= filters.min_rating <= 5:
        raise UsageError("%s must be from 0 to 5.", Setting("min_rating"))
    if filters.founded_by is not None and not 1000 <= filters.founded_by <= 9999:
        raise UsageError("%s must be a year, such as 2010.", Setting("founded_by"))
    if filters.in_language and not _language(filters.in_language):
        raise UsageError(
            "%s is %r. Give a code such as de.", Setting("in_language"), filters.in_language
        )


def qualified_records(connection: Connection, filters: "Filters") -> list[Select[int]]:
    """Return a query for the ids of the records that pass each of these filters."""
    terms = [term for text in filters.certified for term in _certification_terms(text)]
    terms += [_known(connection, name, "has") for name in filters.has]
    for name, _, text in (each.partition("=") for each in filters.custom):
        field = _known(connection, name, "custom")
        terms += [f"{field}={word}" for word in split_words(text)[:MAX_CONDITIONS]]
    lists = [_of_providers(term, true()) for term in dict.fromkeys(terms)]
    value = qualifications.c.value
    if filters.founded_by is not None:
        lists.append(_of_providers("founded", value <= filters.founded_by, is_single=True))
    if filters.min_rating is not None:
        lists.append(_of_providers("rating", value >= filters.min_rating, is_single=True))
    if filters.in_language:
        code = _code(_language(filters.in_language))
        lists.append(_of_providers("language", value == code, is_single=True))
    return lists


def _certification_terms(text: str) -> list[str]:
    """Read a name as a page's would be, so that "iso9001:2015" finds "ISO 9001"."""
    from whodoes.extract.qualifying.certifications import read_certifications

    return [_certified(split_words(name)) for name in read_certifications(text) or [text]]


def _language(text: str) -> str:
    from whodoes.extract.qualifying.language import read_language

    return read_language(text) or ""


def _known(connection: Connection, name: str, setting: str) -> str:
    """Return the term of a field or of a scheme of numbers. A misspelt one is refused."""
    from whodoes.extract.qualifying.numbers import SCHEME_NAMES

    term = _has(name)
    is_built_in = setting == "has" and term in map(_has, (*QUALIFYING, *SCHEME_NAMES))
    if is_built_in or connection.scalar(
        select(exists().where(qualifications.c.key == key_of(term)))
    ):
        return term
    wanted = "a field that a rules file has added"
    if setting == "has":
        wanted = f"one of {', '.join(QUALIFYING)}, a kind of number such as VAT, or {wanted}"
    raise UsageError("%s names %r, which no record has. Give %s.", Setting(setting), name, wanted)


def _of_providers(
    term: str, wanted: ColumnElement[bool], *, is_single: bool = False
) -> Select[int]:
    """For a field with a single value, only the record that gives the provider's counts."""
    key, holder, member = key_of(term), records.alias(), records.alias()
    holding = select(holder.c.id).join_from(qualifications, holder)
    holding = holding.where(qualifications.c.key == key, wanted)
    if is_single:
        other, its = records.alias(), qualifications.alias()
        holding = holding.where(
            ~exists().where(
                other.c.provider_id == holder.c.provider_id,
                ~other.c.vanished,
                its.c.record_id == other.c.id,
                its.c.key == key,
                its.c.rank > qualifications.c.rank,
            )
        )
    providers = holding.with_only_columns(holder.c.provider_id).where(~holder.c.vanished)
    alone = holding.where(holder.c.provider_id.is_(None) | holder.c.doubtful)
    return select(member.c.id).where(member.c.provider_id.in_(providers) | member.c.id.in_(alone))
