"""Writing xlsx tables for people to read.

Text is always stored as text, so no cell runs as a formula or changes its form.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import KW_ONLY, dataclass
from datetime import date
from itertools import chain
from math import ceil
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, NamedTuple, cast
from unicodedata import east_asian_width

from whodoes.errors import FileError
from whodoes.tables.writing import MAX_CELL, MAX_ROWS

if TYPE_CHECKING:
    from openpyxl import Workbook
    from openpyxl.cell import Cell
    from openpyxl.worksheet.worksheet import Worksheet

MAX_LINKS = 65_530
"""Excel calls a sheet with more damaged. Later cells keep their text."""
MAX_LINK_LENGTH = 2_079

_PAGE_WIDTH = 250
"""How many characters are still legible across a printed page."""
_MAX_OWN_WIDTH = 45
_MAX_LINES, _LINE_HEIGHT = 8, 14.5
_SAFE_LINK = re.compile(r"(?:https?://|mailto:|tel:)[!-~]+")
_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)|[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
"""Characters that XML cannot hold, and text that looks like the way xlsx writes them."""

Style = Literal["heading", "title", "text", "long text", "link", "number", "percent", "date"]
_WRAPPED = ("heading", "text")
_NUMBER_FORMATS = {"number": "General", "percent": "0%", "date": "yyyy-mm-dd"}


class Styled(NamedTuple):
    """A cell's value, with a link or a style that its type does not imply."""

    value: str | float | date | None
    link: str | None = None
    style: Style | None = None


Value = str | float | date | Styled | None


@dataclass(frozen=True, slots=True)
class Heading:
    """The top of a column."""

    text: str
    width: int = 16
    """In characters."""
    _: KW_ONLY
    hidden: bool = False


def bare(value: Value) -> str | float | None:
    """Return a value as CSV holds it."""
    content = value.value if isinstance(value, Styled) else value
    return content.isoformat() if isinstance(content, date) else content


@contextmanager
def new_workbook(file: BinaryIO) -> Iterator["Workbook"]:
    """Give a workbook that streams its rows. `file` gets it only when it is complete."""
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    book.properties.creator = "whodoes"
    with TemporaryFile() as draft:
        try:
            yield book
        except BaseException:
            with suppress(Exception):
                book.save(draft)  # only saving frees its scratch files
            raise
        book.save(draft)
        draft.seek(0)
        copyfileobj(draft, file)


def add_table(
    book: "Workbook", title: str, headings: Sequence[Heading], rows: Iterable[Sequence[Value]]
) -> None:
    """Add a sheet with filter buttons, whose headings and first column stay in view."""
    sheet = _new_sheet(book, title, headings)
    sheet.freeze_panes = "B2" if headings[0].width <= 40 else "A2"
    sheet.print_title_rows = "1:1"
    sheet.print_title_cols = "A:A"
    sheet.page_setup.orientation = "landscape"
    sheet.page_setup.fitToWidth = ceil(sum(h.width for h in headings if not h.hidden) / _PAGE_WIDTH)
    sheet.page_margins.left = sheet.page_margins.right = 0.4
    sheet.page_margins.top = sheet.page_margins.bottom = 0.5
    top = [Styled(heading.text, style="heading") for heading in headings]
    height = _append(sheet, headings, chain([top], rows))
    sheet.auto_filter.ref = f"A1:{_letter(len(headings))}{height}"


def add_page(
    book: "Workbook", title: str, widths: Sequence[int], rows: Iterable[Sequence[Value]]
) -> None:
    """Add a sheet of free-form rows, which prints on the width of one page."""
    headings = [Heading("", width) for width in widths]
    sheet = _new_sheet(book, title, headings)
    sheet.sheet_view.showGridLines = False
    _append(sheet, headings, rows)


def add_columns(
    sheet: "Worksheet",
    first: int,
    header_row: int,
    headings: Sequence[Heading],
    rows: Iterable[tuple[int, Sequence[Value]]],
) -> None:
    """Write numbered rows into a sheet, from the column `first` on. Both count from 1."""
    _set_widths(sheet, first, headings)
    writer = _CellWriter(sheet)
    top = [Styled(heading.text, style="heading") for heading in headings]
    for number, row in chain([(header_row, top)], rows):
        cells: list[Any] = [sheet.cell(number, at) for at in range(first, first + len(headings))]
        height = writer.fill_row(cells, row, headings)
        if not (own := sheet.row_dimensions[number]).height or own.height < height:
            own.height = height


def put_values(
    sheet: "Worksheet", values: Mapping[tuple[int, int], Any], header_rows: Collection[int]
) -> None:
    """Fill a new sheet with a user's own cells, by the row's number and the column from 0."""
    from openpyxl.styles import Alignment

    writer, widths = _CellWriter(sheet), dict[int, int]()
    for (number, at), value in values.items():
        cell: Any = sheet.cell(number, at + 1)
        if isinstance(value, str):
            writer.fill(cell, value, None, "heading" if number in header_rows else None)
        else:
            cell.value, cell.alignment = value, Alignment(horizontal="left", vertical="top")
        if number >= min(header_rows, default=0):
            widths[at] = max(widths.get(at, 8), min(len(str(value)) + 3, _MAX_OWN_WIDTH))
    for at, width in widths.items():
        sheet.column_dimensions[_letter(at + 1)].width = width


