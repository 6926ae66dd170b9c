"""How each column of a list is read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from whodoes.extract.columns.cells import is_blank, to_record
from whodoes.model import Record

Cells = Sequence[str] | Mapping[str, str]
"""A row's cells in the order of the columns, or by their headings."""


@dataclass(frozen=True, slots=True)
class Column:
    heading: str
    field: str | None
    """None for a column that is not recognised."""


@dataclass(frozen=True)
class ColumnPlan:
    """The field of each column."""

    columns: tuple[Column, ...]
    regions: Sequence[str] = ()
    """The countries to try for a phone in a row that names none."""

    @cached_property
    def fields(self) -> frozenset[str]:
        return frozenset(column.field for column in self.columns if column.field)

    def record(self, cells: Cells) -> Record | None:
        """Return a row's record, or None if it names no business."""
        if isinstance(cells, Mapping):
            cells = [cells.get(column.heading, "") for column in self.columns]
        values = defaultdict(list)
        for column, cell in zip(self.columns, cells, strict=False):
            if column.field and not is_blank(cell):
                values[column.field].append(cell)
        return to_record(values, self.regions)

    def records(self, rows: Iterable[Cells]) -> Iterator[Record]:
        return filter(None, map(self.record, rows))

    def describe(self) -> list[str]:
        """Return lines that say how each column is read."""
        return [f"{column.heading}: {column.field or 'not recognised'}" for column in self.columns]
