"""Indented outlines, from a bare list of labels to the full form of the built-in files.

Road transport [road]
  synonyms: trucking | haulage
  Refrigerated trucking [refrigerated-trucking]
    definition: Carrying chilled or frozen goods by road.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from whodoes.errors import OntologyError
from whodoes.ontology.codes import implied_parents
from whodoes.ontology.entries import ConceptEntry, link, one_line
from whodoes.ontology.hierarchy import Ontology
from whodoes.ontology.paths import leading_ids

_LISTS = {
    "synonyms": "alt_labels",
    "descriptions": "descriptions",
    "learned": "learned_descriptions",
    "parents": "parents",
}
_ATTRIBUTE = re.compile(r"(definition|learned|synonym|description|parent)s?\s*:(.*)", re.IGNORECASE)
_ID = re.compile(r"\s\[((?:\\.|[^\\\[\]])+)\]$")
_BULLETS = re.compile(r"(?:[-*+•◦▪–—]++ )++|[-*–—]{2,}+(?=\w)(?!.*\*$)")
_BRANCHES = re.compile(r"^[ \xa0│]*[├└]─+", re.MULTILINE)
_COUNTER = re.compile(r"^(?:\d+|[a-z]|[ivx]+)[.)] ")
_COMMENT = re.compile(r"^\s*#.*|\s#(\s.*|$)")
_ITEM = re.compile(r"(?:\\.|\\$|[^\\|])+")
_ESCAPE = re.compile(r"\\([^\w\s])")
_LINE_WIDTH = 100


def content_lines(text: str) -> list[tuple[int, str]]:
    """Return the numbered lines that hold something, without their comments."""
    if "─" in text:  # a drawn tree, as `ontology show` prints it
        text = _BRANCHES.sub(lambda drawn: " " * len(drawn[0]), text)
    lines = enumerate(re.split(r"\r\n?|\n", text), 1)
    bare = ((n, (_COMMENT.sub("", line) if "#" in line else line).rstrip()) for n, line in lines)
    return [(number, line) for number, line in bare if line and not line.startswith("```")]


def has_outline_marks(line: str) -> bool:
    """Tell whether a line has an id in brackets or is an attribute."""
    return bool(_ID.search(line) or (line[0].isspace() and _ATTRIBUTE.match(line.lstrip())))


def read_outline(lines: Iterable[tuple[int, str]], path: Path) -> list[ConceptEntry]:
    tree: list[tuple[ConceptEntry, ConceptEntry | None]] = []
    open_entries: list[tuple[tuple[int, int], ConceptEntry]] = []
    sentences: dict[ConceptEntry, list[str]] = defaultdict(list)
    for number, line in lines:
        place = f"{path}, line {number}"
        content = one_line(line)
        bullets = found[0] if (found := _BULLETS.match(content)) else ""
        content = content[len(bullets) :]
        # Where spaces do not tell the depth, "- - Trucking" lies below "- Freight".
        indent = len(line[: -len(line.lstrip())].expandtabs(4)), len(bullets.replace(" ", ""))
        while open_entries and open_entries[-1][0] >= indent:
            open_entries.pop()
        above = open_entries[-1][1] if open_entries else None
        if attribute := _ATTRIBUTE.match(content):
            if above is None:
                raise OntologyError(
                    f"{place}: {attribute[1]!r} belongs to no concept. Indent it under one."
                )
            if (name := attribute[1].lower()) == "definition":
                sentences[above].append(unescape(attribute[2]))
            else:
                field = _LISTS.get(name) or _LISTS[name + "s"]
                getattr(above, field).extend(split_list(attribute[2]))
            continue
        given = _ID.search(content)
        label = content[: given.start()] if given else content
        entry = ConceptEntry(unescape(given[1]) if given else "", unescape(label), place)
        tree.append((entry, above))
        open_entries.append((indent, entry))
    for entry, parts in sentences.items():
        entry.definition = " ".join(filter(None, parts))
    if not any(entry.id for entry, _ in tree):
        _take_codes(tree)
    return link(tree)


def _take_codes(tree: list[tuple[ConceptEntry, ConceptEntry | None]]) -> None:
    """Read lines such as "1.2 Rail freight", whose codes give the hierarchy if indents do not."""
    labels = [entry.label for entry, _ in tree]
    if all(map(_COUNTER.match, labels)):  # a numbered list, in which each level counts from 1
        pairs = [("", _COUNTER.sub("", label)) for label in labels]
    else:
        pairs = leading_ids(labels)
    codes = [code for code, _ in pairs if code]
    flat = not any(above for _, above in tree)
    parents = implied_parents(codes) if flat else {}
    for (entry, _), (code, label) in zip(tree, pairs, strict=True):
        entry.id, entry.label = code, label
        if code in parents:
            entry.parents.append(parents[code])


def split_list(text: str) -> list[str]:
    """Split at each bar that has no backslash before it."""
    items = _ITEM.findall(text) if "\\" in text else text.split("|")
    return [item for found in items if (item := unescape(found))]


def unescape(text: str) -> str:
    return (_ESCAPE.sub(r"\1", text) if "\\" in text else text).strip()


def outline_lines(ontology: Ontology) -> Iterator[str]:
    """Write each concept under its first parent, and name its other parents."""
    waiting = [(0, root) for root in reversed(ontology.roots)]
    while waiting:
        depth, concept = waiting.pop()
        indent = "  " * depth
        label = _escape(concept.label, r"^[^\w\s]|[\[\]]")
        if _ATTRIBUTE.match(label):
            label = label.replace(":", r"\:", 1)
        concept_id = _escape(concept.id, r"[\[\]]")
        yield f"{indent}{label} [{concept_id}]"
        if concept.definition:
            yield f"{indent}  definition: {_escape(concept.definition, '^#')}"
        for name, field in _LISTS.items():
            values = concept.parents[1:] if field == "parents" else getattr(concept, field)
            yield from _list_lines(f"{indent}  {name}: ", values)
        children = [c for c in ontology.children(concept.id) if c.parents[0] == concept.id]
        waiting += [(depth + 1, child) for child in reversed(children)]


def _list_lines(start: str, values: Iterable[str]) -> Iterator[str]:
    line = ""
    for value in (_escape(value, r"^#|\|") for value in values):
        if line and len(f"{line} | {value}") > _LINE_WIDTH:
            yield line
            line = ""
        line = f"{line} | {value}" if line else start + value
    if line:
        yield line


def _escape(text: str, special: str) -> str:
    return re.sub(rf"\\|(?<=\s)#|{special}", r"\\\g<0>", one_line(text))
