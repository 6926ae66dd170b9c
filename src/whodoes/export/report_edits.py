"""Finding the cells that a person changed in a report. `sheet_edits` does so for a plain export."""

from collections.abc import Iterator, Mapping, Sequence

from whodoes.errors import FileError
from whodoes.export import report_checks as checks
from whodoes.export.sheet_edits import EditedSheet, SheetRow, id_list, misfit, split_list, typed
from whodoes.export.sheets import MAIN, digest, plain
from whodoes.model.own_columns import without_suffix
from whodoes.tables import Row, Sheet, Table, find_table
from whodoes.tables.writing import unescape_cell


def read_report(sheets: Sequence[Sheet], mark: str, lossy: bool) -> EditedSheet | None:
    """Return None if no sheet is a report."""
    found = (find_table([sheet], {"check": [checks.CHECK]}) for sheet in sheets)
    if not (tables := [_read_table(table, mark, lossy) for table in found if table]):
        return None
    return EditedSheet(  # an enriched list may have several tables
        sheets[0].path.name,
        [row for table in tables for row in table.rows],
        lossy,
        [place for table in tables for place in table.added_rows],
        list(dict.fromkeys(title for table in tables for title in table.added_columns)),
        list(_edited_branches(sheets)),
        [place for table in tables for place in table.edited_unstored],
    )


def _read_table(table: Table, mark: str, lossy: bool) -> EditedSheet:
    titles = table.header.cells
    # A list that was enriched twice has two sets of our columns. The later one counts.
    at = max(
        (n for n, title in enumerate(titles) if without_suffix(title) == checks.CHECK),
        default=table.columns["check"],
    )
    positions = checks.positions(titles, at)
    rows, unstored, written = [], [], set[str]()
    for row in table.rows:
        if row.cells[at] not in ("", titles[at]):
            if not (check := checks.read_check(row.cells[at])):
                raise misfit(table.sheet.place(row))
            if check.owner != digest(checks.NO_BUSINESS):
                rows.append(_read_row(table, row, check, positions, row.cells[at], mark, lossy))
            elif _is_edited(row, check, positions):
                unstored.append(table.sheet.place(row))
            written |= check.digests.keys()
    _refuse_sorted_apart(rows)
    added = [table.sheet.place(row) for row in table.rows if not row.cells[at]]
    # Columns before ours are the user's own list.
    start = min((positions[tag] for tag in written & positions.keys()), default=len(titles))
    others = [
        title
        for n, title in enumerate(titles)
        if n > start and n != at and checks.tag(title) not in written
        if without_suffix(title) not in checks.REMARKS
        if any(row.cells[n] for row in table.rows)
    ]
    return EditedSheet(table.sheet.path.name, rows, lossy, added, others, (), unstored)


def _is_edited(row: Row, check: checks.Check, positions: Mapping[str, int]) -> bool:
    tags = check.digests.keys() & positions.keys()
    return not all(checks.is_unchanged(check, tag, row.cells[positions[tag]]) for tag in tags)


def _read_row(
    table: Table,
    row: Row,
    check: checks.Check,
    positions: Mapping[str, int],
    text: str,
    mark: str,
    lossy: bool,
) -> SheetRow:
    place = table.sheet.place(row)
    exported, cells, read_only, intact = {}, {}, {}, {}
    number = None
    for tag in (tag for tag in check.digests if tag in positions):
        title, cell = table.header.cells[positions[tag]], row.cells[positions[tag]]
        column = checks.column_of(title)
        if column and column.key == "id":
            number = plain(cell)
        elif column and column.is_correctable:
            exported[column.key] = check.digests[tag]
            if digest(cell := typed(column.key, cell)) != check.digests[tag]:
                cells[column.key] = unescape_cell(cell)
        elif checks.is_unchanged(check, tag, cell):
            intact[without_suffix(title)] = split_list(cell)
        elif not (lossy and "?" in cell):
            read_only[title] = unescape_cell(cell)
    if number is None:
        raise FileError(
            f"{table.sheet.path} lacks the column ID, which tells whose row is whose. "
            "Put it back, or export the report anew."
        )
    if digest(f"{mark} {number}") != check.owner:
        raise misfit(place)
    ids = intact.get(checks.CONCEPT_IDS), id_list(intact.get(checks.RECORD_IDS))
    exported, cells = (dict(sorted(x.items(), key=_main_last)) for x in (exported, cells))
    return SheetRow(
        place, check.by, int(number), text, exported, cells, read_only, *ids, check.branch
    )


def _main_last(item: tuple[str, str]) -> bool:
    """The main activity is stored last, so that it holds whatever the other cells say."""
    return item[0] == MAIN


def _refuse_sorted_apart(rows: Sequence[SheetRow]) -> None:
    """Names that have changed places show that only some of the columns were sorted."""
    renamed = [row for row in rows if "name" in row.cells]
    lost = {row.exported["name"] for row in renamed}
    if (moved := [row for row in renamed if digest(row.cells["name"]) in lost])[1:]:
        raise misfit(moved[0].place)


def _edited_branches(sheets: Sequence[Sheet]) -> Iterator[str]:
    """Yield the place of each row that was changed or added on the sheet of branches."""
    if not (table := find_table(sheets, {"check": [checks.BRANCH_CHECK]})):
        return
    positions = checks.positions(table.header.cells, table.columns["check"])
    for row in table.rows:
        check = checks.read_check(table.cell(row, "check"))
        if not check or _is_edited(row, check, positions):
            yield table.sheet.place(row)
