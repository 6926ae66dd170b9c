"""From the cells of a row, sorted by field, to a record."""

from collections.abc import Mapping, Sequence

from whodoes.extract.html.data import items
from whodoes.extract.html.document import Document
from whodoes.model import Record

_BLANKS = frozenset({"n/a", "#n/a", "none", "null", "nan", "unknown"})
_PAGE = Document("", "file:///")


def is_blank(cell: str) -> bool:
    return not any(map(str.isalnum, cell)) or cell.casefold() in _BLANKS


def to_record(cells: Mapping[str, list[str]], regions: Sequence[str]) -> Record | None:
    fields = {
        field: [line for cell in values for line in cell.splitlines()]
        for field, values in cells.items()
    }
    return items.to_record(_PAGE, {**fields, "url": fields.get("website", [])}, regions)
