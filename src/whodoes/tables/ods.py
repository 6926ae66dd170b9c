"""The links and indentation in an OpenDocument spreadsheet."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from whodoes.tables.sheets import check_extent
from whodoes.tables.styles import LINK_FORMULA, Styles

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_MARGIN = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}margin-left"
_HREF = "{http://www.w3.org/1999/xlink}href"
_SPACES_IN = {"pt": 0.2, "mm": 0.567, "cm": 5.67, "in": 14.4}  # a step is 10 points
_LENGTH = re.compile(r"(\d{1,4}(?:\.\d+)?)(pt|mm|cm|in)")


def ods_styles(archive: ZipFile, path: Path) -> dict[str, Styles]:
    """Return the styles by the name of their sheet. Refuse a sheet that would fill memory."""
    found: dict[str, Styles] = {}
    margins: dict[str | None, int] = {}
    styles, height, width, spaces = Styles(), 0, 0, 0
    with archive.open("content.xml") as content:
        for _, node in iterparse(content):
            if node.tag == _STYLE + "style":
                margins[node.get(_STYLE + "name", "")] = _margin(node)
            elif node.tag == _TEXT + "s":  # a run of spaces, which may be of any length
                spaces += int(node.get(_TEXT + "c", 1))
                check_extent(spaces, 1, path)
            elif node.tag == _TABLE + "table-row":
                filled = _read_row(node, height + 1, margins, styles)
                height += int(node.get(_TABLE + "number-rows-repeated", 1))
                if filled:
                    width = max(width, filled)
                    check_extent(height, width, path)
                node.clear()
            elif node.tag == _TABLE + "table":
                found[node.get(_TABLE + "name", "")] = styles
                styles, height, width = Styles(), 0, 0
    return found


def _read_row(row: Element, number: int, margins: dict[str | None, int], styles: Styles) -> int:
    """Return the row's width, up to its last value."""
    column = width = 0
    for cell in row:
        position = number, column
        column += int(cell.get(_TABLE + "number-columns-repeated", 1))
        if len(cell) or _VALUE_TYPE in cell.attrib:
            width = column
            if indent := margins.get(cell.get(_TABLE + "style-name")):
                styles.indents[position] = indent
            if link := LINK_FORMULA.search(cell.get(_TABLE + "formula", "")):
                styles.links[position] = link[1]
            elif (anchor := next(cell.iter(_TEXT + "a"), None)) is not None:
                styles.links[position] = anchor.get(_HREF, "")
    return width


def _margin(style: Element) -> int:
    lengths = (_LENGTH.fullmatch(part.get(_MARGIN, "")) for part in style)
    return next((round(float(m[1]) * _SPACES_IN[m[2]]) for m in lengths if m), 0)
