"""How each column of a list is read, and reading a row accordingly."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, TypeVar

from whodoes.extract.columns import cells as read
from whodoes.extract.columns.addresses import address_of
from whodoes.extract.columns.headings import ADDRESS_FIELDS, PLAIN, read_heading
from whodoes.extract.values.contacts import read_phones, regions_near
from whodoes.extract.values.coordinates import NOWHERE, Point, point
from whodoes.extract.values.emails import find_emails
from whodoes.extract.values.names import MAX_NAME
from whodoes.extract.values.wording import MAX_TAGS
from whodoes.model import Address, Record
from whodoes.providers.contacts import distinct_phones

Cells = Sequence[str] | Mapping[str, str]
"""A row's cells in the order of the columns, or by their headings."""
Basis = Literal["heading", "values", "choice"]
T = TypeVar("T")

OTHER, IGNORE = "other", "ignore"
"""The fields of a column that is kept as it is, and of one that is left out."""
CONTACT_FIELDS = frozenset({"phone", "fax", "email", "website", "address"})
MAX_KEPT = 2_000
"""The characters that are kept of a cell in another column."""

_SCHEME = re.compile(r"(?i)naics|anzsic|unspsc|nace|nigp|cpv|[is]?sic|cnae|ateco|naf|sbi|pkd|wz")
_LONGITUDE_FIRST = re.compile(r"(?i)(?:lon|lng).*lat|geometry.coordinates")
_CLOSED = re.compile(
    r"(?i)yes|y|true|1|(?:permanently[ _])?closed(?:[ _]permanently)?|\d{1,4}[-/.]\d\d?[-/.]\d.*"
)
_BASES = {"heading": "", "values": " (by its values)", "choice": " (as chosen)"}


@dataclass(frozen=True, slots=True)
class Column:
    """One column, and what it is read as."""

    heading: str
    """As written, but made unique. A column with none is called "Column 3"."""
    field: str
    basis: Basis = "heading"
    rank: int = 0
    """Among the columns of one field, the lowest comes first."""
    example: str = ""
    """A cell of the sample, or "" if it has none."""


@dataclass(frozen=True)
class ColumnPlan:
    """The field of each column."""

    columns: tuple[Column, ...]
    regions: Sequence[str] = ()
    """The countries to try for a phone in a row that names none."""

    @cached_property
    def fields(self) -> frozenset[str]:
        """The fields that some column has. A given name with a family name counts as "name"."""
        fields = {column.field for column in self.columns} - {OTHER, IGNORE}
        return frozenset(fields | {"name"} if "family_name" in fields else fields)

    @cached_property
    def positions(self) -> Mapping[str, list[int]]:
        """The columns of each field, the preferred one first."""
        positions = defaultdict(list)
        for at, column in sorted(enumerate(self.columns), key=lambda each: each[1].rank):
            positions[column.field].append(at)
        return dict(positions)

    @cached_property
    def addresses(self) -> list[dict[str, list[int]]]:
        """The columns of each address, such as a physical and a mailing one, in order of use."""
        kinds: dict[int, dict[str, list[int]]] = defaultdict(dict)
        for field in ADDRESS_FIELDS:
            for at in self.positions.get(field, ()):
                kind = read_heading(self.columns[at].heading).address_kind
                kinds[kind].setdefault(field, []).append(at)
        # "City" goes with "Mailing address", unless there is a "Mailing city".
        shared = {k: v for k, v in kinds.get(PLAIN, {}).items() if k in ADDRESS_FIELDS[2:]}
        return [shared | kinds[kind] for kind in sorted(kinds)]

    def record(self, cells: Cells) -> Record | None:
        """Return a row's record, or None if it has no name."""
        record = self.read(cells)
        return record if record.name else None

    def records(self, rows: Iterable[Cells]) -> Iterator[Record]:
        return filter(None, map(self.record, rows))

    def read(self, cells: Cells) -> Record:
        """Return all that a row says. The name may be empty."""
        if isinstance(cells, Mapping):
            cells = [cells.get(column.heading, "") for column in self.columns]
        return _Row(self, cells).record()

    def describe(self) -> list[str]:
        """Return a line for each field with its columns, then the other and the ignored ones."""
        lines = []
        for field, positions in sorted(self.positions.items(), key=_report_order):
            columns = [self.columns[at] for at in positions]
            if field in (OTHER, IGNORE):
                label = "kept as they are" if field == OTHER else "left out"
                lines.append(f"{label}: {', '.join(repr(each.heading) for each in columns)}")
            else:
                named = (f"{each.heading!r}{_BASES[each.basis]}" for each in columns)
                lines.append(f"{field}: {', '.join(named)}")
        return lines


def _report_order(item: tuple[str, list[int]]) -> tuple[bool, bool, int]:
    field, positions = item
    return field == IGNORE, field == OTHER, min(positions)


