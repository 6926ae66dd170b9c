"""Hierarchies given as one path a line, such as `12 - Transport > Road > Removals`."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from whodoes.errors import OntologyError
from whodoes.ontology.checks import MAX_DEPTH
from whodoes.ontology.codes import RANK, is_code
from whodoes.ontology.entries import ConceptEntry, link, one_line

Step = tuple[str, str]
"""A code and a label. Either may be empty."""

_LEADING_ID = re.compile(rf"{RANK}?(\S+?)(?:\s+[-–:|]\s+|\s*[\t,;|]\s*|[:.)]?\s+)(?=\S)")
# But not as in "trucks >3.5t", the cell ">$1m" or "Ann <ann@a.example>".
_ARROW = re.compile(r"(?<![,;\t])(?:--?|=)?>>?(?![\d=$£€,;\t\"]|$)|[→»›]")
_SLASHES = ("/", "\\", "::")


class PathTree:
    """Builds a tree from paths, in which the upper concepts are repeated."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[ConceptEntry | None, str], ConceptEntry] = {}
        self._codes: dict[ConceptEntry, str] = {}

    def add(self, path: Sequence[Step], place: str, concept_id: str = "") -> ConceptEntry:
        """Return the entry at the end of a path."""
        if len(path) > MAX_DEPTH:
            raise OntologyError(f"{place}: the path is over {MAX_DEPTH} levels deep. Flatten it.")
        above = None
        for depth, (code, label) in enumerate(path, 1):
            key = (above, code or label.casefold().rstrip("."))
            known = self._nodes.get(key)
            if depth == len(path) and concept_id and known and known.id not in ("", concept_id):
                key = (above, f"{key[1]}\0{concept_id}")  # the same label, with an id of its own
            if key not in self._nodes:
                self._nodes[key] = ConceptEntry("", label, place)
                if code:
                    self._codes[self._nodes[key]] = code
            above = self._nodes[key]
            above.label = above.label or label
        assert above is not None
        above.id = concept_id or above.id
        return above

    def entries(self) -> list[ConceptEntry]:
        # Codes that start again under each parent are ids only together with their parent's.
        meanings = {(code, entry.label.casefold()) for entry, code in self._codes.items()}
        uses = Counter(code for code, _ in meanings)
        local = len(meanings) - len(uses) > 0.1 * len(meanings)
        for (above, _), entry in self._nodes.items():
            if code := self._codes.get(entry):
                entry.id = entry.id or (f"{above.id}.{code}" if local and above else code)
                entry.label = entry.label or code
        return link([(entry, above) for (above, _), entry in self._nodes.items()])


def path_separator(texts: Sequence[str]) -> re.Pattern[str] | None:
    """Return the separator between steps, if these texts are paths."""
    sample = [text for text in texts[:: len(texts) // 500 + 1] if text]
    if sample and sum(bool(_ARROW.search(text)) for text in sample) >= 0.3 * len(sample):
        return _ARROW
    mark = next((mark for mark in _SLASHES if _separates_steps(mark, sample)), None)
    return re.compile(re.escape(mark)) if mark else None


def _separates_steps(mark: str, texts: Sequence[str]) -> bool:
    """Tell paths from labels such as "Bus/coach hire" and "Import/export agents"."""
    paths = [text for text in texts if mark in text and "://" not in text]
    worded = [text for text in paths if re.search(r"[^\W\d_]{3}", text)]
    if len(worded) < max(2, len(texts) / 2):
        return False
    tops = Counter(text.partition(mark)[0].strip() for text in texts)
    if sum(tops[text.partition(mark)[0].strip()] > 1 for text in worded) <= 0.8 * len(paths):
        return False
    its_tops = {text.partition(mark)[0].strip() for text in worded}
    is_rooted = not its_tops.isdisjoint(["", *texts])
    is_deep = any(text.count(mark) > 1 for text in worded)
    return is_rooted or is_deep or (len(paths) == len(texts) and len(its_tops) > 1)


def holds_paths_to(labels: Sequence[str], texts: Sequence[str]) -> bool:
    """Slashes also occur in units and user names, so such paths must end in their labels."""
    if (separator := path_separator(texts)) in (None, _ARROW):
        return bool(separator)
    ends = sum(
        text.casefold().endswith(x.casefold()) for x, text in zip(labels, texts, strict=True)
    )
    return ends > len(texts) / 2


def split_path(text: str, separator: re.Pattern[str]) -> list[Step]:
    """Where the separator stands between spaces, one that does not is part of a label."""
    spaced = re.split(rf"\s(?:{separator.pattern})\s", text)
    labels = spaced if len(spaced) > 1 else separator.split(text)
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


def are_paths(lines: Sequence[str]) -> bool:
    return path_separator([text for _, text in _ids_and_paths(lines)]) is not None


def read_paths(lines: Sequence[tuple[int, str]], path: Path) -> list[ConceptEntry]:
    tree = PathTree()
    pairs = _ids_and_paths([line for _, line in lines])
    separator = path_separator([text for _, text in pairs]) or _ARROW
    with_ids = any(concept_id for concept_id, _ in pairs)
    for (number, _), (concept_id, text) in zip(lines, pairs, strict=True):
        steps = split_path(text, separator)
        if steps and (concept_id or len(steps) > 1 or not with_ids):  # otherwise it is a title
            tree.add(steps, f"{path}, line {number}", concept_id)
        elif not steps and concept_id:
            raise OntologyError(f"{path}, line {number}: the path has no label. Remove the line.")
    return tree.entries()


def _ids_and_paths(lines: Sequence[str]) -> list[tuple[str, str]]:
    pairs = leading_ids([_unquoted(line.strip()) for line in lines])
    return [(concept_id, _unquoted(text)) for concept_id, text in pairs]


def _unquoted(text: str) -> str:
    """A spreadsheet saves a line that has a comma in quotation marks."""
    return text[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', text) else text
