"""Tables with a column, or a pair of columns, for each level."""

import logging
import re
from itertools import pairwise

from whodoes.ontology.cleaning import clean_codes, clean_labels, read_note
from whodoes.ontology.codes import are_codes, is_code
from whodoes.ontology.entries import ConceptEntry
from whodoes.ontology.paths import PathTree, Step
from whodoes.ontology.tabular.column_roles import Level

log = logging.getLogger(__name__)

_UNDECIDED = re.compile(
    r"[(<\[]?(?:t\.?b\.?[acd]\.?|to ?do|\?+|not applicable"
    r"|to be (?:advised|confirmed|decided|defined|determined))[)>\]?]?",
    re.IGNORECASE,
)


def read_levels(levels: list[Level], rows: list[ConceptEntry]) -> list[ConceptEntry]:
    """Read each row as a path. `rows` hold what the other columns say of the path's end."""
    tree = PathTree()
    columns = _with_zeros([_steps(level, len(rows)) for level in levels])
    last: list[Step] = []
    undecided = []
    for index, (row, *cells) in enumerate(zip(rows, *columns, strict=True)):
        filled = [depth for depth, cell in enumerate(cells) if any(cell)]
        if not filled and not (row.label and last):
            continue
        if filled and _is_total(cells[filled[-1]][1], last):
            continue
        if not row.label and _is_definition(cells, last) and (path := _path(last, row)):
            entry = tree.add(path, row.place)
            entry.definition = entry.definition or read_note(cells[-1][1])[0]
            continue
        # Cells to the left are empty where they are merged, or would repeat the row above.
        start = filled[0] if filled else len(levels)
        last = [*(last + [("", "")] * start)[:start], *cells[start:]]
        if any(_is_undecided(cells[depth]) for depth in filled):
            undecided.append(row)
        if not (path := _path(last, row)):
            continue
        if not row.label and _is_undecided(cells[filled[-1]]):
            tree.add(path, row.place)  # the row's id and texts are not those of the level above
        else:
            tree.add(path, row.place, row.id).take_texts(row)
        for depth in filled:
            notes = levels[depth].definition
            if notes and notes.values[index] and not _is_undecided(cells[depth]):
                entry = tree.add(_path(last[: depth + 1], ConceptEntry("", "", "")), row.place)
                entry.definition = entry.definition or read_note(notes.values[index])[0]
    if undecided:
        log.warning(
            "%s: a level is still to be decided, so it is left out. Rows like it: %s.",
            *(undecided[0].place, len(undecided)),
        )
    return tree.entries()


def _is_undecided(step: Step) -> bool:
    """Unlike an empty cell, "TBD" does not stand for the cell above it."""
    code, label = step
    return bool(_UNDECIDED.fullmatch(label or code)) and not (label and code[-1:].isdigit())


def _is_total(label: str, above: list[Step]) -> bool:
    """Recognise the rows that a pivot table adds: "Road Total" below "Road", and "Grand Total"."""
    summed, _, word = label.rpartition(" ")
    return word == "Total" and (summed == "Grand" or any(summed == name for _, name in above))


def _is_definition(cells: list[Step], above: list[Step]) -> bool:
    """Tell a sentence with no code, which some publishers put in the row below a title."""
    *upper, (code, text) = cells
    is_alone = not code and not any(map(any, upper))
    return is_alone and bool(above and above[-1][0]) and len(text.split()) > 4


def _steps(level: Level, count: int) -> list[Step]:
    blank = [""] * count
    codes = clean_codes(level.code.values) if level.code else blank
    if are_codes(codes):
        codes = [code if is_code(code) else "" for code in codes]  # a note below the table
    return list(zip(codes, clean_labels(level.label.values) if level.label else blank, strict=True))


def _with_zeros(columns: list[list[Step]]) -> list[list[Step]]:
    """Put back the zeros that a spreadsheet drops, if group 011 has become division 11."""
    numbers = [{code for code, _ in column if code.isdigit()} for column in columns]
    widths = [max(map(len, codes), default=0) for codes in numbers]
    if not any(
        upper & lower and narrow < wide and all(len(code) >= wide - 1 for code in lower)
        for (upper, narrow), (lower, wide) in pairwise(zip(numbers, widths, strict=True))
        if narrow > 1
    ):
        return columns
    return [
        [(code.zfill(width) if code.isdigit() else code, label) for code, label in column]
        for column, width in zip(columns, widths, strict=True)
    ]


def _path(cells: list[Step], row: ConceptEntry) -> list[Step]:
    path: list[Step] = []
    for step in filter(any, cells):
        # A short branch may be repeated to fill the levels.
        if step not in path[-1:] and not _is_undecided(step):
            path.append(step)
    if not row.label:
        return path
    code, label = path[-1] if path else ("", "")
    if label:
        same = label.casefold() == row.label.casefold() and (not code or row.id in ("", code))
    else:
        same = bool(code) and (not row.id or _digits(row.id) == _digits(code))
    return [*path[:-1], (code, row.label)] if same else [*path, (row.id, row.label)]


def _digits(code: str) -> str:
    return "".join(filter(str.isalnum, code))
