"""Refusing a workbook that would not fit in memory, before it is loaded.

calamine allocates every cell up to a sheet's furthest one, and copies a shared text into each cell
that shows it. So neither the size of the file nor what a sheet declares says what it will take.
"""

import re
from array import array
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path

from whodoes.errors import FileError
from whodoes.tables.sheets import column_index

MAX_MEMORY = 600_000_000
# Measured. A text is held twice, and one emoji makes Python store four bytes for each character.
_PER_CELL, _PER_VALUE, _PER_BYTE = 40, 120, 5

_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s>/]")
_ROW_OR_CELL = re.compile(
    rb"""<(?:\w+:)?(?:(?P<is_row>row)|c)(?=[\s>/])
    (?:\s+(?: r\s*=\s*["'](?P<column>[A-Za-z]{0,9})(?P<row>\d{1,12})["']
            | t\s*=\s*["'](?P<is_shared>s)["']
            | [^\s<>/]++ ))*+
    [^<>]*?(?P<is_empty>/)?>(?:\s*+<(?:\w+:)?v>(?P<value>\d{1,9})<)?""",
    re.VERBOSE,
)
_MARKUP = len("<is><t></t></is></c>")


class MemoryEstimate:
    """Adds up what a workbook's sheets will take, and raises `FileError` once that is too much."""

    def __init__(self, path: Path) -> None:
        self._path, self._total = path, 0
        self._height = self._width = self._area = 0

    def start_sheet(self) -> None:
        self._total += self._area
        self._height = self._width = self._area = 0

    def add(self, height: int, width: int, text_bytes: int, count: int = 1) -> None:
        """Add `count` like values that reach to this row and column, both counted from 1."""
        self._total += count * (_PER_VALUE + _PER_BYTE * text_bytes)
        if height > self._height or width > self._width:
            self._height, self._width = max(height, self._height), max(width, self._width)
            self._area = _PER_CELL * self._height * (self._width + 2)  # a row is a list too
        if self._total + self._area > MAX_MEMORY:
            raise FileError(
                f"{self._path} would take over {MAX_MEMORY // 10**6} MB of memory. Delete stray "
                "cells far from the table and the sheets that you do not need, or save it as CSV."
            )


def shared_text_sizes(part: bytes, path: Path) -> Sequence[int]:
    """Return the size of each text in the sharedStrings.xml of an xlsx file."""
    sizes, estimate = array("q"), MemoryEstimate(path)  # it is freed before the cells are converted
    starts = chain((found.start() for found in _SHARED_TEXT.finditer(part)), [len(part)])
    for start, end in pairwise(starts):
        sizes.append(max(end - start - len("<si><t></t></si>"), 0))
        estimate.add(0, 0, sizes[-1])
    return sizes


def add_xlsx_sheet(estimate: MemoryEstimate, part: bytes, shared: Sequence[int]) -> None:
    """Scan a sheet's XML, since parsing it would take as long again as loading it."""
    estimate.start_sheet()
    row = column = 0
    for found, following in pairwise(chain(_ROW_OR_CELL.finditer(part), [None])):
        assert found
        is_row, letters, number, is_shared, is_empty, value = found.groups()
        if is_row:
            row, column = int(number or row + 1), 0
            continue
        column = _column_number(letters) if letters else column + 1
        if not is_empty:
            size = max((following.start() if following else len(part)) - found.end() - _MARKUP, 0)
            if is_shared and value and int(value) < len(shared):
                size += shared[int(value)]
            estimate.add(int(number or row), column, size)


@lru_cache(maxsize=1_000)
def _column_number(letters: bytes) -> int:
    return column_index(letters.decode()) + 1
