"""An xlsx file as a package of XML parts, for changing some and keeping the rest byte for byte."""

import io
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, BinaryIO
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree

from whodoes.errors import FileError
from whodoes.tables.sheets import column_index

Element = Any

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
RELATION_TYPES = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
RELATION_ID = f"{{{RELATION_TYPES}}}id"

_RELATIONS = "http://schemas.openxmlformats.org/package/2006/relationships"
_CONTENT_TYPES = "[Content_Types].xml"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"


@contextmanager
def reporting_damage() -> Iterator[None]:
    """calamine reads only a workbook's values, so any other part may be missing or malformed."""
    try:
        yield
    except (etree.XMLSyntaxError, LookupError, AttributeError, TypeError, ValueError) as error:
        raise FileError(
            f"The workbook is damaged ({str(error)[:100]}). "
            "Open it in a spreadsheet, and save it again."
        ) from error


class Package:
    def __init__(self, content: bytes) -> None:
        """`content` must have passed `parse_workbook`, which limits its unpacked size."""
        with ZipFile(io.BytesIO(content)) as archive:
            self._parts = {name: archive.read(name) for name in archive.namelist()}
        self._parsed: dict[str, Element] = {}
        self._changed: set[str] = set()
        self.workbook = next(self.related("", "officeDocument"))
        self.styles = next(self.related(self.workbook, "styles"))
        targets = {each.get("Id"): each.get("Target") for each in self.relations(self.workbook)}
        self.sheets: dict[str, str] = {
            sheet.get("name"): _resolved(self.workbook, targets[sheet.get(RELATION_ID)])
            for sheet in self.read(self.workbook).find(f"{MAIN}sheets").iter(f"{MAIN}sheet")
        }
        """The part of each sheet, by its name."""

    @classmethod
    def open(cls, content: bytes) -> "Package | None":
        """Return None for any other kind of file, such as ods, xlsb or strict xlsx."""
        if not content.startswith(b"PK"):
            return None
        try:
            package = cls(content)
            is_whole = {package.styles, _CONTENT_TYPES, *package.sheets.values()} <= {
                *package._parts
            }
        except (FileError, KeyError, StopIteration, AttributeError, TypeError):
            return None
        return package if is_whole else None

    @reporting_damage()
    def read(self, part: str) -> Element:
        if part not in self._parsed:
            parser = etree.XMLParser(resolve_entities=False, no_network=True)
            self._parsed[part] = etree.fromstring(self._parts[part], parser)
        return self._parsed[part]

    def edit(self, part: str) -> Element:
        self._changed.add(part)
        return self.read(part)

    def put(self, part: str, root: Element) -> None:
        self._parts[part], self._parsed[part] = b"", root
        self._changed.add(part)

    def relations(self, part: str) -> list[Element]:
        name = _relations_of(part)
        return list(self.read(name).iterfind("*")) if name in self._parts else []

    def related(self, part: str, kind: str) -> Iterator[str]:
        for each in self.relations(part):
            if each.get("Type").endswith(f"/{kind}"):
                yield _resolved(part, each.get("Target"))

    def add_relations(self, part: str, kind: str, targets: list[str], **more: str) -> list[str]:
        """Return the ids of the new relations."""
        if (name := _relations_of(part)) not in self._parts:
            self.put(
                name, etree.Element(f"{{{_RELATIONS}}}Relationships", nsmap={None: _RELATIONS})
            )
        root = self.edit(name)
        taken = {each.get("Id") for each in root}
        free = (key for n in count(1) if (key := f"rId{n}") not in taken)
        ids = [next(free) for _ in targets]
        for key, target in zip(ids, targets, strict=True):
            values = {"Id": key, "Type": f"{RELATION_TYPES}/{kind}", "Target": target, **more}
            etree.SubElement(root, f"{{{_RELATIONS}}}Relationship", values)
        return ids

    def remove_relations(self, part: str, ids: set[str]) -> None:
        for each in self.relations(part):
            if each.get("Id") in ids:
                self.edit(_relations_of(part)).remove(each)

    def add_sheet(self, name: str) -> str:
        """Return the part of a new, last sheet. The caller must `put` it."""
        folder = posixpath.dirname(self.workbook)
        names = (f"worksheets/sheet{n}.xml" for n in count(1))
        target = next(x for x in names if posixpath.join(folder, x) not in self._parts)
        part = self.sheets[name] = posixpath.join(folder, target)
        [relation] = self.add_relations(self.workbook, "worksheet", [target])
        sheets = self.edit(self.workbook).find(f"{MAIN}sheets")
        number = 1 + max(int(each.get("sheetId")) for each in sheets.iterfind("*"))
        values = {"name": name, "sheetId": str(number), RELATION_ID: relation}
        etree.SubElement(sheets, f"{MAIN}sheet", values)
        self._set_type(part, _TYPE.format("worksheet"))
        return part

    @reporting_damage()
    def drop(self, kind: str) -> bool:
        """Remove the workbook's parts of one kind. Return whether it had any."""
        parts = list(self.related(self.workbook, kind))
        found = (x for x in self.relations(self.workbook) if x.get("Type").endswith(f"/{kind}"))
        self.remove_relations(self.workbook, {each.get("Id") for each in found})
        for part in parts:
            self._parts.pop(part, None)
            self._parts.pop(_relations_of(part), None)
            self._set_type(part, None)
        return bool(parts)

    def save(self, file: BinaryIO) -> None:
        """Write an ordinary workbook, also from a template or one that allowed macros."""
        self._set_type(self.workbook, _TYPE.format("sheet.main"))
        packed = io.BytesIO()
        with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
            for name, content in self._parts.items():
                is_changed = name in self._changed
                archive.writestr(name, _serialised(self._parsed[name]) if is_changed else content)
        file.write(packed.getbuffer())

    def _set_type(self, part: str, content_type: str | None) -> None:
        root = self.edit(_CONTENT_TYPES)
        for each in root.xpath("*[@PartName = $name]", name=f"/{part}"):
            root.remove(each)
        if content_type:
            tag = root.tag.replace("Types", "Override")
            etree.SubElement(root, tag, PartName=f"/{part}", ContentType=content_type)


def rows_of(sheet: Element) -> Iterator[tuple[int, Element]]:
    """Yield a sheet's rows with their numbers, which a writer may have left out."""
    number = 0
    for row in sheet.find(f"{MAIN}sheetData").iterfind(f"{MAIN}row"):
        number = int(row.get("r", number + 1))
        yield number, row


def cells_of(row: Element) -> Iterator[tuple[int, Element]]:
    """Yield a row's cells with their columns, counted from 0."""
    column = -1
    for cell in row.iterfind(f"{MAIN}c"):
        column = place_of(name)[1] if (name := cell.get("r")) else column + 1
        yield column, cell


def place_of(name: str) -> tuple[int, int]:
    """Return the row's number and the column of a cell such as "B7": 7 and 1."""
    letters = name.replace("$", "").rstrip("0123456789")
    return int(name.replace("$", "")[len(letters) :] or 0), column_index(letters)


def corners_of(area: str) -> tuple[tuple[int, int], tuple[int, int]]:
    first, _, last = area.partition(":")
    return place_of(first), place_of(last or first)


@reporting_damage()
def merged_areas(sheet: Element) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    return [corners_of(x.get("ref")) for x in sheet.iterfind(f"{MAIN}mergeCells/{MAIN}mergeCell")]


def _relations_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _resolved(source: str, target: str) -> str:
    joined = posixpath.join("/", posixpath.dirname(source), unquote(target))
    return posixpath.normpath(joined).lstrip("/")


def _serialised(root: Element) -> bytes:
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True))
