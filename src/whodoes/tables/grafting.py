"""Adding columns and sheets to a user's workbook, and keeping all else that it holds.

Loading and saving it with openpyxl would drop the values of its formulas, its charts and its
pictures. So the additions are made in a workbook of their own, and their XML is moved over.
"""

from collections.abc import Collection
from copy import deepcopy
from functools import cache

from lxml import etree
from openpyxl.utils import get_column_letter

from whodoes.tables.packages import (
    MAIN,
    RELATION_ID,
    Element,
    Package,
    cells_of,
    corners_of,
    merged_areas,
    reporting_damage,
    rows_of,
)

_FIRST_OWN_FORMAT = 164
_BEFORE_LINKS = (
    *("sheetData", "sheetCalcPr", "sheetProtection", "protectedRanges", "scenarios", "autoFilter"),
    *("sortState", "dataConsolidate", "customSheetViews", "mergeCells", "phoneticPr"),
    *("conditionalFormatting", "dataValidations"),
)
"""The order of a sheet's elements is fixed, and Excel refuses any other."""


@reporting_damage()
def used_width(package: Package, sheet: str, from_row: int) -> int:
    """Return how many columns are taken by values, formulas, or merged cells from a row on."""
    root = package.read(package.sheets[sheet])
    filled = (at for _, row in rows_of(root) for at, cell in cells_of(row) if len(cell))
    merged = (at for _, (last_row, at) in merged_areas(root) if last_row >= from_row)
    return 1 + max(max(filled, default=-1), max(merged, default=-1))


class Graft:
    """Moves parts of `additions`, which openpyxl wrote, into `target`."""

    def __init__(self, target: Package, additions: Package) -> None:
        self._target, self._additions = target, additions
        self._style = cache(self._copy_style)

    @reporting_damage()
    def put_sheet(self, name: str) -> None:
        """Add a whole sheet, or replace the one of this name."""
        part = self._target.sheets.get(name) or self._target.add_sheet(name)
        root = self._additions.read(self._additions.sheets[name])
        self._target.remove_relations(part, {x.get("Id") for x in self._target.relations(part)})
        self._target.put(part, root)
        for view in root.iter(f"{MAIN}sheetView"):
            view.attrib.pop("tabSelected", None)
        for cell in root.iter(f"{MAIN}c"):
            cell.set("s", self._style(cell.get("s", "0")))
        self._relink(name, part, list(root.iter(f"{MAIN}hyperlink")))

    @reporting_damage()
    def put_columns(
        self, name: str, columns: Collection[int], header_rows: Collection[int]
    ) -> None:
        """Replace some columns of a sheet, counted from 0, from its first header on."""
        part = self._target.sheets[name]
        root, new = self._target.edit(part), self._additions.read(self._additions.sheets[name])
        ours, top = set(columns), min(header_rows)
        headings = {
            number: {at: "".join(cell.itertext()) for at, cell in cells_of(row)}
            for number, row in rows_of(new)
            if number in header_rows
        }
        self._put_cells(root, new, ours, top)
        _put_widths(root, new)
        self._put_links(name, part, root, new, ours, top)
        for dimension in root.iterfind(f"{MAIN}dimension"):
            right = max(corners_of(dimension.get("ref"))[1][1], *ours)
            bottom = max(number for number, _ in rows_of(root))
            dimension.set("ref", f"A1:{get_column_letter(right + 1)}{bottom}")
        # A filter or a table that ended before our columns would sort the rows without them.
        for each in root.iterfind(f"{MAIN}autoFilter"):
            _widen(each, headings)
        for table in self._target.related(part, "table"):
            _widen_table(self._target.edit(table), headings)

    def _put_cells(self, root: Element, new: Element, ours: set[int], top: int) -> None:
        data, rows = root.find(f"{MAIN}sheetData"), dict(rows_of(root))
        added = dict(rows_of(new))
        for number in added.keys() - rows.keys():
            rows[number] = etree.Element(f"{MAIN}row")
        for number, row in rows.items():
            row.set("r", str(number))
            if number < top:
                continue
            cells = dict(cells_of(row))
            old = [cells.pop(at) for at in ours & cells.keys()]
            if any(cell.find(f"{MAIN}f") is not None for cell in old):
                self._target.drop("calcChain")  # Excel builds it again
            own = next((cell.get("s", "0") for cell in cells.values() if len(cell)), "0")
            for at, cell in cells_of(added[number]) if number in added else ():
                cell.set("s", self._style(cell.get("s", "0"), own))
                cells[at] = cell
            for at, cell in cells.items():
                if "r" not in cell.attrib:
                    cell.set("r", f"{get_column_letter(at + 1)}{number}")
            row[:] = [*(cells[at] for at in sorted(cells)), *row.iterfind(f"{MAIN}extLst")]
            row.attrib.pop("spans", None)
            height = float(added[number].get("ht", 0)) if number in added else 0
            if height > float(row.get("ht", 20)):
                row.attrib.update({"ht": f"{height:g}", "customHeight": "1"})
        data[:] = [rows[number] for number in sorted(rows)]

    def _put_links(
        self, name: str, part: str, root: Element, new: Element, ours: set[int], top: int
    ) -> None:
        if (links := root.find(f"{MAIN}hyperlinks")) is None:
            links = etree.Element(f"{MAIN}hyperlinks")
            before = {MAIN + tag for tag in _BEFORE_LINKS}
            [each for each in root if each.tag in before][-1].addnext(links)
        places = ((link, *corners_of(link.get("ref"))[0]) for link in links.iterfind("*"))
        old = [link for link, number, at in places if at in ours and number >= top]
        for link in old:
            links.remove(link)
        unused = {link.get(RELATION_ID) for link in old} - {x.get(RELATION_ID) for x in links}
        self._target.remove_relations(part, unused)
        added = list(new.iter(f"{MAIN}hyperlink"))
        self._relink(name, part, added)
        links.extend(added)
        if not len(links):
            root.remove(links)

    def _relink(self, name: str, part: str, links: list[Element]) -> None:
        if not links:
            return
        relations = self._additions.relations(self._additions.sheets[name])
        targets = {each.get("Id"): each.get("Target") for each in relations}
        wanted = [targets[link.get(RELATION_ID)] for link in links]
        ids = self._target.add_relations(part, "hyperlink", wanted, TargetMode="External")
        for link, key in zip(links, ids, strict=True):
            link.set(RELATION_ID, key)

    def _copy_style(self, number: str, beside: str | None = None) -> str:
        """Return the target's number for a cell format of the additions.

        In a tall row, its text stands level with that of the target's format `beside`.
        """
        ours = self._additions.read(self._additions.styles)
        theirs = self._target.edit(self._target.styles)
        style = deepcopy(ours.find(f"{MAIN}cellXfs")[int(number)])
        for kind in ("font", "fill", "border"):
            element = ours.find(f"{MAIN}{kind}s")[int(style.get(f"{kind}Id"))]
            style.set(f"{kind}Id", _include(theirs, f"{kind}s", deepcopy(element)))
            style.set(f"apply{kind.title()}", "1")
        for own in ours.xpath("*/*[@formatCode][@numFmtId = $id]", id=style.get("numFmtId")):
            style.set("numFmtId", _number_format(theirs, own.get("formatCode")))
        for alignment in style.iterfind(f"{MAIN}alignment") if beside else ():
            its = "*[local-name() = 'cellXfs']/*[$n + 1]/*/@vertical"
            alignment.set("vertical", next(iter(theirs.xpath(its, n=int(beside or 0))), "bottom"))
        style.attrib.update({"xfId": "0", "applyNumberFormat": "1"})
        return _include(theirs, "cellXfs", style)


