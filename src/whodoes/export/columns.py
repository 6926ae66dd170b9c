"""The table of a report's columns. A field of `FIELDS` gets one with no code here."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from whodoes.catalog import Entry
from whodoes.catalog.field_edits import PERSON
from whodoes.catalog.providers import Provider
from whodoes.errors import UsageError, unknown_name
from whodoes.export.exporter import By
from whodoes.export.sheets import CHECKED, COLUMNS, MAIN, as_cell, cells_of
from whodoes.model import FIELDS, Address, FieldSpec, Record
from whodoes.model.own_columns import HEADINGS
from whodoes.model.position import GEONAMES
from whodoes.tables import name_key
from whodoes.tables.styled import Style, Styled
from whodoes.tables.writing import Cell
from whodoes.text.contact_links import email_link, phone_link, spaced_phone, web_address

MAX_SUMMARY = 200
"""In characters."""
IMPORTED = "imported"
"""Stands for the columns of imported lists, and the fields of a rules file."""


@dataclass(frozen=True)
class Listed:
    """A record or a provider, as a row of a report."""

    item: Entry | Provider
    checked: date | None = None
    """When a page last showed it."""

    @property
    def record(self) -> Record:
        return self.item.record

    @property
    def entries(self) -> Sequence[Entry]:
        return self.item.entries if isinstance(self.item, Provider) else [self.item]

    @property
    def branches(self) -> list[tuple[Address, Sequence[str]]]:
        """Its addresses with their phones, if it has several."""
        found = self.item.branches if isinstance(self.item, Provider) else self.record.offices
        return [(branch.address, branch.phones) for branch in found if found[1:]]

    @cached_property
    def cells(self) -> dict[str, Cell]:
        """Its cells in a plain export."""
        return cells_of(self.item)


@dataclass(frozen=True, slots=True)
class Column:
    key: str
    """Its name in `--columns`. Without `value`, it shows the plain export's cell of this name."""
    heading: str
    width: int = 16
    """In characters."""
    _: KW_ONLY
    value: Callable[[Listed], object] | None = None
    """Gives a text, a list of texts, a number, a date or None."""
    link: Callable[[Listed], str | None] | None = None
    style: Style | None = None
    corrects: str | None = None
    """For a column with a `value`, the column of a plain export that an edit of it changes."""
    optional: bool = False
    """Whether it is left out when it is empty in every row."""

    def cell(self, row: Listed) -> Styled:
        value = self.value(row) if self.value else row.cells.get(self.key)
        content = value if isinstance(value, date) else as_cell(value)
        link = self.link(row) if self.link else None
        return Styled(content, link, self.style if content != "" else None)

    @property
    def is_correctable(self) -> bool:
        return bool(self.corrects) or (self.key in CHECKED[1:] and not self.value)


def summary_source(record: Record) -> str:
    """Return the text that best says what a business does. A person's words come first."""
    if record.found_by.get("introduction") == PERSON:
        return record.introduction or ""
    if record.kind != "company" or record.found_by.get("descriptions") == PERSON:
        return " | ".join(record.descriptions) or record.introduction or ", ".join(record.tags)
    of_home_page = (text for text in record.headlines[1:] if len(text.split()) >= 10)
    return next(of_home_page, None) or record.introduction or record.description or ""


