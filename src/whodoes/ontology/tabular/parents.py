"""Finding each row's parent from a column of parents or depths, or from its indentation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from whodoes.errors import OntologyError
from whodoes.ontology.entries import ConceptEntry, link, one_line, slug
from whodoes.ontology.outline import split_list
from whodoes.ontology.tabular.column_roles import ColumnRoles
from whodoes.ontology.tabular.grid import Grid, SheetColumn
from whodoes.ontology.vocabulary import OWL

_DASHES = re.compile(r"(?:[-–—]\s?)++(?!\d)|(?:\.\s?){2,}+")
_CODE = r"[A-Za-z]?\d+(?:,\d+|(?:\.\d+)*)"
_NO_PARENT = {"0", "-1", "root", "top", "total", "thing", "owl:thing", f"{OWL.lower()}thing"}


def parents_by_column(
    rows: dict[int, ConceptEntry], grid: Grid, layout: ColumnRoles
) -> list[ConceptEntry]:
    """A parent may be given by its id, by its value in another id column, or by its label."""
    entries = link([(entry, None) for entry in rows.values()])
    namings = _namings(rows, grid, layout)
    column, names = max(
        ((column, names) for column in layout.parents for names in namings),
        # Numbers may fit both ids and codes. Then "Parent ID" refers to the column "ID".
        key=lambda pair: (*pair[1].fit(pair[0].values), pair[1].is_named_by(pair[0])),
    )
    # "Parent 1" and "Parent 2" are two parents. "Parent code" and "Parent title" are one.
    stem = column.heading.words.rstrip("0123456789 ")
    columns = [c for c in layout.parents if c.heading.words.rstrip("0123456789 ") == stem]
    ids = {entry.id for entry in entries}
    for index, entry in rows.items():
        for cell in (column.values[index] for column in columns):
            for name in _split(one_line(cell), names, grid.is_own):
                code = name.partition(" - ")[0]  # as in "49 - Land transport"
                parent = names.find(name, entry) or names.find(code, entry)
                parent = parent or (name if name in ids else None)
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


class _Naming:
    """One way to name rows, such as by their codes.

    A name is text: 051 is not 51. But a parent's code may be written without its dots, and a
    spreadsheet may have made 1 or 1.0 of 01, and 1,1 of 1.1.
    """

    def __init__(
        self, named: Iterable[tuple[str, ConceptEntry]], column: SheetColumn | None
    ) -> None:
        self._words = set(column.heading.words.split()) if column else set()
        self._similar: dict[str, list[tuple[str, ConceptEntry]]] = defaultdict(list)
        self._exact: dict[str, ConceptEntry] = {}
        for name, entry in named:
            if name and name not in self._exact:
                self._exact[name] = entry
                self._similar[_loose(name)].append((name, entry))
                if name.endswith(".0") and _digits(name).isdigit():  # group 06.0 is also 060
                    self._similar[_loose(_digits(name))].append((name, entry))

    def __contains__(self, name: str) -> bool:
        return bool(self._candidates(name))

    def _candidates(self, name: str) -> list[tuple[str, ConceptEntry]]:
        """Dots may be missing from a name, but one that it has must be in the row's too."""
        similar = self._similar.get(_loose(name), [])
        written = _number(name)
        return [x for x in similar if "." not in written or _number(x[0]) == written]

    def is_named_by(self, parents: SheetColumn) -> bool:
        return not self._words.isdisjoint(parents.heading.words.split()[-1:])

    def fit(self, names: Sequence[str]) -> tuple[int, int]:
        return sum(map(self.__contains__, names)), sum(name in self._exact for name in names)

    def find(self, name: str, child: ConceptEntry) -> str | None:
        """Return the id of the row that a child names as its parent."""
        similar = self._candidates(name)
        if not similar or (len(similar) == 1 and _number(similar[0][0]) == _number(name)):
            return similar[0][1].id if similar else None
        exact, own = self._exact.get(name), _digits(child.id)
        others = [(text, entry) for text, entry in similar if entry is not child]
        if not re.fullmatch(_CODE, name):
            return (exact or (others or similar)[0][1]).id
        # Of the rows that it may mean, the child's own code begins with the right one.
        above = [entry for _, entry in others if own.startswith(_digits(entry.id))]
        if exact and (exact is child or exact in above or not above):
            return exact.id
        alike = [entry for text, entry in others if _digits(text) == _digits(name)]
        found = list(dict.fromkeys([x for x in above if x in alike] or above or alike))
        if len(similar) == 1:  # 11 stands for 1.1 only if the child's code agrees
            return found[0].id if above else None
        if len(found) != 1:
            meant = " or ".join(repr(text) for text, _ in similar[:5])
            raise OntologyError(
                f"{child.place}: the parent {name!r} may be {meant}. Write it as that row does."
            )
        return found[0].id


def _namings(rows: dict[int, ConceptEntry], grid: Grid, layout: ColumnRoles) -> list[_Naming]:
    ids = [(entry.id, entry) for entry in rows.values()]
    # An id that was made from a label is no second row with that name.
    labels = [(x.label, x) for x in rows.values() if _loose(x.label) != _loose(x.id)]
    namings = [_Naming([*ids, *labels], layout.id)]
    for column in grid.columns:
        if column.heading.role == "id" and column is not layout.id:
            namings.append(_Naming(((column.values[n], x) for n, x in rows.items()), column))
    return namings


def _digits(code: str) -> str:
    return re.sub(r"[., ]", "", code)


def _number(name: str) -> str:
    return name.casefold().replace(",", ".").removesuffix(".0").lstrip("0") or "0"


def _loose(name: str) -> str:
    if not re.fullmatch(_CODE, name):
        return name.casefold()
    return _digits(_number(name)).lstrip("0")


def _split(cell: str, names: _Naming, verbatim: bool) -> list[str]:
    if verbatim or not cell:
        return split_list(cell)
    parts = [part.strip() for part in re.split("[|;]" if re.search("[|;]", cell) else ",", cell)]
    if cell in names:
        return [cell]
    return list(filter(None, parts)) if any(part in names for part in parts) else [cell]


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
