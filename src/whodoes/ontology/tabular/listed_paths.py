"""Tables whose paths are lists, as in Overture's categories: `roofer; [trades,roofer]`."""

import re
from collections.abc import Sequence

from whodoes.ontology.codes import is_code
from whodoes.ontology.entries import ConceptEntry, one_line
from whodoes.ontology.paths import PathTree, Step
from whodoes.ontology.tabular.headers import read_heading
from whodoes.tables import Row, Sheet, name_key

_UNQUOTED = re.compile(r'(^|[,;\t|]) *(\[[^\[\]"\r\n]*\]) *(?=[,;\t|]|\r?$)', re.MULTILINE)
_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^,'"\s][^,]*)""")
_SLUG = re.compile(r"[a-z0-9]+(?:[_'&.-]+[a-z0-9]+)*")


def with_quoted_lists(text: str) -> str | None:
    """If most lines have a list as a cell, return the text with the commas in those protected."""
    quoted, count = _UNQUOTED.subn(r'\1"\2"', text)
    is_deep = any("," in cell for _, cell in _UNQUOTED.findall(text[:200_000]))
    return quoted if is_deep and count > len(text.strip().splitlines()) / 2 else None


def read_listed_paths(sheet: Sheet) -> list[ConceptEntry] | None:
    """Return None unless a column has lists that are paths, and not lists of keywords."""
    for column in range(sheet.width):
        rows = [row for row in sheet.rows if _is_list(row.cells[column])]
        if len(rows) > len(sheet.rows) / 2:
            paths = [_items(row.cells[column]) for row in rows]
            above = sheet.rows[: sheet.rows.index(rows[0])]
            roles = [
                read_heading(x).role for x in (above[-1].cells if above else [""] * sheet.width)
            ]
            if roles[column] in ("", "id", "label") and _form_a_tree(paths):
                return _entries(sheet, rows, paths, column, roles)
    return None


def _is_list(cell: str) -> bool:
    return cell.startswith("[") and cell.endswith("]")


def _items(cell: str) -> list[str]:
    return [item for found in _ITEM.findall(cell[1:-1]) if (item := one_line("".join(found)))]


def _form_a_tree(paths: Sequence[list[str]]) -> bool:
    tops = [path[0] for path in paths if path]
    return any(path[1:] for path in paths) and len(set(tops)) < len(tops)


def _step(name: str) -> Step:
    """A name such as "home_service" is an id, from which the label is made."""
    return (name, name.replace("_", " ").capitalize()) if _SLUG.fullmatch(name) else ("", name)


def _entries(
    sheet: Sheet, rows: list[Row], paths: list[list[str]], column: int, roles: list[str]
) -> list[ConceptEntry]:
    others = [at for at in range(sheet.width) if at != column]
    naming = [at for at in others if roles[at] in ("", "id", "label")]
    tree = PathTree()
    for row, path in zip(rows, paths, strict=True):
        cells = [row.cells[at] for at in naming if row.cells[at]]
        code = next((cell for cell in cells if is_code(cell) and cell[-1].isdigit()), "")
        names = [cell for cell in cells if cell != code]
        steps = list(map(_step, path))
        # A path leads to the row's own concept, or to the one above it.
        if names and name_key(names[0]) not in map(name_key, path[-1:]):
            steps.append(_step(names[0]))
        if not steps:
            continue
        entry = tree.add(steps, sheet.place(row), code)
        labels = (row.cells[at] for at in naming if roles[at] == "label")
        entry.label = next((x for x in labels if not _SLUG.fullmatch(x)), "") or entry.label
        for at in others:
            if roles[at] in ("definition", "description"):
                entry.definition = entry.definition or one_line(row.cells[at])
            elif roles[at] in ("synonyms", "descriptions"):
                texts = entry.alt_labels if roles[at] == "synonyms" else entry.descriptions
                texts += map(one_line, re.split("[|;]", row.cells[at]))
    return tree.entries()
