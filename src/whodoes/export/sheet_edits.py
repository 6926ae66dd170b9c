"""Finding the cells that a person changed in an exported spreadsheet.

Each is compared with its digest in the `check` column, not with the catalog. So a cell that a
recrawl has outdated since the export does not count as edited.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from whodoes.errors import Command, FileError, UsageError
from whodoes.export.exporter import By
from whodoes.export.sheets import (
    ALWAYS_CHECKED,
    CHECKED,
    COLUMNS,
    DIGEST_LENGTH,
    READ_ONLY,
    digest,
    extra_digest,
    plain,
    rough_digest,
)
from whodoes.files import encoding_and_text
from whodoes.model import FIELDS
from whodoes.tables import Row, Sheet, Table, find_table, is_workbook
from whodoes.tables.writing import unescape_cell

_UNITS: dict[str, By] = {"r": "record", "p": "provider"}
_KINDS = {spec.key: spec.kind for spec in FIELDS.values()}
_ID = re.compile(r"[0-9]{1,15}")
_BRANCH = re.compile(r"~([0-9]{1,15})-([0-9]{1,9})$")
_RUINED = re.compile(r"\d[.,]\d+E\+\d+|#(?:NAME\?|VALUE!|REF!|DIV/0!|N/A)|#{3,}|Err:\d+", re.I)


@dataclass(frozen=True, slots=True)
class SheetRow:
    """One exported row, as it came back."""

    place: str
    by: By
    id: int
    check: str
    exported: dict[str, str]
    """The digest of each correctable cell that the sheet still has, as it was exported."""
    cells: dict[str, str]
    """The correctable cells that were changed."""
    read_only: dict[str, str]
    """The other cells that were changed."""
    concept_ids: list[str] | None
    """The row's concepts when it was exported, if that cell is still as it was."""
    record_ids: list[int] | None
    """The same for its records."""
    branch: tuple[int, int] | None
    """One of the `places` of the branch that the row showed, if that was not the first."""


@dataclass(frozen=True, slots=True)
class EditedSheet:
    name: str
    rows: list[SheetRow]
    lossy: bool
    """Whether the file was saved in an encoding that lacks most of the world's letters."""
    added_rows: list[str]
    """The places of the rows that have no check."""
    added_columns: list[str]
    edited_branches: Sequence[str] = ()
    """The places of the rows that were changed on a report's sheet of branches."""
    edited_unstored: Sequence[str] = ()
    """The places of a report's rows that were changed, but show no business of the catalog."""


def read_edits(sheets: Sequence[Sheet], path: Path, mark: str, lossy: bool) -> EditedSheet:
    """Read a plain export that came from the catalog with this `mark`."""
    known = dict.fromkeys(name for columns in COLUMNS.values() for name in columns)
    table = find_table(sheets, {name: [name] for name in known})
    if not table or not {"id", "check"} <= table.columns.keys():
        raise FileError(
            "%s lacks the column id or check. Make corrections in a CSV or xlsx file from %s, "
            "and keep both. For a table of new businesses, use %s.",
            path,
            Command("export"),
            Command("import"),
        )
    rows = [_read_row(table, row, mark, lossy) for row in table.rows if table.cell(row, "check")]
    added = [table.sheet.place(row) for row in table.rows if not table.cell(row, "check")]
    used = {*CHECKED, "check", *(name for row in rows[:1] for name in READ_ONLY[row.by])}
    taken = {at for name, at in table.columns.items() if name in used}
    others, checked = [], [row for row in table.rows if table.cell(row, "check")]
    for at, title in enumerate(table.header.cells):
        if at in taken or not any(row.cells[at] for row in table.rows):
            continue
        filled = [(x, row.cells[at]) for x, row in zip(rows, checked, strict=True) if row.cells[at]]
        edited = [(x, cell) for x, cell in filled if extra_digest(title, cell) not in x.check]
        if len(edited) == len(filled):
            others.append(title)
        else:  # it is an imported column
            for row, cell in edited:
                row.read_only[title] = cell
    return EditedSheet(path.name, rows, lossy, added, others)


