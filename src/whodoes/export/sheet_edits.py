"""Finding the cells that a person changed in an exported spreadsheet.

Each is compared with its digest in the `check` column, not with the catalog. So a cell that a
recrawl has outdated since the export does not count as edited.
"""

import logging
import re
from dataclasses import dataclass
from pathlib import Path

from w3lib.encoding import html_to_unicode

from whodoes.errors import Command, FileError, UsageError
from whodoes.export.exporter import By
from whodoes.export.sheets import ALWAYS_CHECKED, CHECKED, DIGEST_LENGTH, digest, plain
from whodoes.files import read_bytes
from whodoes.model import FIELDS
from whodoes.tables import find_table, is_workbook, read_sheets
from whodoes.tables.writing import unguarded

log = logging.getLogger(__name__)

_UNITS: dict[str, By] = {"r": "record", "p": "provider"}
_KINDS = {spec.key: spec.kind for spec in FIELDS.values()}
_RUINED = re.compile(r"\d[.,]\d+E\+\d+|#(?:NAME\?|VALUE!|REF!|DIV/0!|N/A)|#{3,}|Err:\d+", re.I)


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
    """Return the edited rows. The file must have come from the catalog with this `mark`."""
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
        is_whole = len(digests) >= len(ALWAYS_CHECKED) and len(digests[-1]) == DIGEST_LENGTH
        if not is_whole or check[0] not in _UNITS or digests[0] != digest(f"{mark} {number}"):
            raise FileError(
                "%s: the id does not fit the check. Either the file is from another catalog, "
                "or its columns were sorted apart. Nothing was changed. Export it anew.",
                place,
            )
        cells = {}
        for name, exported in zip(CHECKED[1:], digests[1:], strict=False):
            if name in table.columns:
                cell = table.cell(row, name)
                if _KINDS.get(name) == "number":
                    cell = cell.replace(",", ".")  # as much of Europe saves it
                if digest(cell) != exported:
                    cells[name] = unguarded(cell)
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


def _is_lossy(content: bytes) -> bool:
    """Whether the file's encoding may have turned letters into "?", which are then not edits."""
    if is_workbook(content):
        return False
    return content.isascii() or not html_to_unicode(None, content)[0].startswith("utf")
