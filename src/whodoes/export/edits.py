"""Finding the cells that a person changed in an exported spreadsheet.

Each is compared with its digest in the `check` column, not with the catalog. So a cell that a
recrawl has outdated since the export is no edit.
"""

import logging
from dataclasses import dataclass
from pathlib import Path

from whodoes.errors import Command, FileError
from whodoes.export.selection import By
from whodoes.export.sheets import CHECKED, DIGEST_LENGTH, digest, plain
from whodoes.files import read_bytes
from whodoes.tables import find_table, is_workbook, read_sheets
from whodoes.tables.writing import unguarded

log = logging.getLogger(__name__)

_UNITS: dict[str, By] = {"r": "record", "p": "provider"}


@dataclass(frozen=True, slots=True)
class Edit:
    """The changed cells of one row."""

    place: str
    by: By
    id: int
    cells: dict[str, str]
    concept_ids: str | None
    """The row's concepts when it was exported, if that column is still there."""
    lossy: bool
    """Whether the file was saved in an encoding that lacks most of the world's letters."""


def read_edits(path: Path, mark: str) -> list[Edit]:
    """`mark` is that of the catalog, from which the file must have come."""
    table = find_table(read_sheets(path), {n: [n] for n in (*CHECKED, "concept_ids", "check")})
    if not table or not {"id", "check"} <= table.columns.keys():
        raise FileError(
            "%s lacks the column id or check. Make corrections in a CSV or xlsx file from %s, "
            "and keep both. For a table of new businesses, use %s.",
            path,
            Command("export"),
            Command("import"),
        )
    lossy, edits, added = _is_lossy(read_bytes(path)), [], 0
    for row in table.rows:
        place, check = table.sheet.place(row), table.cell(row, "check")
        if not check:
            added += 1
            continue
        digests = [check[at : at + DIGEST_LENGTH] for at in range(1, len(check), DIGEST_LENGTH)]
        number = plain(table.cell(row, "id"))
        is_whole = check[0] in _UNITS and len(check) == 1 + DIGEST_LENGTH * len(CHECKED)
        if not is_whole or digests[0] != digest(f"{mark} {number}"):
            raise FileError(
                "%s: the id does not fit the check. Either the file is from another catalog, "
                "or its columns were sorted apart. Nothing was changed. Export it anew.",
                place,
            )
        cells = {
            name: unguarded(table.cell(row, name))
            for name, exported in zip(CHECKED[1:], digests[1:], strict=True)
            if name in table.columns and digest(table.cell(row, name)) != exported
        }
        if cells:
            before = table.cell(row, "concept_ids") if "concept_ids" in table.columns else None
            edits.append(Edit(place, _UNITS[check[0]], int(number), cells, before, lossy))
    if added:
        log.warning(
            "Rows with no check are left out: %s. To add businesses, use %s.",
            added,
            Command("import"),
        )
    return edits


def _is_lossy(content: bytes) -> bool:
    if is_workbook(content) or content.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        return False
    return content.isascii() or content.decode(errors="ignore").encode() != content