def _include(styles: Element, group: str, element: Element) -> str:
    """Return the position of an element in a list of styles, adding it unless it is there."""
    if (parent := styles.find(MAIN + group)) is None:
        return "0"
    known = [_outline(each) for each in parent.iterfind("*")]
    if (outline := _outline(element)) not in known:
        parent.append(element)
        known.append(outline)
        parent.set("count", str(len(known)))
    return str(known.index(outline))


def _outline(element: Element) -> object:
    return [(each.tag, dict(each.attrib)) for each in element.iter("*")]


def _number_format(styles: Element, code: str) -> str:
    if (formats := styles.find(f"{MAIN}numFmts")) is None:
        styles.insert(0, formats := etree.Element(f"{MAIN}numFmts"))
    ids = {each.get("formatCode"): each.get("numFmtId") for each in formats.iterfind("*")}
    if code not in ids:
        taken = map(int, styles.xpath("//@numFmtId"))
        ids[code] = str(max(_FIRST_OWN_FORMAT - 1, *taken) + 1)
        etree.SubElement(formats, f"{MAIN}numFmt", numFmtId=ids[code], formatCode=code)
        formats.set("count", str(len(formats)))
    return str(ids[code])


def _put_widths(root: Element, new: Element) -> None:
    """Cut our columns out of the runs of columns that share a format. Runs must not overlap."""
    if (runs := root.find(f"{MAIN}cols")) is None:
        root.find(f"{MAIN}sheetData").addprevious(runs := etree.Element(f"{MAIN}cols"))
    for column in list(new.iter(f"{MAIN}col")):
        first, last = int(column.get("min")), int(column.get("max"))
        for run in runs.xpath("*[@min <= $last and @max >= $first]", first=first, last=last):
            pieces = (int(run.get("min")), first - 1), (last + 1, int(run.get("max")))
            for start, end in pieces:
                if start <= end:
                    etree.SubElement(runs, run.tag, run.attrib, min=str(start), max=str(end))
            runs.remove(run)
        runs.append(column)
    runs[:] = sorted(runs.iterfind("*"), key=lambda run: int(run.get("min")))


def _widen(area: Element, headings: dict[int, dict[int, str]]) -> list[str]:
    """Extend an element's range over our columns right beside it. Return their headings."""
    (top, left), (bottom, right) = corners_of(area.get("ref"))
    added = []
    while heading := headings.get(top, {}).get(right + 1):
        added.append(heading)
        right += 1
    if added:
        start, end = get_column_letter(left + 1), get_column_letter(right + 1)
        area.set("ref", f"{start}{top}:{end}{bottom}")
    return added


def _widen_table(table: Element, headings: dict[int, dict[int, str]]) -> None:
    columns = table.find(f"{MAIN}tableColumns")
    (top, left), _ = corners_of(table.get("ref"))
    if table.get("tableType") == "queryTable" or table.get("headerRowCount") == "0":
        return  # its columns are those of its query, or have no headings
    for at, column in enumerate(columns.iterfind("*"), left):
        column.set("name", headings.get(top, {}).get(at) or column.get("name"))
    for heading in _widen(table, headings):
        number = 1 + max(int(each.get("id")) for each in columns.iterfind("*"))
        etree.SubElement(columns, f"{MAIN}tableColumn", id=str(number), name=heading)
        columns.set("count", str(len(columns)))
    for each in table.iterfind(f"{MAIN}autoFilter"):
        _widen(each, headings)