def _read_row(table: Table, row: Row, mark: str, lossy: bool) -> SheetRow:
    place, check = table.sheet.place(row), table.cell(row, "check")
    branch = _BRANCH.search(check)
    digests, others = (
        [part[at : at + DIGEST_LENGTH] for at in range(0, len(part), DIGEST_LENGTH)]
        for part in _BRANCH.sub("", check)[1:].partition("~")[::2]
    )
    number = plain(table.cell(row, "id"))
    is_whole = len(digests) >= len(ALWAYS_CHECKED) and len(digests[-1]) == DIGEST_LENGTH
    if not is_whole or check[0] not in _UNITS or digests[0] != digest(f"{mark} {number}"):
        raise misfit(place)
    by = _UNITS[check[0]]
    pairs = zip(CHECKED[1:], digests[1:], strict=False)
    exported = {name: value for name, value in pairs if name in table.columns}
    cells, read_only = {}, {}
    for name, value in exported.items():
        cell = typed(name, table.cell(row, name))
        if digest(cell) != value:
            cells[name] = unescape_cell(cell)
    for name, value in zip(READ_ONLY[by], others, strict=False):
        if name not in table.columns:
            continue
        if rough_digest(cell := table.cell(row, name)) != value and not (lossy and "?" in cell):
            read_only[name] = unescape_cell(cell)

    def intact(name: str) -> list[str] | None:
        is_there = name in table.columns and name in READ_ONLY[by] and name not in read_only
        return split_list(table.cell(row, name)) if is_there else None

    lists = intact("concept_ids"), id_list(intact("record_ids"))
    shown = (int(branch[1]), int(branch[2])) if branch else None
    return SheetRow(place, by, int(number), check, exported, cells, read_only, *lists, shown)


def misfit(place: str) -> FileError:
    return FileError(
        "%s: the id does not fit the check. Either the file is from another catalog, "
        "or its columns were sorted apart. Nothing was changed. Export it anew.",
        place,
    )


def typed(column: str, cell: str) -> str:
    """Much of Europe saves a number with a decimal comma."""
    return cell.replace(",", ".") if _KINDS.get(column) == "number" else cell


def id_list(texts: Sequence[str] | None) -> list[int] | None:
    return [int(key) for key in map(plain, texts or ()) if _ID.fullmatch(key)] or None


def split_list(cell: str) -> list[str]:
    return [unescape_cell(part.strip()) for part in cell.split("|") if part.strip()]


def was_mangled(column: str, cell: str, stored: str, *, lossy: bool) -> bool:
    """Whether a cell is only the stored text after a spreadsheet's conversion.

    Raise `UsageError` for one that was edited and also damaged.
    """
    if _RUINED.fullmatch(cell):
        raise UsageError(
            f"The spreadsheet turned {column} into {cell}. Type it again after an apostrophe."
        )
    if cell.isdecimal() and cell == stored.lstrip("+0"):
        return True
    if not lossy:
        return False
    # Excel saves a letter that the encoding lacks as "?", or as one that looks like it.
    pattern = "".join(
        re.escape(c) if c.isascii() else ".." if c > "\uffff" else "." for c in plain(stored)
    )
    if re.fullmatch(pattern, plain(cell)):
        return True
    is_suspect = not stored.isascii() or (
        _KINDS.get(column) != "url" and re.search(r"\?[\w?]", cell)
    )
    if is_suspect and cell.count("?") > stored.count("?"):
        raise UsageError(f"Letters of {column} were saved as '?'. Save as CSV UTF-8 or as xlsx.")
    return False


def is_lossy(content: bytes) -> bool:
    """Whether the file's encoding may have turned letters into "?", which are then not edits."""
    if is_workbook(content):
        return False
    return content.isascii() or not encoding_and_text(content, None, None)[0].startswith("utf")
