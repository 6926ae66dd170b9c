"""Reading a list row by row, with a report of how it was read and what was left out."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from itertools import chain, islice
from typing import TypeVar

from whodoes.errors import FileError, Setting
from whodoes.extract.columns.cells import ROUNDED, TOTAL
from whodoes.extract.columns.choices import Choices, choices_in
from whodoes.extract.columns.plan import CONTACT_FIELDS, OTHER, Cells, ColumnPlan
from whodoes.extract.columns.planning import SAMPLE_ROWS, plan_items
from whodoes.extract.lexicon import PAGE
from whodoes.extract.reader import RawDocument
from whodoes.extract.values.names import is_a_kind
from whodoes.model import Record

log = logging.getLogger(__name__)

MAX_COLUMNS = 1_000
Item = TypeVar("Item", bound=Mapping[str, str])

_SUBTOTAL = re.compile(r".+ (?:sub-?)?total|total (?:for|of) .+", re.IGNORECASE)
_REMARK = re.compile(
    r"[*†#©].*|.*:|(?:source|notes?|quelle|stand|fuente|updated|last updated) ?:.*|page \d+.*"
    r"|(?:report )?(?:generated|printed|exported|last updated|as of)\b.*\d.*"
    r"|end of (?:report|list)\W*|\(\d+ rows?\b.*\)|.*\d{4},? \d\d?:\d\d.*"
    r"|copyright\W+(?:c\W+)?\d{4}.*|confidential(?: information)?(?:\W+do not distribute)?",
    re.IGNORECASE | re.DOTALL,
)
_SALESFORCE_FOOTER = re.compile(r"Copyright \(c\) [\d-]+ salesforce\.com.*")
"""The report's title stands above this line, and the name of the user's own firm below it."""
_NAMELESS, _SECTION = "has no usable name", "is a heading of the rows below it"
_CHECKED = {"phone": "phone number", "fax": "fax number", "email": "email", "website": "website"}
_CHECKED |= dict.fromkeys(("latitude", "point", "lon_lat"), "usable position")

_watched: ContextVar[list[ColumnPlan] | None] = ContextVar("plans", default=None)


@contextmanager
def collecting_plans() -> Iterator[list[ColumnPlan]]:
    """Collect the plans that any reader makes within the block, for a preview."""
    plans: list[ColumnPlan] = []
    token = _watched.set(plans)
    try:
        yield plans
    finally:
        _watched.reset(token)


def _collect(plan: ColumnPlan | None) -> None:
    if plan and (plans := _watched.get()) is not None:
        plans.append(plan)


class RowReader:
    """Reads the rows of one table, and warns once of each kind of fault."""

    def __init__(self, plan: ColumnPlan, source: str, unit: str = "row") -> None:
        """`source` and `unit` word a place in messages, as in "a.csv, line 4"."""
        self.plan = plan
        self._source, self._unit = source, unit
        self._counts: Counter[str] = Counter()
        self._first: dict[str, int] = {}
        self._section: str | None = None

    def announce(self, note: str = "") -> None:
        """Say how each column is read."""
        _collect(self.plan)
        log.info(
            "%s: reading the columns like this%s. Change it with %s.",
            self._source,
            note,
            Setting("fields"),
        )
        for line in self.plan.describe():
            log.info("  %s", line)

    def record(self, cells: Cells, number: int) -> Record | None:
        """Return a row's record, or None if it is no business."""
        record = self.plan.read(cells)
        if fault := self._no_business(record, cells):
            self.note(f"{fault}, and is left out", number)
            self._section = record.name if fault == _SECTION else self._section
            return None
        if "group" in self.plan.fields:
            self._section = record.context or self._section
        found = {"website": record.website, "usable position": record.latitude}
        for field, noun in _CHECKED.items() if record.extra else ():
            for at in self.plan.positions.get(field, ()):
                heading = self.plan.columns[at].heading
                if ROUNDED.fullmatch(cell := record.extra.get(heading, "")):
                    self.note(
                        "has a phone that a spreadsheet rounded; format the column as text", number
                    )
                elif cell and found.get(noun) is None:
                    self.note(
                        f"has no {noun} in its cell under {heading!r}, which is kept as text",
                        number,
                    )
        return replace(record, context=record.context or self._section) if self._section else record

    def text_record(self, cells: Cells, number: int) -> Record:
        """Return a row's record for classifying, which needs no name. A total's is empty."""
        record = self.plan.read(cells)
        if (fault := self._no_business(record, cells)) in (None, _NAMELESS):
            return record
        self.note(f"{fault}, and is not classified", number)
        return Record("")

    def may_be_business(self, record: Record, cells: Cells) -> bool:
        """Whether a row is no total, remark or heading. It need not have a name."""
        return self._no_business(record, cells) in (None, _NAMELESS)

    def note(self, fault: str, number: int) -> None:
        self._counts[fault] += 1
        self._first.setdefault(fault, number)

    def warn(self) -> None:
        for fault, count in self._counts.items():
            more = f" The same goes for {count - 1:,} more." if count > 1 else ""
            log.warning(
                "%s, %s %s %s.%s", self._source, self._unit, self._first[fault], fault, more
            )

    def _no_business(self, record: Record, cells: Cells) -> str | None:
        if record.phones or record.emails or record.website or record.address:
            return None if record.name else _NAMELESS
        texts = [x for x in (cells.values() if isinstance(cells, Mapping) else cells) if x]
        others_have_contacts = not self.plan.fields.isdisjoint(CONTACT_FIELDS)
        is_bare = others_have_contacts and not record.description
        if any(map(TOTAL.fullmatch, [record.name, *texts[:1]])) or (
            is_bare and _SUBTOTAL.fullmatch(record.name)
        ):
            return "is a total"
        if len(texts) == 1 and len(self.plan.columns) > 1 and _REMARK.fullmatch(texts[0]):
            return "is a remark"
        is_alone = is_bare and record.name and len(texts) == 1
        if is_alone and (is_a_kind(record.name) or PAGE.exactly(record.name)):
            return _SECTION
        return None if record.name else _NAMELESS


