"""Finding each row's parent from a column of parents or depths, or from its indentation."""

import re
from collections.abc import Sequence
from itertools import pairwise

from whodoes.ontology.entries import ConceptEntry, link, one_line, slug
from whodoes.ontology.outline import split_list
from whodoes.ontology.tabular.column_roles import ColumnRoles
from whodoes.ontology.tabular.grid import Grid, SheetColumn
from whodoes.ontology.vocabulary import OWL

_DASHES = re.compile(r"(?:[-–—]\s?)++(?!\d)|(?:\.\s?){2,}+")
_NO_PARENT = {"0", "-1", "root", "top", "total", "thing", "owl:thing", f"{OWL.lower()}thing"}


def parents_by_column(
    rows: dict[int, ConceptEntry], grid: Grid, layout: ColumnRoles
) -> list[ConceptEntry]:
    """A parent may be given by its id, by its value in another id column, or by its label."""
    entries = link([(entry, None) for entry in rows.values()])
    column, names = max(
        (
            (column, names)
            for column in layout.parents
            for names in _name_lookups(rows, grid, layout)
        ),
        key=lambda pair: sum(_key(value) in pair[1] for value in pair[0].values),
    )
    # "Parent 1" and "Parent 2" are two parents. "Parent code" and "Parent title" are one.
    stem = column.heading.words.rstrip("0123456789 ")
    columns = [c for c in layout.parents if c.heading.words.rstrip("0123456789 ") == stem]
    ids = {entry.id for entry in entries}
    for index, entry in rows.items():
        for cell in (column.values[index] for column in columns):
            for name in _split(one_line(cell), names, grid.is_own):
                code = name.partition(" - ")[0]  # as in "49 - Land transport"
                parent = name if name in ids else names.get(_key(name)) or names.get(_key(code))
                if parent is None and (name.lower() in _NO_PARENT or name in grid.scheme_names):
                    continue
                entry.parents.append(parent or name)
    if not all(entry.parents for entry in entries):
        return entries
    # With no cell empty, each top concept is its own parent, or has no row of its own.
    for entry in entries:
        entry.parents = [parent for parent in entry.parents if parent != entry.id]
    if layout.id or not all(entry.parents for entry in entries):
        return entries
    tops: dict[str, ConceptEntry] = {}
    for entry in entries:
        for number, name in enumerate(entry.parents):
            if name not in ids:
                top = tops.setdefault(slug(name), ConceptEntry(slug(name), name, entry.place))
                entry.parents[number] = top.id
    return [*tops.values(), *entries]


def _name_lookups(
    rows: dict[int, ConceptEntry], grid: Grid, layout: ColumnRoles
) -> list[dict[str, str]]:
    """Return each way to name a row, as a map from the name to its id."""
    labels = {_key(entry.label): entry.id for entry in reversed(rows.values())}
    namings = [labels | {_key(entry.id): entry.id for entry in rows.values()}]
    for column in grid.columns:
        if column.heading.role == "id" and column is not layout.id:
            namings.append({_key(column.values[n]): entry.id for n, entry in rows.items()})
    return [{name: to for name, to in naming.items() if name} for naming in namings]


def _key(name: str) -> str:
    """A spreadsheet may have made 1 or 1.0 of the code 01, and 1,1 of 1.1."""
    return name.casefold().replace(",", ".").removesuffix(".0").lstrip("0") or name


def _split(cell: str, names: dict[str, str], verbatim: bool) -> list[str]:
    if verbatim or not cell:
        return split_list(cell)
    if _key(cell) in names:
        return [cell]
    parts = [part.strip() for part in re.split("[|;]" if re.search("[|;]", cell) else ",", cell)]
    return list(filter(None, parts)) if any(_key(part) in names for part in parts) else [cell]


def parents_by_depth(entries: list[ConceptEntry], depths: list[int]) -> list[ConceptEntry | None]:
    """Put each row under the last one of a higher level."""
    parents: list[ConceptEntry | None] = []
    above: list[tuple[int, ConceptEntry]] = []
    for entry, depth in zip(entries, depths, strict=True):
        while above and above[-1][0] >= depth:
            above.pop()
        parents.append(above[-1][1] if above else None)
        above.append((depth, entry))
    return parents


def in_tree_order(depths: list[int]) -> bool:
    """Tell whether a column of depths follows the tree, or the rows are sorted otherwise."""
    is_by_level = not any(a > b for a, b in pairwise(depths)) and depths[1:2] == depths[:1]
    return not is_by_level and depths[0] == min(depths)


def indentation(grid: Grid, label: SheetColumn) -> list[int] | None:
    """Return each row's indentation in spaces or dashes, or None if it shows no hierarchy."""
    numbers = [row.number for row in grid.rows]
    # The grid takes a cell of dashes for a placeholder, but the sheet still has it.
    written = {row.number: row.cells for row in grid.sheet.rows}
    for column in grid.columns:
        if column.holds(r"[-–—\s]+") and column.index < grid.sheet.width:
            depths = [_dashes(written[number][column.index]) for number in numbers]
            if len(set(depths)) > 2 or column.heading.role == "depth":
                return depths if any(depths) else None
    if _is_graded(depths := list(map(_dashes, label.values)), step=1):
        return depths
    spaces = [grid.sheet.indents.get((number, label.index), 0) for number in numbers]
    return spaces if _is_graded(spaces, step=2) else None  # a single space is a typo


def _dashes(text: str) -> int:
    return len("".join(found[0].split())) if (found := _DASHES.match(text)) else 0


def _is_graded(depths: Sequence[int], step: int) -> bool:
    top = min(depths)
    return max(depths) - top >= step and sum(depth > top for depth in depths) >= len(depths) / 5
