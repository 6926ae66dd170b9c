"""Giving each column its role: as the user chose, else by its heading, else by its content."""

import logging
import re
from dataclasses import dataclass, field
from itertools import pairwise

from whodoes.errors import OntologyError, Setting, UsageError, unknown_name
from whodoes.ontology.codes import are_codes
from whodoes.ontology.entries import ReadingOptions
from whodoes.ontology.paths import holds_paths_to, path_separator
from whodoes.ontology.tabular.grid import Grid, SheetColumn
from whodoes.ontology.tabular.headers import LANGUAGES
from whodoes.tables import column_index, name_key

log = logging.getLogger(__name__)

ROLES = ("id", "label", "parent", "level", "synonyms", "definition", "descriptions")
_BEST_IDS = ("code", "notation", "id")
_BEST_LABELS = ("pref", "label", "title", "name")
_SHORT = re.compile(r"short|abbr|kurz|court|abr[eé]g|cort[oa]|breve|kort")
_LEADING_CODE = re.compile(r"^(?:[A-Z]|[A-Z]?\d[\d.-]*)[ :–-]+")
_PATH_HEADING = re.compile(r"path|breadcrumb|hierarch|tree|taxonom", re.IGNORECASE)


@dataclass(slots=True)
class Level:
    """One rank of a table that has columns for each."""

    name: str
    code: SheetColumn | None = None
    label: SheetColumn | None = None
    definition: SheetColumn | None = None

    @property
    def key(self) -> SheetColumn:
        """The column that tells its concepts apart."""
        column = self.code or self.label
        assert column is not None
        return column


@dataclass(slots=True)
class ColumnRoles:
    id: SheetColumn | None = None
    label: SheetColumn | None = None
    parents: list[SheetColumn] = field(default_factory=list)
    levels: list[Level] = field(default_factory=list)
    depth: SheetColumn | None = None
    path: SheetColumn | None = None
    spare: SheetColumn | None = None
    """A column that is not used, though its values recur as those of a level do."""
    texts: dict[str, list[SheetColumn]] = field(default_factory=dict)
    """The columns of synonyms, definition, descriptions and learned descriptions."""


def find_column_roles(grid: Grid, reading: ReadingOptions) -> ColumnRoles:
    named = _named(grid, reading)
    taken = [column for columns in named.values() for column in columns]
    free = _in_language([c for c in grid.columns if c not in taken and c.filled], grid, reading)

    def having(*roles: str) -> list[SheetColumn]:
        return [column for column in free if column.heading.role in roles]

    layout = ColumnRoles(
        parents=named.get("parent") or ([] if "level" in named else having("parent"))
    )
    if len(named.get("level", ())) == 1 and named["level"][0].holds(r"\d"):
        layout.depth = named["level"][0]
    elif "level" in named:
        layout.levels = _levels(named["level"], by_heading=False)
    elif not layout.parents:
        layout.levels = _levels(free, by_heading=True)
    if len(layout.levels) == 1 and _describes_own_row(layout.levels[0], free, named):
        layout.levels = []
    used = [c for level in layout.levels for c in (level.code, level.label, level.definition)]
    free = [column for column in free if column not in used]

    layout.depth = layout.depth or next((c for c in having("depth") if c.holds(r"\d{1,2}")), None)
    layout.id = named.get("id", [None])[0] or _id_column(free)
    free = [column for column in free if column is not layout.id]
    layout.label = named.get("label", [None])[0] or _label_column(free, layout, grid)
    free = [column for column in free if column is not layout.label]
    layout.texts = {
        "synonyms": named.get("synonyms") or having("synonyms"),
        "definition": named.get("definition") or having("definition", "description"),
        "descriptions": named.get("descriptions") or having("descriptions"),
        "learned": having("learned"),
    }
    unknown = [column for column in free if not column.heading.role]
    if not layout.parents and len(layout.levels) < 2 and layout.label:
        layout.path = _path_column(layout.label, layout.levels, unknown)
    if layout.label and grid.has_header and not layout.texts["definition"]:
        layout.texts["definition"] = [c for c in unknown if c is not layout.path and _is_prose(c)][
            :1
        ]
    if not (layout.parents or layout.levels or layout.path):
        _guess_hierarchy(layout, unknown, grid, bool(named))
        groups = (c for c in unknown if c.name and c.is_full and not are_codes(c.values))
        layout.spare = next((c for c in groups if 1 < c.distinct <= len(c.values) / 2), None)
    if not layout.label and layout.levels and layout.levels[-1].code:
        layout.id = None  # the levels have their own codes, so this one only numbers the rows
    if not layout.label and not any(level.label for level in layout.levels):
        raise OntologyError(
            "%s: cannot tell which column holds the labels. Name it, as in %s label=B.",
            grid.place,
            Setting("columns"),
        )
    return layout