class _Row:
    """Reads one row. A cell that gives its field no value is kept with the other columns."""

    def __init__(self, plan: ColumnPlan, cells: Sequence[str]) -> None:
        self._plan = plan
        self._cells = [*map(read.clean, cells), *[""] * (len(plan.columns) - len(cells))]
        self._written = cells
        self._used = set(plan.positions.get(IGNORE, ()))

    def record(self) -> Record:
        address = self._address()
        phones = partial(_phones, regions=regions_near(address, self._plan.regions))
        latitude, longitude = self._point()
        return Record(
            name=self._name(),
            descriptions=self._all("description", _descriptions),
            tags=self._tags(),
            context=self._first("context", _text),
            introduction=self._first("introduction", _text),
            address=address,
            area_served=self._first("area", lambda x: _text(", ".join(read.items_of(x)))),
            phones=distinct_phones(self._all("phone", phones)),
            faxes=distinct_phones(self._all("fax", phones)),
            emails=self._all("email", find_emails),
            website=self._first("website", read.urls_of),
            profile_url=self._first("profile_url", read.urls_of),
            latitude=latitude,
            longitude=longitude,
            closed=any(_CLOSED.fullmatch(self._cells[at]) for at in self._filled("closed")),
            extra=self._unused(),
        )

    def _filled(self, field: str) -> list[int]:
        return [at for at in self._plan.positions.get(field, ()) if self._cells[at]]

    def _first(self, field: str, parse: Callable[[str], Sequence[T]]) -> T | None:
        for at in self._filled(field):
            if values := parse(self._cells[at]):
                if len(values) == 1:
                    self._used.add(at)
                return values[0]
        return None

    def _all(self, field: str, parse: Callable[[str], Sequence[T]]) -> tuple[T, ...]:
        found: list[T] = []
        for at in self._filled(field):
            if values := parse(self._cells[at]):
                self._used.add(at)
                found += values
        return tuple(dict.fromkeys(found))

    def _name(self) -> str:
        name = self._first("name", lambda cell: [x for x in _text(cell) if len(x) <= MAX_NAME])
        parts = () if name else (self._first(x, _text) for x in ("given_name", "family_name"))
        return name or " ".join(filter(None, parts))[:MAX_NAME]

    def _tags(self) -> tuple[str, ...]:
        """The cells of codes are also kept as they are, since a tag has only the title."""
        titles, codes = list[str](), list[str]()
        for at in self._filled("code"):
            scheme = _SCHEME.search(self._plan.columns[at].heading)
            prefix = scheme[0].upper() if scheme else ""
            for trade in read.trades_of(self._cells[at], prefix):
                is_bare = prefix and trade.startswith(f"{prefix} ")
                (codes if is_bare else titles).append(trade)
        tags = self._all("tags", partial(read.trades_of, scheme=None))
        return tuple(dict.fromkeys([*(titles or codes), *tags]))[:MAX_TAGS]

    def _address(self) -> Address | None:
        filled = [
            {field: own for field, at in kind.items() if (own := [n for n in at if self._cells[n]])}
            for kind in self._plan.addresses
        ]
        best = max(filled, key=lambda parts: ("address" in parts, len(parts) > 1), default=None)
        if not best:
            return None
        for field, positions in best.items():
            if field != "house_number" or "address" in best:
                self._used.update(positions if field == "address" else positions[:1])
        return address_of({field: [self._cells[n] for n in at] for field, at in best.items()})

    def _point(self) -> Point:
        pair = [at for field in ("latitude", "longitude") for at in self._filled(field)[:1]]
        if (
            pair[1:]
            and (found := point(*(read.degrees_of(self._cells[n]) for n in pair))) != NOWHERE
        ):
            self._used.update(pair)
            return found
        for at in self._filled("point"):
            is_reversed = bool(_LONGITUDE_FIRST.search(self._plan.columns[at].heading))
            if (found := read.point_of(self._cells[at], longitude_first=is_reversed)) != NOWHERE:
                self._used.add(at)
                return found
        return NOWHERE

    def _unused(self) -> dict[str, str]:
        """Where the column is not known, even "None" or "-" may mean something."""
        return {
            column.heading: text[:MAX_KEPT]
            for at, column in enumerate(self._plan.columns[: len(self._written)])
            if at not in self._used
            and (text := self._cells[at] or (column.field == OTHER and self._written[at].strip()))
        }


def _text(cell: str) -> list[str]:
    return [text] if (text := read.one_line(cell)) else []


def _descriptions(cell: str) -> list[str]:
    return [text for part in cell.split(" | ") for text in _text(part)]


def _phones(cell: str, regions: Sequence[str]) -> tuple[str, ...]:
    if read.ROUNDED.fullmatch(cell):
        return ()
    return read_phones(map(read.without_fraction, read.items_of(cell)), regions)
