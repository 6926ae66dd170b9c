"""A report's hidden check, by which its edited cells are found later.

A report's columns vary, and may stand beside a user's own. So the check names each column that
was written by a digest of its heading, and follows that with a digest of the cell.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from whodoes.export.columns import Column, column_headed
from whodoes.export.exporter import By
from whodoes.export.sheets import DIGEST_LENGTH, digest, rough_digest
from whodoes.model.own_columns import HIDDEN, without_suffix
from whodoes.tables import name_key
from whodoes.tables.writing import Cell
from whodoes.text.escaping import printable

RECORD_IDS, CONCEPT_IDS, CHECK = HIDDEN
BRANCH_CHECK = "whodoes branch"
REMARKS = (
    *("Date checked", "Differs from the list", "Duplicate of", "Changed since last time"),
    "Remark",
)
"""The columns that an enriched list has among a report's. They cannot be corrected."""
NO_BUSINESS = "none"
"""In a check, the owner of a row that shows no business of the catalog."""

_UNITS: dict[str, By] = {"R": "record", "P": "provider"}
_CHECK = re.compile(r"([RP])([\w.]{4})((?:[\w.]{8})+)(?:~([0-9]{1,15})-([0-9]{1,9}))?")


@dataclass(frozen=True, slots=True)
class Check:
    by: By
    owner: str
    """A digest of the catalog's mark and the row's id."""
    digests: dict[str, str]
    """Of each cell, by its heading's `tag`."""
    branch: tuple[int, int] | None


def check_of(
    by: By, owner: str, tags: Sequence[str], cells: Iterable[Cell], branch: tuple[int, int] | None
) -> str:
    shown = f"~{branch[0]}-{branch[1]}" if branch else ""
    return f"{by[0].upper()}{digest(owner)}{_pairs(tags, cells)}{shown}"


def unstored_check(headings: Iterable[str], cells: Iterable[Cell]) -> str:
    """Return the check of a row with no id. Its edits cannot be stored, but can be reported."""
    return check_of("provider", NO_BUSINESS, list(map(tag, headings)), cells, None)


def with_columns(check: str, headings: Iterable[str], cells: Iterable[Cell]) -> str:
    """Return a check that also covers these cells, which stand among a report's."""
    start, mark, branch = check.partition("~")
    return start + _pairs(map(tag, headings), cells) + mark + branch


def _pairs(tags: Iterable[str], cells: Iterable[Cell]) -> str:
    return "".join([name + _digest(name, cell) for name, cell in zip(tags, cells, strict=False)])


def read_check(text: str) -> Check | None:
    if not (found := _CHECK.fullmatch(text)):
        return None
    parts = re.findall("." * DIGEST_LENGTH, found[3])
    branch = (int(found[4]), int(found[5])) if found[4] else None
    digests = dict(zip(parts[::2], parts[1::2], strict=True))
    return Check(_UNITS[found[1]], found[2], digests, branch)


def is_unchanged(check: Check, heading_tag: str, cell: str) -> bool:
    return _digest(heading_tag, cell) == check.digests[heading_tag]


def tag(heading: str) -> str:
    """Its last letter tells whether the column can be corrected, which needs an exact digest."""
    column = column_of(heading)
    return digest(name_key(heading))[:-1] + ("c" if column and column.is_correctable else "r")


def positions(headings: Sequence[str], check_at: int) -> dict[str, int]:
    """Return each tag's column. Of two with one heading, ours is the nearer before the check."""
    order = sorted(range(len(headings)), key=lambda at: (at > check_at, abs(at - check_at)))
    return {tag(headings[at]): at for at in reversed(order)}


def own_heading(text: str, taken: Collection[str]) -> str:
    """Return one of our headings in a form that is not among the `name_key`s that are taken."""
    return _free(text, "found", taken)


def imported_heading(text: str, taken: Collection[str]) -> str:
    """Return an imported column's heading, which must not pass for one of ours."""
    text = printable(text).strip()[:200]
    is_ours = column_of(text) or without_suffix(text) in (*HIDDEN, BRANCH_CHECK)
    return _free(text, "imported", {*taken, name_key(text)} if is_ours else taken)


def column_of(heading: str) -> Column | None:
    return column_headed(without_suffix(heading))


def _free(text: str, word: str, taken: Collection[str]) -> str:
    others = (f"{text} ({word} {number})" for number in range(2, len(taken) + 3))
    return next(x for x in (text, f"{text} ({word})", *others) if name_key(x) not in taken)


def _digest(heading_tag: str, cell: Cell) -> str:
    return digest(cell) if heading_tag.endswith("c") else rough_digest(cell)