def shortened(text: str) -> str:
    """Cut a long text after a word."""
    text = " ".join(text.split())
    if len(text) <= MAX_SUMMARY:
        return text
    start = text[:MAX_SUMMARY]
    end = start.rfind(" ", MAX_SUMMARY // 2)
    return (start[:end].rstrip(" ,.;:|") if end > 0 else start[:-1]) + "…"


def source_name(entry: Entry) -> str:
    """Return a record's site, or the name of its file without the folder."""
    url = entry.record.url or ""
    return unquote(PurePosixPath(url).name) if url.startswith("file:") else entry.site


def _source_link(row: Listed) -> str | None:
    pages = (url for e in row.entries for url in (e.record.profile_url, e.record.url))
    return next(filter(None, map(web_address, pages)), None)


def _evidence(row: Listed) -> object:
    for main in row.item.matches[:1]:
        if main.matcher == PERSON:
            return "Confirmed in review"
        return shortened(str(main.evidence.get("phrase") or main.evidence.get("reason") or ""))
    return None


def _measured_to(row: Listed) -> str | None:
    if not (row.item.distance and (position := row.item.position)):
        return None
    if position.is_exact:
        return "its own coordinates"
    return f"the centre of {position.place}, from {GEONAMES}" if position.place else "its postcode"


def _first(values: Iterable[str], link: Callable[[str], str | None]) -> str | None:
    return next(map(link, values), None)


def _of_catalog(key: str, width: int, **details: Any) -> Column:
    return Column(key, HEADINGS[key], width, **details)


def _of_field(spec: FieldSpec) -> Column:
    link = {"url": web_address, "email": email_link, "phone": phone_link}.get(spec.kind)
    is_short = spec.kind in ("number", "integer", "flag")
    return Column(
        spec.key,
        spec.label,
        11 if is_short else 60 if spec.kind == "prose" else 28,
        link=link and (lambda row: _first(spec.texts(getattr(row.record, spec.name)), link)),
    )


_OF_FIELDS = {s.key: _of_field(s) for s in FIELDS.values() if s.in_sheets}
_OWN = (
    Column("name", "Name", 30),
    _of_catalog(MAIN, 28),
    Column(
        "summary",
        "About",
        64,
        value=lambda row: shortened(summary_source(row.record)),
        corrects="introduction",
    ),
    Column(
        "phone",
        "Phone",
        19,
        value=lambda row: list(map(spaced_phone, row.record.phones[:1])),
        link=lambda row: _first(row.record.phones, phone_link),
        corrects="phones",
    ),
    Column(
        "email",
        "Email",
        34,
        value=lambda row: list(row.record.emails[:1]),
        link=lambda row: _first(row.record.emails, email_link),
        corrects="emails",
    ),
    replace(_OF_FIELDS["website"], width=34),
    Column("address", "Address", 34),
    Column("locality", "Town"),
    Column("region", "Region", 12),
    Column("postcode", "Postcode", 11),
    Column("country", "Country", 10),
    _of_catalog("distance_km", 14),
    _of_catalog("distance_mi", 16),
    _of_catalog("distance_to", 30, value=_measured_to),
    _of_catalog("position_precision", 11),
    _of_catalog("position_place", 28),
    _of_catalog("position_credit", 34),
    _of_catalog(
        "other_services",
        56,
        value=lambda row: [match.label for match in row.item.matches[1:]],
        corrects="concepts",
    ),
    Column(
        "other_phones",
        "Other phones",
        19,
        value=lambda row: list(map(spaced_phone, row.record.phones[1:])),
        corrects="phones",
    ),
    Column(
        "other_emails",
        "Other emails",
        32,
        value=lambda row: list(row.record.emails[1:]),
        corrects="emails",
    ),
    _of_catalog("main_activity_id", 14),
    _of_catalog("score", 13, style="percent"),
    _of_catalog("evidence", 44, value=_evidence),
    _of_catalog("surely_within", 28),
    _of_catalog("concepts", 44),
    _of_catalog("branch_count", 11, value=lambda row: len(row.branches) or None),
    _of_catalog(
        "source",
        28,
        value=lambda row: list(dict.fromkeys(map(source_name, row.entries))),
        link=_source_link,
    ),
    _of_catalog("checked", 12, value=lambda row: row.checked),
    Column("note", "Note", 30),
    _of_catalog("shortlisted", 13),
    replace(_OF_FIELDS["licences"], width=40),
    _of_catalog("id", 8),
)
REPORT_COLUMNS: Mapping[str, Column] = {column.key: column for column in _OWN} | {
    key: column for key, column in _OF_FIELDS.items() if key not in {own.key for own in _OWN}
}
"""By key. A report is read back by its headings, so a released heading must not change."""

_ALWAYS = ("name", MAIN, "summary", "phone", "email", "website", "address", "locality")
_IF_FILLED = (
    *("distance_km", "distance_mi", "distance_to"),
    *("country", "closed", "site_check", "other_services", "certifications", "register_numbers"),
    *("founded", "rating", "branch_count", "score", "source", "checked", "shortlisted"),
)
_QUALIFIED_BY = {
    "latitude": ("position_precision", "position_credit"),
    "distance_km": ("distance_to",),
    "distance_mi": ("distance_to",),
}
"""A town's centre must not pass for an address, nor go without its credit."""
_KEYS = {
    name_key(name): column.key
    for column in REPORT_COLUMNS.values()
    for name in (column.heading, column.key)
}
_IMPORTED = Column(IMPORTED, "", optional=True)


def choose_columns(names: Sequence[str] | str | None = None, by: By = "provider") -> list[Column]:
    """Return the columns with these keys or headings. A text may list several, with commas.

    "default" and "all" stand for several.
    """
    known = {
        key: column for key, column in REPORT_COLUMNS.items() if column.value or key in COLUMNS[by]
    } | {IMPORTED: _IMPORTED}
    texts = [names] if isinstance(names, str) else names or ["default"]
    chosen: dict[str, Column] = {}
    for name in filter(None, (part.strip() for text in texts for part in text.split(","))):
        if name_key(name) in ("default", "all"):
            rest = known if name_key(name) == "all" else (*_IF_FILLED, "note", IMPORTED)
            for key in (key for key in (*_ALWAYS, *rest) if key in known):
                is_optional = key not in (*_ALWAYS, "note")
                chosen.setdefault(key, replace(known[key], optional=is_optional))
        elif (key := _KEYS.get(name_key(name), name_key(name))) in known:
            chosen[key] = known[key]
        elif key in REPORT_COLUMNS:
            raise UsageError(f"A report by {by} has no column {name!r}. Leave it out.")
        else:
            raise unknown_name("column", name, [*known, "default", "all"])
    if not chosen:
        raise UsageError("No column is named. Give some, such as name,phone,website.")
    for key, notes in _QUALIFIED_BY.items():
        for note in notes if key in chosen else ():
            chosen.setdefault(note, replace(known[note], optional=True))
    return list(chosen.values())


def column_headed(heading: str) -> Column | None:
    """Return the column that a report gives this heading."""
    column = REPORT_COLUMNS.get(_KEYS.get(name_key(heading), ""))
    return column if column and name_key(column.heading) == name_key(heading) else None


def part_cells(item: Entry | Provider) -> dict[str, str]:
    """Return the correctable cells that only a report has, each a part of a plain export's."""
    row = Listed(item)
    return {c.key: str(c.cell(row).value) for c in REPORT_COLUMNS.values() if c.corrects}
