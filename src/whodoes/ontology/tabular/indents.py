"""Tables that show each row's depth by indentation or by dashes, as customs tariffs do."""

import re
from collections.abc import Sequence

from whodoes.ontology.tabular.grid import Grid, SheetColumn

_DASHES = re.compile(r"(?:[-–—]\s?)++(?!\d)|(?:\.\s?){2,}+")


def indentation(grid: Grid, label: SheetColumn) -> list[int] | None:
    """Return how far each row is set in, or None if that says nothing."""
    numbers = [row.number for row in grid.rows]
    # The grid takes a cell of dashes for a placeholder, but the sheet still has it.
    written = {row.number: row.cells for row in grid.sheet.rows}
    for column in grid.columns:
        if column.holds(r"[-–—\s]+") and column.index < grid.sheet.width:
            depths = [_dashes(written[number][column.index]) for number in numbers]
            if len(set(depths)) > 2 or column.heading.role == "depth":
                return depths if any(depths) else None
    if _is_graded(depths := list(map(_dashes, label.values)), step=1):
        return depths
    spaces = [grid.sheet.indents.get((number, label.index), 0) for number in numbers]
    return spaces if _is_graded(spaces, step=2) else None  # a single space is a slip


def _dashes(text: str) -> int:
    return len("".join(found[0].split())) if (found := _DASHES.match(text)) else 0


def _is_graded(depths: Sequence[int], step: int) -> bool:
    top = min(depths)
    return max(depths) - top >= step and sum(depth > top for depth in depths) >= len(depths) / 5