def _is_prose(column: SheetColumn) -> bool:
    """Whether a column says something different, and at length, about most rows."""
    sentences = sum(len(value.split()) > 4 for value in column.values)
    return column.is_distinct and sentences > 0.6 * len(column.values)


def _path_column(
    label: SheetColumn, levels: list[Level], unknown: list[SheetColumn]
) -> SheetColumn | None:
    headed = [column for column in unknown if _PATH_HEADING.search(column.name)]
    for column in (label, *filter(None, (level.label for level in levels)), *headed):
        if path_separator(column.values):
            return column
    return next((c for c in unknown if holds_paths_to(label.values, c.values)), None)


def _named(grid: Grid, reading: ReadingOptions) -> dict[str, list[SheetColumn]]:
    def find(name: str) -> SheetColumn:
        for column in grid.columns:
            if column.name and name_key(column.name) == name_key(name):
                return column
        index = column_index(name) if re.fullmatch("[A-Za-z]{1,2}", name) else len(grid.columns)
        if index < len(grid.columns):
            return grid.columns[index]
        names = ", ".join(column.name for column in grid.columns if column.name)
        advice = f"Give its letter, or one of: {names}." if names else "Give its letter, such as B."
        raise UsageError(f"{grid.place}: no column {name!r}. {advice}")

    for role in reading.columns.keys() - set(ROLES):
        raise unknown_name("column role", role, ROLES)
    return {role: [find(name) for name in names] for role, names in reading.columns.items()}


def _in_language(
    columns: list[SheetColumn], grid: Grid, reading: ReadingOptions
) -> list[SheetColumn]:
    """Leave out the translations."""
    languages = list(dict.fromkeys(c.heading.language for c in columns if c.heading.language))
    asked = re.split("[-_]", (reading.language or "en").lower())[0]
    wanted = LANGUAGES.get(asked, asked)
    if languages and wanted not in languages:
        if reading.language:
            has = ", ".join(languages)
            log.warning("%s has no labels in %r, only in: %s.", grid.sheet.path, asked, has)
        plain = any(c.heading.role == "label" and not c.heading.language for c in columns)
        wanted = "en" if plain or "en" in languages else languages[0]
    translated = {c.heading.words for c in columns if c.heading.language == wanted}
    chosen = [
        c
        for c in columns
        if c.heading.language == wanted
        or (not c.heading.language and c.heading.words not in translated - {""})
    ]
    for column in chosen:
        if column.heading.language and column.heading.role in ("label", "description"):
            column.fill_from([c for c in columns if c.heading.words == column.heading.words])
    return chosen


def _levels(columns: list[SheetColumn], by_heading: bool) -> list[Level]:
    """Group columns by rank. A code and the label beside it are one level."""
    levels: list[Level] = []
    plain_labels = [
        c
        for c in columns
        if (c.heading.role in ("label", "description") or not c.name) and not c.heading.level
    ]
    for column in columns:
        name, last = column.heading.level, levels[-1] if levels else None
        is_code = column.heading.role == "id" or are_codes(column.values)
        beside = bool(last and last.code and not last.label and not is_code)
        if by_heading and not name:
            if last and last.code and beside and len(plain_labels) > 1 and column in plain_labels:
                # A label that changes more often than the code is the row's own.
                fits = column.distinct <= 1.1 * last.code.distinct
                last.label = column if fits and column.index == last.code.index + 1 else None
            continue
        level = next((level for level in levels if name and level.name == name), None)
        if level is None:
            level = last if last and beside and not name else Level(name or column.name)
            levels += [level] if level is not last else []
        if is_code:
            level.code = level.code or column
        elif level.label or column.heading.role == "definition":
            level.definition = column
        else:
            level.label = column
    levels = [level for level in levels if level.code or level.label]
    if by_heading and (misfit := _mean_parent_count(levels)) > 1:  # as in "Service, Category"
        widest_first = sorted(levels, key=lambda level: (-level.key.filled, level.key.distinct))
        # A few labels, such as "Other", may recur under several parents even in the right order.
        is_upside_down = misfit > 3 or levels[0].key.distinct == len(levels[0].key.values)
        if _mean_parent_count(widest_first) <= (1.5 if is_upside_down else 1):
            return widest_first
    return levels


def _mean_parent_count(levels: list[Level]) -> float:
    """Return how many parents a value has on average, at the worst level. In a tree it is 1."""
    worst = 1.0
    for upper, lower in pairwise(levels):
        if pairs := set(filter(all, zip(upper.key.values, lower.key.values, strict=True))):
            worst = max(worst, len(pairs) / len({value for _, value in pairs}))
    return worst