def _new_sheet(book: "Workbook", title: str, headings: Sequence[Heading]) -> "Worksheet":
    """If the title is taken, openpyxl adds a number to it."""
    from openpyxl.worksheet.properties import PageSetupProperties

    sheet: Worksheet = book.create_sheet(title)
    sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    sheet.page_setup.fitToHeight = 0
    _set_widths(sheet, 1, headings)
    return sheet


def _set_widths(sheet: "Worksheet", first: int, headings: Sequence[Heading]) -> None:
    for at, heading in enumerate(headings, first):
        column = sheet.column_dimensions[_letter(at)]
        column.width, column.hidden = heading.width, heading.hidden


def _append(
    sheet: "Worksheet", headings: Sequence[Heading], rows: Iterable[Sequence[Value]]
) -> int:
    from openpyxl.cell import Cell

    writer, number = _CellWriter(sheet), 0
    for number, row in enumerate(rows, 1):
        if number > MAX_ROWS:
            raise FileError(f"A sheet holds {MAX_ROWS:,} rows. Add a filter, or write CSV.")
        cells = [Cell(sheet, number, at) for at in range(1, len(row) + 1)]
        sheet.row_dimensions[number].height = writer.fill_row(cells, row, headings)
        sheet.append(cells)
        if writer.streams:
            del sheet.row_dimensions[number]
    return number


class _CellWriter:
    """Fills the cells of one sheet."""

    def __init__(self, sheet: "Worksheet") -> None:
        self._book = cast(Any, sheet.parent)
        self.streams: bool = self._book.write_only
        self._links = 0
        self._styles = set(self._book.named_styles)

    def fill_row(
        self, cells: Sequence["Cell"], row: Sequence[Value], headings: Sequence[Heading]
    ) -> float:
        """Return the height that the row needs. Not every viewer fits it to wrapped text."""
        most = 1.0
        for cell, given, heading in zip(cells, row, headings, strict=False):
            value, link, style = given if isinstance(given, Styled) else Styled(given)
            if style == "title":
                most = 1.5
            elif isinstance(value, str) and not link:
                lines = _lines(value, heading.width)
                if heading.hidden or lines > _MAX_LINES:
                    style = style or "long text"  # one line, cut at the cell's edge
                else:
                    most = max(most, lines)
            self.fill(cell, value, link, style)
        return most * _LINE_HEIGHT + 3

    def fill(
        self, cell: "Cell", value: str | float | date | None, link: str | None, style: Style | None
    ) -> None:
        if value is None:
            return
        if isinstance(value, str):
            if len(text := _ESCAPE.sub(_escaped, value)) > MAX_CELL:
                raise FileError(f"Row {cell.row:,} is too large for xlsx. Write CSV instead.")
            cell.value = text or None
            if text:
                cell.data_type = "s"  # or "=" would start a formula
            if text and link and self._may_link(link):
                cell.hyperlink, style = link, "link"
                self._links += 1
            style = style or ("long text" if link else "text")
        else:
            cell.value = value
            style = style or ("date" if isinstance(value, date) else "number")
        if (name := f"whodoes {style}") not in self._styles:
            self._book.add_named_style(_named_style(name, style))
            self._styles.add(name)
        cell.style = name

    def _may_link(self, link: str) -> bool:
        has_room = self._links < MAX_LINKS and len(link) <= MAX_LINK_LENGTH
        return has_room and bool(_SAFE_LINK.fullmatch(link))


def _lines(text: str, width: int) -> int:
    """Estimate into how many lines a text wraps. A wide letter takes the room of two."""
    room = len(text) if text.isascii() else sum(1 + (east_asian_width(c) == "W") for c in text)
    return 1 if room < width else ceil(room / max(1.1 * width - 5, 1))


def _escaped(found: re.Match[str]) -> str:
    return "_x005F_" if found[0] == "_" else " "


def _named_style(name: str, style: Style) -> Any:
    from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side

    named = NamedStyle(name, number_format=_NUMBER_FORMATS.get(style, "@"))
    named.font = Font(
        name="Calibri",
        size=15 if style == "title" else 11,
        bold=style in ("heading", "title"),
        color={"heading": "FFFFFFFF", "link": "FF0B5CAD"}.get(style, "FF1A1A1A"),
        underline="single" if style == "link" else None,
    )
    named.alignment = Alignment(horizontal="left", vertical="top", wrap_text=style in _WRAPPED)
    line = Side(None if style == "title" else "thin", "FFD9DEE3")
    named.border = Border(line, line, line, line)
    if style == "heading":
        named.fill = PatternFill("solid", fgColor="FF1F3A5F")
    return named


def _letter(column: int) -> str:
    from openpyxl.utils import get_column_letter

    return get_column_letter(column)
