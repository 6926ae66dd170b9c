"""Turning the rows of a taxonomy's table into entries."""

import logging
import re
import shlex
from collections.abc import Sequence

from whodoes.errors import OntologyError, Setting, UsageError
from whodoes.ontology.cleaning import clean_codes, clean_labels, read_note, without_codes
from whodoes.ontology.codes import are_codes, implied_parents, is_code, restore_zeros
from whodoes.ontology.entries import ConceptEntry, ReadingOptions, link, one_line, slug
from whodoes.ontology.outline import split_list, unescape
from whodoes.ontology.paths import PathTree, leading_ids, path_separator, split_path
from whodoes.ontology.tabular.column_roles import ColumnRoles, find_column_roles
from whodoes.ontology.tabular.grid import Grid, SheetColumn
from whodoes.ontology.tabular.levels import read_levels
from whodoes.ontology.tabular.listed_paths import read_listed_paths
from whodoes.ontology.tabular.parents import (
    in_tree_order,
    indentation,
    parents_by_column,
    parents_by_depth,
)
from whodoes.tables import Sheet

log = logging.getLogger(__name__)


def read_tables(sheets: Sequence[Sheet], reading: ReadingOptions) -> list[ConceptEntry]:
    """Read the first sheet that is a hierarchy, or else the longest list."""
    found: list[tuple[Sheet, list[ConceptEntry]]] = []
    errors = []
    given = [name for names in reading.columns.values() for name in names]
    for sheet in sheets:
        if not given and (listed := read_listed_paths(sheet)):
            return listed
        if not sheet.rows or not (grid := Grid(sheet, given, reading.language)).rows:
            continue
        try:
            layout = find_column_roles(grid, reading)
            entries = _read_grid(grid, layout)
        except (OntologyError, UsageError) as error:
            errors.append((len(sheet.rows), error))
            continue
        found.append((sheet, entries))
        # Indented notes on a cover sheet have neither a header nor codes.
        declared = grid.has_header or layout.id or any(level.code for level in layout.levels)
        if declared and any(entry.parents for entry in entries):
            found, errors = found[-1:], []
            break
    best = max(found, key=lambda pair: len(pair[1]), default=None)
    size, fault = max(errors, key=lambda pair: pair[0], default=(0, None))
    if fault and size > len(best[1] if best else ()):
        raise fault
    if best and len(sheets) > 1:
        log.info("Reading the sheet %r. To choose another, use %s.", best[0].name, Setting("sheet"))
    return best[1] if best else []


def _read_grid(grid: Grid, layout: ColumnRoles) -> list[ConceptEntry]:
    rows = _row_entries(grid, layout)
    if grid.is_own and not layout.parents:  # a flat list, whatever its ids and labels look like
        return link([(row, None) for row in _concept_rows(rows, grid, layout).values()])
    if layout.path:
        return _by_paths(_concept_rows(rows, grid, layout), layout.path, layout)
    if _has_levels(layout, rows):
        return read_levels(layout.levels, rows)
    if layout.parents:
        return parents_by_column(_concept_rows(rows, grid, layout), grid, layout)
    if layout.depth:
        depths = [int(value or 0) for value in layout.depth.values]
    else:
        depths = (indentation(grid, layout.label) if layout.label else None) or []
    kept = _concept_rows(rows, grid, layout, depths)
    entries = _by_codes_and_depth(kept, depths, layout)
    if layout.spare and not any(entry.parents for entry in entries):
        log.warning(
            "%s: reading a flat list. If %r groups it, add %s level=%s.",
            *(grid.place, layout.spare.name, Setting("columns"), shlex.quote(layout.spare.name)),
        )
    return entries


def _by_paths(
    rows: dict[int, ConceptEntry], column: SheetColumn, layout: ColumnRoles
) -> list[ConceptEntry]:
    """A path leads to the row's own concept, or to the one above it."""
    separator = path_separator(column.values)
    assert separator is not None
    tree = PathTree()
    for index, row in rows.items():
        own = row.label if column is layout.label else column.values[index]
        steps = split_path(own, separator)
        if column is not layout.label and (not steps or slug(steps[-1][1]) != slug(row.label)):
            steps.append(("", row.label))
        if steps:
            tree.add(steps, row.place, row.id).take_texts(row)
    return tree.entries()