def starts_footer(following: Iterable[str]) -> bool:
    """Whether a row is the first of a report's footer, going by the cells of the next."""
    return any(map(_SALESFORCE_FOOTER.fullmatch, islice(following, 1)))


def no_names(source: object, plan: ColumnPlan | None) -> FileError:
    _collect(plan)
    listed = ", ".join(repr(column.heading) for column in plan.columns[:30]) if plan else "none"
    return FileError(
        "%s has no column of business names. Its columns are %s. Name one with %s, as name=COLUMN.",
        *(source, listed, Setting("fields")),
    )


def read_items(
    items: Iterable[Item], document: RawDocument
) -> Iterator[tuple[Item, Record | None]]:
    """Yield each of a document's items with its record. Keys stand for the headings of a table."""
    rest, choices = iter(items), choices_in(document.content_type)
    if not (sample := list(islice(rest, SAMPLE_ROWS))):
        return
    plan = plan_items(sample, document.regions, choices)
    if "name" not in plan.fields:
        raise no_names(document.name, plan)
    reader = RowReader(plan, str(document.name), "item")
    reader.announce()
    keys = {column.heading for column in plan.columns}
    for number, item in enumerate(chain(sample, rest), 1):
        if not keys.issuperset(item):
            if len(keys) >= MAX_COLUMNS:
                reader.note(
                    f"has keys beyond the first {MAX_COLUMNS:,}, which are left out", number
                )
            else:
                reader.plan = _with_new_keys(reader.plan, item, choices)
                keys.update(item)
        yield item, reader.record(item, number)
    if later := reader.plan.columns[len(plan.columns) :]:
        for line in ColumnPlan(later).describe():
            log.info("  in later items, %s", line)
    reader.warn()


def _with_new_keys(plan: ColumnPlan, item: Mapping[str, str], choices: Choices) -> ColumnPlan:
    """Add the keys that the sample lacked. One value is too little to go by, so the key decides."""
    known = {column.heading for column in plan.columns}
    closed = {"name", "given_name", "family_name", *(field for field, _ in choices)}
    added = [
        replace(column, rank=column.rank + 10)
        if column.basis == "heading" and column.rank < 2 and column.field not in closed
        else replace(column, field=OTHER)
        for column in plan_items([item], plan.regions).columns
        if column.heading not in known
    ]
    return replace(plan, columns=(*plan.columns, *added))
