"""The links, indentation and number formats in an xlsx file."""

import html
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from whodoes.tables.sheets import Position, check_extent, column_index
from whodoes.tables.styles import LINK_FORMULA, Styles

# Sheets are large, and searching them takes a tenth of the time that parsing them does.
_CELL = rb'<(?:\w+:)?c (?=[^<>]*\br="([A-Z]{1,3})(\d{1,7})")'
_FILLED = re.compile(_CELL + rb"[^<>]*(?<!/)>")
_STYLED = re.compile(_CELL + rb'[^<>]*\bs="(\d{1,9})"')
_FORMULA = re.compile(_CELL + rb"[^<>]*>\s*<(?:\w+:)?f\b[^<>]*>([^<]*)")
_LINK = re.compile(
    rb'<(?:\w+:)?hyperlink (?=[^<>]*\bref="([A-Z]{1,3})(\d{1,7}))[^<>]*:id="([^"<>]*)"'
)
_ZEROS = re.compile(r"0{2,20}|0{1,20}\.0{1,9}")


def xlsx_styles(archive: ZipFile, path: Path) -> dict[str, Styles]:
    """Return the styles by the name of their sheet. Refuse a sheet that would fill memory."""
    parts = _targets(archive, "xl/workbook.xml")
    formats = dict(_formats(_xml(archive, "xl/styles.xml")))
    found = {}
    for sheet in _xml(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        target = next((parts.get(v, "") for k, v in sheet.items() if k.endswith("}id")), "")
        part = str(PurePosixPath("/xl", target)).lstrip("/")
        if part in archive.NameToInfo:
            content = archive.read(part)
            _check_extent(content, path)
            found[sheet.get("name", "")] = _styles(content, formats, _targets(archive, part))
    return found


def _check_extent(content: bytes, path: Path) -> None:
    """A sheet is read as one block, up to its furthest cell."""
    if filled := _FILLED.findall(content):
        columns, rows = map(set, zip(*filled, strict=True))
        width = max(column_index(letters.decode()) for letters in columns) + 1
        check_extent(max(map(int, rows)), width, path)


def _styles(content: bytes, formats: dict[int, tuple[int, str]], targets: dict[str, str]) -> Styles:
    styles = Styles()
    for cell in _STYLED.finditer(content) if formats else ():
        indent, zeros = formats.get(int(cell[3]), (0, ""))
        if indent:
            styles.indents[_position(cell)] = 2 * indent
        if zeros:
            styles.zeros[_position(cell)] = zeros
    for cell in _FORMULA.finditer(content) if b"HYPERLINK(" in content else ():
        if link := LINK_FORMULA.search(html.unescape(cell[3].decode(errors="replace"))):
            styles.links[_position(cell)] = link[1]
    for cell in _LINK.finditer(content) if targets else ():
        if target := targets.get(cell[3].decode(errors="replace")):
            styles.links[_position(cell)] = target
    return styles


def _position(cell: re.Match[bytes]) -> Position:
    return int(cell[2]), column_index(cell[1].decode())


def _formats(styles: Element) -> Iterator[tuple[int, tuple[int, str]]]:
    """Yield the number, the indentation and the zeros of each format that has either."""
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = {"2": "0.00"} | {code.get("numFmtId"): code.get("formatCode", "") for code in own}
    for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        indent = next((int(a.get("indent", 0)) for a in style.iterfind("{*}alignment")), 0)
        zeros = _ZEROS.fullmatch(codes.get(style.get("numFmtId"), ""))
        if indent or zeros:
            yield number, (indent, zeros[0] if zeros else "")


def _targets(archive: ZipFile, part: str) -> dict[str, str]:
    """Return what a part refers to, by the id that it uses."""
    folder, _, name = part.rpartition("/")
    relations = _xml(archive, f"{folder}/_rels/{name}.rels")
    return {relation.get("Id", ""): relation.get("Target", "") for relation in relations}


def _xml(archive: ZipFile, part: str) -> Element:
    return fromstring(archive.read(part)) if part in archive.NameToInfo else Element("missing")
