"""How each column of a list is read, and reading a row accordingly."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal, TypeVar

from whodoes.extract.columns import cells as read
from whodoes.extract.columns.addresses import address_columns, address_of
from whodoes.extract.columns.headings import PLAIN, STREET_FIELDS, read_heading
from whodoes.extract.documents.text_cards import card_record
from whodoes.extract.html.records import completed
from whodoes.extract.qualifying.labelled import as_fields, read_value
from whodoes.extract.values.contacts import read_phones, regions_near
from whodoes.extract.values.coordinates import NOWHERE, Point, point
from whodoes.extract.values.emails import find_emails
from whodoes.extract.values.names import MAX_NAME
from whodoes.extract.values.phones import digits_of, find_numbers
from whodoes.extract.values.wording import MAX_TAGS
from whodoes.model import QUALIFYING, Address, Record
from whodoes.model.own_columns import headed
from whodoes.providers.contacts import distinct_phones

Cells = Sequence[str] | Mapping[str, str]
"""A row's cells in the order of the columns, or by their headings."""
Basis = Literal["heading", "values", "choice"]
T = TypeVar("T")

OTHER, IGNORE = "other", "ignore"
"""The fields of a column that is kept as it is, and of one that is left out."""
CONTACT_FIELDS = frozenset({"phone", "fax", "email", "website", "address", "card"})
MAX_KEPT = 2_000
"""The characters that are kept of a cell in another column."""

