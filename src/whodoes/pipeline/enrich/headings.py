"""The columns that are added to a list, and recognising those that an earlier run added."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from whodoes.export import report_checks as checks
from whodoes.export.columns import REPORT_COLUMNS, Column, choose_columns
from whodoes.export.sheets import digest, rough_digest
from whodoes.model.own_columns import SITE_STATUS, without_suffix
from whodoes.tables import Sheet
from whodoes.tables.styled import Heading

STATUS = Heading(SITE_STATUS, 16)
REMARKS = tuple(map(Heading, checks.REMARKS, (14, 44, 16, 44, 44)))
"""These follow the report's columns."""
TITLE = "Enriched list"
"""The first cell of the summary's sheet."""

_SHEET_CHECK = "whodoes sheet "
_ALWAYS = (
    *("main_activity", "main_activity_id", "score", "evidence", "other_services", "summary"),
    *("name", "phone", "email", "website", "address"),
)
_IF_FILLED = (
    *("other_phones", "other_emails", "branch_count", "closed"),
    *("certifications", "register_numbers", "founded", "rating"),
)


def report_columns(names: Sequence[str] | str | None) -> list[Column]:
    """Return the chosen columns. "default" stands for those that an enriched list usually gets."""
    usual = [REPORT_COLUMNS[key] for key in _ALWAYS]
    usual += [replace(REPORT_COLUMNS[key], optional=True) for key in _IF_FILLED]
    texts = [names] if isinstance(names, str) else names or ["default"]
    chosen: dict[str, Column] = {}
    for name in filter(None, (part.strip() for text in texts for part in text.split(","))):
        for column in usual if name.lower() == "default" else choose_columns(name):
            if column.key not in chosen or not column.optional:
                chosen[column.key] = column
    return list(chosen.values()) or choose_columns(",")


def earlier_columns(sheet: Sheet) -> tuple[int, dict[str, int]]:
    """Return the row of an earlier run's headings, and its columns by heading. Else 0 and none.

    Only the hidden check proves a column ours. The user's own may have the same heading.
    """
    for index, row in enumerate(sheet.rows):
        if not any(cell.startswith(checks.CHECK) for cell in row.cells):
            continue
        titles = list(map(without_suffix, row.cells))
        for at in reversed([n for n, title in enumerate(titles) if title == checks.CHECK]):
            below = (checks.read_check(other.cells[at]) for other in sheet.rows[index + 1 :])
            written = next((set(check.digests) for check in below if check), set())
            columns = (n for tag, n in checks.positions(row.cells, at).items() if tag in written)
            ours = {titles[n]: n for n in sorted(columns)}
            if STATUS.text in ours:
                return row.number, ours | {checks.CHECK: at}
    return 0, {}


def is_added_sheet(sheet: Sheet) -> bool:
    """Whether an earlier run wrote this sheet of branches or its summary."""
    top = sheet.rows[0].cells if sheet.rows and sheet.name is not None else ("",)
    is_summary = top[0] == TITLE and (sheet.name or "").startswith("Summary")
    return is_summary or checks.BRANCH_CHECK in top


def sheet_check(cells: Iterable[object]) -> str:
    """Return the hidden cell of an added sheet. It still fits once the rows have been sorted."""
    texts = (str(cell) for cell in cells if cell not in (None, ""))
    return _SHEET_CHECK + digest(" ".join(sorted(map(rough_digest, texts))))


def is_as_written(sheet: Sheet) -> bool:
    """Whether the cells of an added sheet are those that the earlier run wrote."""
    cells = [cell for row in sheet.rows for cell in row.cells]
    return sheet_check(cell for cell in cells if not cell.startswith(_SHEET_CHECK)) in cells
