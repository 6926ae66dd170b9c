"""Indents, number formats and link formulas of a workbook's cells, which calamine does not read."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from whodoes.tables.sheets import Position
from whodoes.tables.sizes import MemoryEstimate

_LINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)
ZEROS = re.compile(r"0{2,20}|0{1,20}\.0{1,9}")
_STYLE_IN_USE = re.compile(rb"""indent=["'][1-9]|numFmtId=["']2["']|formatCode=["']0[0.]+["']""")

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_MARGIN = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}margin-left"
_HREF = "{http://www.w3.org/1999/xlink}href"
_SPACES_IN = {"pt": 0.2, "mm": 0.567, "cm": 5.67, "in": 14.4}  # a step is 10 points
_PADDED = re.compile(r"0[0-9]{1,30}")
_LENGTH = re.compile(r"(\d{1,4}(?:\.\d+)?)(pt|mm|cm|in)")


@dataclass(slots=True)
class Styles:
    """The indents, links and number formats of one sheet, by cell."""

    indents: dict[Position, int] = field(default_factory=dict)
    links: dict[Position, str] = field(default_factory=dict)
    zeros: dict[Position, str] = field(default_factory=dict)
    """Number formats such as "00000" and "0.00", by which a code keeps its zeros."""


def may_have_styles(name: str, content: bytes) -> bool:
    """Tell whether a member of an xlsx archive calls for `xlsx_styles`, which is slow."""
    if name.endswith("styles.xml"):
        return bool(_STYLE_IN_USE.search(content))
    return b"HYPERLINK(" in content


def xlsx_styles(content: bytes, extents: Mapping[str, tuple[int, int]]) -> dict[str, Styles]:
    """Return the styles of the named sheets, each up to the given height and width."""
    from openpyxl import load_workbook

    found = {name: Styles() for name in extents}
    with warnings.catch_warnings():
        # openpyxl warns of features that it would lose on saving.
        warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
        with closing(load_workbook(io.BytesIO(content), read_only=True, keep_links=False)) as book:
            for name, (height, width) in extents.items():
                styles = found[name]
                rows = book[name].iter_rows(max_row=height, max_col=width)
                for cell in (cell for row in rows for cell in row if cell.value is not None):
                    position = cell.row, cell.column - 1
                    if indent := int(cell.alignment.indent):
                        styles.indents[position] = 2 * indent
                    if ZEROS.fullmatch(cell.number_format):
                        styles.zeros[position] = cell.number_format
                    if cell.data_type == "f" and (link := _LINK_FORMULA.search(str(cell.value))):
                        styles.links[position] = link[1]
    return found


def ods_styles(archive: ZipFile, estimate: MemoryEstimate) -> dict[str, Styles]:
    """Return the styles by the name of their sheet, and add the cells to the `estimate`.

    The XML is streamed here because ODF libraries load a whole document before it can be checked.
    """
    found: dict[str, Styles] = {}
    margins: dict[str | None, int] = {}
    styles, height = Styles(), 0
    with archive.open("content.xml") as content:
        for _, node in iterparse(content):
            if node.tag == _STYLE + "style":
                margins[node.get(_STYLE + "name", "")] = _margin(node)
            elif node.tag == _TABLE + "table-row":
                times = _repeats(node, _TABLE + "number-rows-repeated")
                for column, count, cell in _filled_cells(node):
                    spaces = sum(_repeats(run, _TEXT + "c") for run in cell.iter(_TEXT + "s"))
                    size = spaces + len("".join(cell.itertext()).encode())
                    estimate.add(height + times, column + count, size, times * count)
                    _add_ods_cell(cell, (height + 1, column), margins, styles)
                height += times
                node.clear()
            elif node.tag == _TABLE + "table":
                found[node.get(_TABLE + "name", "")] = styles
                styles, height = Styles(), 0
                estimate.start_sheet()
    return found


def _repeats(node: Element, attribute: str) -> int:
    return max(int(node.get(attribute, 1)), 1)


def _filled_cells(row: Element) -> Iterator[tuple[int, int, Element]]:
    """Yield each cell that has a value, after its column and how many columns it fills."""
    column = 0
    for cell in row:
        count = _repeats(cell, _TABLE + "number-columns-repeated")
        if len(cell) or _VALUE_TYPE in cell.attrib:
            yield column, count, cell
        column += count


def _add_ods_cell(
    cell: Element, position: Position, margins: Mapping[str | None, int], styles: Styles
) -> None:
    if indent := margins.get(cell.get(_TABLE + "style-name")):
        styles.indents[position] = indent
    if cell.get(_VALUE_TYPE) == "float" and _PADDED.fullmatch(shown := "".join(cell.itertext())):
        styles.zeros[position] = "0" * len(shown)
    if link := _LINK_FORMULA.search(cell.get(_TABLE + "formula", "")):
        styles.links[position] = link[1]
    elif (anchor := next(cell.iter(_TEXT + "a"), None)) is not None:
        styles.links[position] = anchor.get(_HREF, "")


def _margin(style: Element) -> int:
    lengths = (_LENGTH.fullmatch(part.get(_MARGIN, "")) for part in style)
    return next((round(float(m[1]) * _SPACES_IN[m[2]]) for m in lengths if m), 0)