_SCHEME = re.compile(r"(?i)naics|anzsic|unspsc|nace|nigp|cpv|[is]?sic|cnae|ateco|naf|sbi|pkd|wz")
_TICK = re.compile(r"(?i)x|y|yes|true|1|ja|oui|s[ií]")
_CLOSED = re.compile(rf"{read.ENDED.pattern}|yes|y|true|1|closed|\d{{1,4}}[-/.]\d\d?[-/.]\d.*")
_STATUS = re.compile(r"(?i)(?!.*closed).*status.*")
_NO_PLACE = re.compile(r"(?i)|same(?: as .*)?|as above|tb[acd]|0|0{5}")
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
        fields |= {"point"} if "lon_lat" in fields else set()
        return frozenset(fields | {"name"} if "family_name" in fields else fields)

    @cached_property
    def qualifying(self) -> list[str]:
        return [field for field in QUALIFYING if field in self.fields]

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
        return address_columns(self.positions, [column.heading for column in self.columns])

    @cached_property
    def precision(self) -> list[int]:
        """The columns that may say how exact a row's coordinates are."""
        return headed([column.heading for column in self.columns], "position_precision")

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
        self._below_name: list[str] = []

    def record(self) -> Record:
        latitude, longitude = self._point()
        name = self._name()
        address = self._address(name)
        regions = regions_near(address, self._plan.regions)
        self._add_area_codes()
        phones, faxes = self._numbers(regions)
        record = Record(
            name=name,
            descriptions=self._all("description", _descriptions),
            tags=self._tags(),
            context=self._first("context", _text) or self._first("group", _text),
            introduction=self._first("introduction", _text),
            address=address,
            area_served=self._first("area", lambda x: _text(", ".join(read.items_of(x)))),
            phones=phones,
            faxes=faxes,
            emails=self._all("email", find_emails),
            website=self._first("website", read.urls_of),
            profile_url=self._first("profile_url", read.urls_of),
            latitude=latitude,
            longitude=longitude,
            closed=any(map(self._says_closed, self._filled("closed"))),
            **self._qualifications(regions),
            extra=self._unused(),
        )
        for card in self._cards(regions):
            record = completed(record, card)
        return record

    def _says_closed(self, at: int) -> bool:
        """As a status, "Closed", "1" or a date may mean something else, unless the user says so."""
        column = self._plan.columns[at]
        is_status = column.basis != "choice" and _STATUS.fullmatch(column.heading)
        return bool((read.ENDED if is_status else _CLOSED).fullmatch(self._cells[at]))

    def _cards(self, regions: Sequence[str]) -> Iterator[Record]:
        """Read the cells with several contacts. Only in a description does the rest describe it."""
        if self._below_name:
            yield replace(card_record("", self._below_name, regions), descriptions=())
        for at in self._filled("card"):
            card = card_record("", self._cells[at].splitlines(), regions)
            is_about = "description" in read_heading(self._plan.columns[at].heading).topics
            yield card if is_about else replace(card, descriptions=())

    def _add_area_codes(self) -> None:
        for at in self._filled("area_code"):
            code, number = (
                read.without_fraction(self._cells[at]),
                "".join(self._cells[at + 1 : at + 2]),
            )
            if number and not number.startswith(("+", "(", code)) and len(digits_of(number)) < 10:
                self._cells[at + 1] = f"{code}-{number}" if code.isdigit() else f"{code} {number}"
                self._used.add(at)

    def _numbers(self, regions: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the phones and the faxes. A cell of phones may label one as a fax."""
        phones = self._all("phone", partial(_phones, regions=regions))
        faxes = self._all("fax", partial(_phones, regions=regions))
        cells = (self._cells[at] for at in self._filled("phone"))
        lines = (x for cell in cells if any(map(str.isalpha, cell)) for x in cell.splitlines())
        written = [x.written for line in lines for x in find_numbers(line) if x.label == "fax"]
        labelled = read_phones(written, regions) if written else ()
        phones = tuple(phone for phone in phones if phone not in labelled)
        return distinct_phones(phones), distinct_phones([*faxes, *labelled])

    def _qualifications(self, regions: Sequence[str]) -> dict[str, Any]:
        """The cells are also kept as they are, unless an export would only repeat them."""
        found: dict[str, list[Any]] = {}
        for field in self._plan.qualifying:
            for at in self._filled(field):
                cell, heading = self._cells[at], self._plan.columns[at].heading
                values = read_value(field, cell, heading, regions)
                found.setdefault(field, []).extend(values)
                if heading == field and " | ".join(map(str, values)) in (cell, f"{cell}.0"):
                    self._used.add(at)
        return as_fields(found)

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
        def name_in(cell: str) -> list[str]:
            text, self._below_name = read.name_and_card(cell) if "\n" in cell else (cell, [])
            names = [x for x in _text(text) if len(x) <= MAX_NAME]
            return [*names, *self._below_name] if names else []  # so that the cell is kept too

        name = self._first("name", name_in)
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
        ticked = (at for at in self._filled("ticked") if _TICK.fullmatch(self._cells[at]))
        tags += tuple(self._plan.columns[at].heading for at in ticked)
        return tuple(dict.fromkeys([*(titles or codes), *tags]))[:MAX_TAGS]

    def _address_columns(self) -> dict[str, list[int]]:
        """Return the filled columns of the address that is used."""

        def telling(positions: list[int]) -> list[int]:
            return [n for n in positions if not _NO_PLACE.fullmatch(self._cells[n])]

        filled = [
            {field: own for field, at in kind.items() if (own := telling(at))}
            for kind in self._plan.addresses
        ]
        return max(filled, key=lambda parts: ("address" in parts, len(parts) > 1), default={})

    def _beside_address(self, field: str) -> list[int]:
        """Return the filled columns of a field, but not "Billing latitude" for another address."""

        def kind(at: int) -> int:
            return read_heading(self._plan.columns[at].heading).address_kind

        return [
            at
            for at in self._filled(field)
            if kind(at) == PLAIN
            or all(kind(n) in (PLAIN, kind(at)) for n in self._address_columns().get("address", ()))
        ]

    def _address(self, name: str) -> Address | None:
        if not (best := self._address_columns()):
            return None
        for field, positions in best.items():
            if field not in STREET_FIELDS or "address" in best:
                self._used.update(
                    positions if field in ("address", "street_part") else positions[:1]
                )
        parts = {field: [self._cells[n] for n in at] for field, at in best.items()}
        if "street_part" in best and "address" in best:  # "N", "Main" and "St", in their order
            in_order = sorted([*best["street_part"], min(best["address"])])
            others = [self._cells[n] for n in best["address"] if n not in in_order]
            parts["address"] = [" ".join(self._cells[n] for n in in_order), *others]
        return address_of(parts, name)

    def _point(self) -> Point:
        if rough := [at for at in self._plan.precision if self._cells[at] in ("town", "area")]:
            self._used.update([*rough, *self._filled("latitude"), *self._filled("longitude")])
            return NOWHERE  # one of our own exports, and a town's centre
        in_address: Point = NOWHERE
        for at in (*self._filled("address"), *self._filled("place")):
            self._cells[at], found = read.without_point(self._cells[at])
            in_address = found if in_address == NOWHERE else in_address
        pair = [at for field in ("latitude", "longitude") for at in self._beside_address(field)[:1]]
        if (
            pair[1:]
            and (found := point(*(read.degrees_of(self._cells[n]) for n in pair))) != NOWHERE
        ):
            self._used.update(pair)
            return found
        for at in (*self._filled("point"), *self._filled("lon_lat")):
            is_reversed = self._plan.columns[at].field == "lon_lat"
            if (found := read.point_of(self._cells[at], longitude_first=is_reversed)) != NOWHERE:
                self._used.add(at)
                return found
        return in_address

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
