"""Giving a table back with concept columns added."""

import csv
import io
import re
from collections.abc import Sequence

from whodoes.classify.matcher import Classification
from whodoes.errors import FileError
from whodoes.tables import Table

_COLUMNS = ("concept_id", "concept", "score", "other_concepts", "evidence", "nearest")
_FORMULA = re.compile(r"[=+\-@\t\r](?![\d\s().,-]*$)")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,8})(\.\d{0,8}[1-9])?")  # no code or phone is changed by this


def with_concepts(table: Table, answers: Sequence[Classification]) -> list[list[str]]:
    """Return the header and the rows, each followed by its concepts."""
    taken = {cell.casefold() for cell in table.header.cells}
    prefix = ""
    while not taken.isdisjoint(prefix + name for name in _COLUMNS):
        prefix += "new_"
    rows = [[*table.header.cells, *(prefix + name for name in _COLUMNS)]]
    for row, answer in zip(table.rows, answers, strict=True):
        rows.append([*row.cells, *_cells(answer)])
    return rows


def _cells(answer: Classification) -> list[str]:
    if not answer.matched:
        near = [f"{m.concept_id} {m.label}" for m in answer.ranked[:1] if round(m.score, 2)]
        return ["", "", "", "", "", "".join(near)]
    best, *others = answer.matched
    more = " | ".join(f"{match.concept_id} {match.label}" for match in others)
    phrase = str(best.evidence.get("phrase", ""))
    return [best.concept_id, best.label, f"{round(best.score, 2):g}", more, phrase, ""]


def to_csv(rows: Sequence[Sequence[str]]) -> str:
    """Write CSV in which no cell opens as a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(
        ["'" + cell if _FORMULA.match(cell) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def to_xlsx(rows: Sequence[Sequence[str]]) -> bytes:
    from xlsxwriter import Workbook

    content = io.BytesIO()
    codes = len(rows[0]) - len(_COLUMNS)
    with Workbook(content, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if number and column != codes and _NUMBER.fullmatch(cell):
                    sheet.write_number(number, column, float(cell))
                elif cell and sheet.write_string(number, column, cell, None if number else bold):
                    raise FileError(f"Row {number + 1} is too large for xlsx. Write CSV instead.")
        sheet.freeze_panes(1, 0)
        sheet.autofit(400)
    return content.getvalue()
