"""Writing the user's table back with concept columns added, as CSV or xlsx."""

import csv
import io
import re
from collections.abc import Sequence

from whodoes.classify.matcher import Classification
from whodoes.model import Match
from whodoes.tables import Table
from whodoes.tables.writing import escape_formula, write_xlsx

_COLUMNS = (
    "concept_id",
    "concept",
    "score",
    "other_concepts",
    "evidence",
    "nearest",
    "surely_within",
)
# only numbers that survive a round trip, so no code or phone is altered
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,8})(\.\d{0,8}[1-9])?")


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
        near = [_named(match) for match in answer.ranked[:1] if round(match.score, 2)]
        return ["", "", "", "", "", "".join(near), ""]
    best, *others = answer.matched
    more = " | ".join(map(_named, others))
    sure = best.sure["label"] if best.sure else ""
    phrase = str(best.evidence.get("phrase") or best.evidence.get("reason", ""))
    return [best.concept_id, best.label, f"{round(best.score, 2):g}", more, phrase, "", sure]


def _named(match: Match) -> str:
    same = match.concept_id.casefold() == match.label.casefold()
    return match.label if same else f"{match.concept_id} {match.label}"


def to_csv(rows: Sequence[Sequence[str]]) -> str:
    """Write CSV in which no cell opens as a formula. The user's numbers and codes stay as typed."""
    text = io.StringIO()
    csv.writer(text).writerows(map(escape_formula, row) for row in rows)
    return text.getvalue()


def to_xlsx(rows: Sequence[Sequence[str]]) -> bytes:
    header, *body = rows
    codes = len(header) - len(_COLUMNS)
    typed = (
        [float(c) if n != codes and _NUMBER.fullmatch(c) else c for n, c in enumerate(row)]
        for row in body
    )
    widths = {n: min(2 + max(len(row[n]) for row in rows), 55) for n in range(len(header))}
    content = io.BytesIO()
    write_xlsx([header, *typed], content, widths)
    return content.getvalue()
