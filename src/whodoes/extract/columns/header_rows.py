"""Finding the header among a sheet's first rows, and the tables that follow one another."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from statistics import median_high
from typing import NamedTuple

from whodoes.extract.columns.headings import read_heading
from whodoes.extract.columns.values import is_business_or_place, is_data
from whodoes.tables import HEADER_SEARCH_ROWS, Row

_NOT_IN_HEADERS = re.compile(r"\d{3}|\w@|://")


class Section(NamedTuple):
    """A table within a sheet."""

    header: Row | None
    rows: Iterator[Row]


def sections(rows: Iterable[Row]) -> Iterator[Section]:
    """Split rows at each new header. A section's rows must be read before the next is asked for."""
    rest = iter(rows)
    top = list(islice(rest, HEADER_SEARCH_ROWS))
    if not top:
        return
    top = _upright(top)
    header, start = find_header(top)
    rest = chain(top[start:], rest)
    if header and (width := _repeats_after(header.cells)):
        header, rest = Row(header.number, header.cells[:width]), _stacked(rest, width)
    headers = [header]

    def below(own: Row | None) -> Iterator[Row]:
        repeated = own and _texts(own.cells)
        for row in rest:
            if _NOT_IN_HEADERS.search("\n".join(row.cells)):
                if not own or row.cells != own.cells:
                    yield row
            elif _texts(row.cells) == repeated:
                continue
            elif _is_surely_header(row.cells):
                headers.append(row)
                return
            else:
                yield row

    while headers:
        header = headers.pop()
        yield Section(header, below(header))


def _upright(top: list[Row]) -> list[Row]:
    """Turn a short table that has its headings down the side, and a business in each column."""
    side = [row.cells[0] for row in top]
    if len(top) == HEADER_SEARCH_ROWS or len(known_fields(top[0].cells)) > 1:
        return top
    if not (all(side) and _is_surely_header(side) and all(any(x.cells[1:]) for x in top[:2])):
        return top
    columns = zip_longest(*(row.cells for row in top), fillvalue="")
    return [Row(number, cells) for number, cells in enumerate(columns, 1) if any(cells)]


def _repeats_after(cells: Sequence[str]) -> int | None:
    """Return the width of a table that is set several times across the sheet."""
    width = next((at for at, cell in enumerate(cells) if at > 1 and cell == cells[0]), 0)
    if not (width and cells[0] and _is_surely_header(cells[:width])):
        return None
    parts = (_texts(cells[at : at + width]) for at in range(width, len(cells), width))
    return width if all(part in ([], _texts(cells[:width])) for part in parts) else None


def _stacked(rows: Iterable[Row], width: int) -> Iterator[Row]:
    for row in rows:
        parts = (row.cells[at : at + width] for at in range(0, len(row.cells), width))
        yield from (Row(row.number, (*x, *[""] * (width - len(x)))) for x in parts if any(x))


def find_header(top: Sequence[Row]) -> tuple[Row | None, int]:
    """Return the header, if there is one, and the index of the first row of data."""
    widths = [sum(map(bool, row.cells)) for row in top]
    usual = median_high(widths)
    wide = next(at for at, width in enumerate(widths) if width >= min(usual, max(2, usual / 2)))
    has_data = [any(map(is_data, row.cells)) for row in top]
    known = [0 if has_data[at] else len(known_fields(row.cells)) for at, row in enumerate(top)]
    # A few rows with data may come first, such as the publisher's own address.
    best = max(range(len(top)), key=lambda at: (known[at], widths[at] > 1))
    first_sure = next((at for at, row in enumerate(top) if _is_surely_header(row.cells)), best)
    best = first_sure if first_sure < best - 1 and widths[first_sure] >= usual / 2 else best
    if (known[best] > 1 and known[best] >= widths[best] / 5) or (known[best] and best == wide):
        return _with_second_row(top, best)
    if usual == 1 and not known[best]:
        return (None, 0) if widths[wide] == 1 or has_data[wide] else (top[wide], wide + 1)
    if usual == 1:
        return top[best], best + 1
    # Rows such as "Printed on, 2024-05-01" stand above a header in an unknown language.
    for at in range(wide, min(wide + 3, len(top))):
        if not has_data[at] and not any(map(is_business_or_place, top[at].cells)):
            return top[at], at + 1
        if widths[at] >= usual:
            break
    return None, wide


def known_fields(cells: Iterable[str]) -> set[str]:
    """Return the fields that a row names, if it is a header."""
    return {heading.fields[0] for heading in map(read_heading, cells) if heading.is_known}


def _texts(cells: Iterable[str]) -> list[str]:
    return [cell.casefold() for cell in cells if cell]


def _is_surely_header(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    if len(filled) < 2 or not any(read_heading(cell).is_known for cell in filled[:3]):
        return False
    fields = known_fields(filled)
    is_named = "name" in fields and bool(fields - {"name", "tags", "description"})
    return is_named and sum(read_heading(x).is_exact for x in filled) >= 0.7 * len(filled)


def _with_second_row(top: Sequence[Row], at: int) -> tuple[Row, int]:
    """Join a header of two rows, in which "Address" stands over "Street" and "City"."""
    for upper, lower in ((at, at + 1), (at - 1, at)):
        if upper < 0 or lower >= len(top) or top[upper].number + 1 != top[lower].number:
            continue
        pairs = list(zip(top[upper].cells, top[lower].cells, strict=False))
        other = [cell for cell in top[upper + lower - at].cells if cell]
        fills_gap = any(
            not own and each for own, each in (x if upper == at else x[::-1] for x in pairs)
        )
        if len(other) > 1 and fills_gap and all(read_heading(x).is_exact for x in other):
            group, cells = "", []
            for above, below in pairs:
                group = above or (group if below else "")
                cells.append(f"{group} {below}".strip())
            return Row(top[lower].number, tuple(cells)), lower + 1
    return top[at], at + 1
