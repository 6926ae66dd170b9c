"""Hierarchies given as one path a line, such as `12 - Transport > Road > Removals`."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from whodoes.errors import OntologyError
from whodoes.ontology.codes import RANK, is_code
from whodoes.ontology.entries import Entry, link, one_line

Step = tuple[str, str]
"""A code and a label. Either may be empty."""

_LEADING_ID = re.compile(rf"{RANK}?(\S+?)(?:\s+[-–:|]\s+|\s*[\t,;|]\s*|[:.)]?\s+)(?=\S)")


class PathTree:
    """Grows a tree from paths, in which the upper concepts are repeated."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[Entry | None, str], Entry] = {}
        self._codes: dict[Entry, str] = {}

    def add(self, path: Sequence[Step], place: str, concept_id: str = "") -> Entry:
        """Return the entry at the end of a path."""
        above = None
        for depth, (code, label) in enumerate(path, 1):
            key = (above, code or label.casefold())
            known = self._nodes.get(key)
            if depth == len(path) and concept_id and known and known.id not in ("", concept_id):
                key = (above, f"{key[1]}\0{concept_id}")  # a namesake with an id of its own
            if key not in self._nodes:
                self._nodes[key] = Entry("", label, place)
                if code:
                    self._codes[self._nodes[key]] = code
            above = self._nodes[key]
            above.label = above.label or label
        assert above is not None
        above.id = concept_id or above.id
        return above

    def entries(self) -> list[Entry]:
        # Codes that start again under each parent are ids only together with their parent's.
        meanings = {(code, entry.label.casefold()) for entry, code in self._codes.items()}
        uses = Counter(code for code, _ in meanings)
        local = len(meanings) - len(uses) > 0.1 * len(meanings)
        for (above, _), entry in self._nodes.items():
            if code := self._codes.get(entry):
                entry.id = entry.id or (f"{above.id}.{code}" if local and above else code)
                entry.label = entry.label or code
        return link([(entry, above) for (above, _), entry in self._nodes.items()])


def split_path(text: str) -> list[Step]:
    """Split at " > ". A bare ">" counts too, unless it is a comparison as in "trucks >3.5t"."""
    labels = re.split(r"\s>\s" if " > " in text else r">(?![\d=])", text)
    return [("", label) for label in map(one_line, labels) if label]


def leading_ids(lines: Sequence[str]) -> list[tuple[str, str]]:
    """Split each line into an id and the rest, if nearly all begin with an id of their own."""
    found = [_LEADING_ID.match(line) for line in lines]
    marked = all(f and re.search(r"\t|\s[-–:|]\s", f[0]) for f in found)
    pairs = [
        (f[1], line[f.end() :]) if f and (marked or is_code(f[1])) else ("", line)
        for f, line in zip(found, lines, strict=True)
    ]
    ids = {concept_id for concept_id, _ in pairs if concept_id}
    if len(ids) > max(1, 0.7 * len(lines)):
        return pairs
    return [("", line) for line in lines]


def read_paths(lines: Sequence[tuple[int, str]], path: Path) -> list[Entry]:
    tree = PathTree()
    texts = [_unquoted(line.strip()) for _, line in lines]
    pairs = leading_ids(texts)
    with_ids = any(concept_id for concept_id, _ in pairs)
    for (number, _), (concept_id, text) in zip(lines, pairs, strict=True):
        steps = split_path(_unquoted(text))
        if not steps:
            raise OntologyError(f"{path}, line {number}: the path has no label. Remove the line.")
        if concept_id or len(steps) > 1 or not with_ids:  # otherwise it is a title
            tree.add(steps, f"{path}, line {number}", concept_id)
    return tree.entries()


def _unquoted(text: str) -> str:
    """A spreadsheet saves a line that has a comma in quotation marks."""
    return text[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', text) else text