def _by_codes_and_depth(
    rows: dict[int, ConceptEntry], depths: list[int], layout: ColumnRoles
) -> list[ConceptEntry]:
    entries = list(rows.values())
    if not layout.id:
        for entry, pair in zip(entries, leading_ids([e.label for e in entries]), strict=True):
            entry.id, entry.label = pair
    for entry, code in zip(entries, restore_zeros([e.id for e in entries]), strict=True):
        entry.id = code
    implied = implied_parents([entry.id for entry in entries if is_code(entry.id)])
    above: list[ConceptEntry | None] = [None] * len(entries)
    depths = [depths[index] for index in rows] if depths else []
    if depths and (not layout.depth or in_tree_order(depths)):
        shown = parents_by_depth(entries, depths)
        # Indentation counts only if it places a row that the codes do not.
        pairs = list(zip(entries, shown, strict=True))
        if layout.depth or any(parent and entry.id not in implied for entry, parent in pairs):
            above = shown
            # A tariff's chapters and headings have no dashes, so their codes still count.
            tops = {entry.id for entry, parent in pairs if not parent}
            implied = {code: up for code, up in implied.items() if code in tops and up in tops}
    for entry in entries:
        entry.parents = [implied[entry.id]] if entry.id in implied else []
    for parent in filter(None, above):
        parent.label = parent.label.rstrip(" :") or parent.label
    return link(list(zip(entries, above, strict=True)))


def _has_levels(layout: ColumnRoles, rows: list[ConceptEntry]) -> bool:
    """A lone column such as "Section" counts for less than codes that give the whole hierarchy."""
    if len(layout.levels) != 1 or not layout.id or not layout.label:
        return bool(layout.levels)
    ids = [row.id for row in rows if is_code(row.id)]
    return layout.levels[0].label is not None and len(implied_parents(ids)) < len(ids) / 2


def _row_entries(grid: Grid, layout: ColumnRoles) -> list[ConceptEntry]:
    """Read what each row says of its own concept."""
    blank = [""] * len(grid.rows)
    ids = layout.id.values if layout.id else blank
    labels = layout.label.values if layout.label else blank
    if grid.is_own:
        ids, labels = ([unescape(one_line(text)) for text in texts] for texts in (ids, labels))
    else:
        ids = clean_codes(ids)
        labels = without_codes(clean_labels(labels), ids)
    entries = [
        ConceptEntry(code, label, grid.sheet.place(row))
        for code, label, row in zip(ids, labels, grid.rows, strict=True)
    ]
    for role, columns in layout.texts.items():
        for column in columns:
            for entry, text in zip(entries, column.values, strict=True):
                if text:
                    _add_text(entry, role, text, grid.is_own)
    return entries


def _add_text(entry: ConceptEntry, role: str, text: str, verbatim: bool) -> None:
    if role == "definition":
        definition, examples = (unescape(one_line(text)), []) if verbatim else read_note(text)
        if verbatim or definition.casefold() != entry.label.casefold():
            entry.definition = f"{entry.definition} {definition}".strip()
        entry.descriptions += examples
        return
    if verbatim or "|" in text:
        items = split_list(one_line(text))
    else:
        items = [one_line(item).lstrip("-•* ") for item in re.split(r"[;\r\n]", text)]
        items = [item for item in items if not item.endswith(":")]
    lists = {"synonyms": entry.alt_labels, "descriptions": entry.descriptions}
    lists.get(role, entry.learned_descriptions).extend(items)


def _concept_rows(
    rows: list[ConceptEntry], grid: Grid, layout: ColumnRoles, depths: Sequence[int] = ()
) -> dict[int, ConceptEntry]:
    """Return the rows that are concepts, by position: not notes, totals or the scheme's name."""
    coded = layout.id is not None and are_codes(layout.id.values)
    with_ids = [index for index, row in enumerate(rows) if row.id and row.label]
    top = min(depths, default=0)
    kept = {}
    for index, row in enumerate(rows):
        placed = any(column.values[index] for column in layout.parents)
        if depths and row.label:  # an indented row, or heads such rows, needs no code
            placed = max(depths[index : index + (1 if layout.depth else 2)]) > top
        is_note = not is_code(row.id) and (" " in row.id or row.id.endswith(":"))
        if coded and not grid.is_own and row.id.upper() == "TOTAL":
            grid.scheme_names.add(row.id)
        elif not row.label:
            if placed or (row.id and not is_note and with_ids[:1] < [index] < with_ids[-1:]):
                raise OntologyError(f"{row.place}: the label is empty. Add it, or delete the row.")
        elif coded and not placed and not grid.is_own and (is_note or not row.id):
            grid.scheme_names.add(row.id or row.label)
            if with_ids[:1] < [index] < with_ids[-1:]:
                log.warning("%s: %r has no code, so it is left out.", row.place, row.label)
        else:
            kept[index] = row
    return kept