def _describes_own_row(
    level: Level, columns: list[SheetColumn], named: dict[str, list[SheetColumn]]
) -> bool:
    """Tell "Category ID, Category name", which is each row's own, from a category above it."""
    has_label = "label" in named or any(
        c.heading.role == "label" and not c.heading.level for c in columns
    )
    return "level" not in named and (level.key.is_distinct and not (level.label and has_label))


def _id_column(columns: list[SheetColumn]) -> SheetColumn | None:
    headed = [c for c in columns if c.heading.role == "id" and c.filled > len(c.values) / 2]
    if headed:
        return min(headed, key=lambda c: (not c.is_distinct, _rank(c, _BEST_IDS)))
    coded = [c for c in columns if not c.heading.role and c.is_distinct and are_codes(c.values)]
    coded = [column for column in coded if column.filled > len(column.values) / 2]
    return min(coded, key=lambda column: column.is_serial, default=None)


def _label_column(
    columns: list[SheetColumn], layout: ColumnRoles, grid: Grid
) -> SheetColumn | None:
    texts = [c for c in columns if not are_codes(c.values) or c.heading.role == "label"]
    if headed := [column for column in texts if column.heading.role == "label"]:
        best, *others = sorted(headed, key=lambda c: (not c.is_distinct, _rank(c, _BEST_LABELS)))
        if fullest := _fullest(best, others, texts):
            best, *others = sorted((best, *others, fullest), key=lambda c: c is not fullest)
            others = [column for column in others if column is not fullest]
        if others and others[0].is_distinct and others[0].values != best.values:
            log.warning(
                "%s: taking labels from %r, not %r. To choose, add %s label=NAME.",
                *(grid.place, best.name, others[0].name, Setting("columns")),
            )
        return best
    if layout.levels and layout.levels[-1].label:
        keys = [level.key.values for level in layout.levels]
        if len(set(zip(*keys, strict=True))) > 0.8 * len(grid.rows):
            return None  # the levels name every row, so a description is its definition
    ranked = [c for c in texts if c.heading.level and c.is_distinct]
    described = [c for c in texts if c.heading.role == "description"]
    unknown = [c for c in texts if not c.heading.role and c.is_distinct and c.is_full]
    if not grid.has_header and len(texts) > 1 and not (texts[0].is_distinct and texts[0].is_full):
        return None
    if not (ranked or described or unknown) and len(texts) == 1 and not texts[0].heading.role:
        return texts[0]
    return next(iter(ranked[-1:] or described or unknown), None)


def _fullest(
    best: SheetColumn, titles: list[SheetColumn], texts: list[SheetColumn]
) -> SheetColumn | None:
    """Of columns with the same titles, some abbreviated or cut off, return the complete one."""

    def bare(column: SheetColumn) -> list[str]:
        return [_LEADING_CODE.sub("", value).casefold() for value in column.values]

    own = bare(best)

    def is_version(column: SheetColumn) -> bool:
        return sum(a[:3] == b[:3] for a, b in zip(own, bare(column), strict=True)) > 0.6 * len(own)

    is_short = _SHORT.search(best.heading.words)
    others = [c for c in texts if c.heading.role in ("", "description")] if is_short else []
    versions = [c for c in (*titles, *others) if c.is_full and is_version(c)]
    if not versions:
        return None
    return max([best, *versions], key=lambda column: sum(map(len, bare(column))))


def _rank(column: SheetColumn, best: tuple[str, ...]) -> int:
    words = column.heading.words
    place = next((n for n, word in enumerate(best) if word in words), len(best))
    return place + (len(best) + 1) * bool(_SHORT.search(words))


def _guess_hierarchy(
    layout: ColumnRoles, unknown: list[SheetColumn], grid: Grid, told: bool
) -> None:
    """Find parents or levels among the columns whose headings say nothing."""
    if key := layout.id or layout.label:
        known = set(key.values)
        for column in unknown:
            pairs = [(a, b) for a, b in zip(column.values, key.values, strict=True) if a]
            counts_levels = column.holds(r"\d") and column.is_full
            links = sum(a != b and a in known for a, b in pairs)
            if not counts_levels and links > 0.8 * len(pairs):
                layout.parents = [column]
                return
    if told or not unknown:
        return
    if not layout.label and len(unknown) > 1:
        layout.levels = _levels(unknown, by_heading=False)
    elif not grid.has_header and not layout.id:
        layout.label = None  # any of these columns of text could be the labels
