"""Merging entries, and checking them for clashing ids, missing parents and cycles."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from whodoes.files import read_text
from whodoes.ontology.codes import implied_parents, is_code
from whodoes.ontology.entries import ConceptEntry
from whodoes.ontology.vocabulary import local_name

MAX_DEPTH = 100
_MAX_CYCLES = 20
_SUBJECT = re.compile(r"""(?:about=|ID=|IRI=|"@id": ?)"([^"]+)"|^<?([\w.-]*:[^\s>]+)""")


@dataclass(frozen=True, slots=True)
class Problem:
    """An error keeps an ontology from loading. A warning does not."""

    severity: Literal["error", "warning"]
    place: str
    concept_id: str
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


def error(entry: ConceptEntry, message: str) -> Problem:
    return Problem("error", entry.place, entry.id, message)


def warning(entry: ConceptEntry, message: str) -> Problem:
    return Problem("warning", entry.place, entry.id, message)


def locate(problems: Sequence[Problem], path: Path) -> list[Problem]:
    """Add the line where a concept is declared, which RDF parsers do not tell."""
    if all(problem.place != str(path) for problem in problems):
        return list(problems)
    lines: dict[str, int] = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if subject := _SUBJECT.search(line[:1000]):
            name = local_name(subject[1] or subject[2])
            # JSON-LD names a parent as it names a subject, but only a subject has more to follow.
            if name not in lines or line.endswith('",'):
                lines[name] = number
    return [
        replace(problem, place=f"{path}, line {found}")
        if (found := lines.get(local_name(problem.concept_id)))
        else problem
        for problem in problems
    ]


def assemble(entries: Sequence[ConceptEntry]) -> tuple[dict[str, ConceptEntry], list[Problem]]:
    """Merge the mentions of each concept, and remove cycles and links to missing parents."""
    merged: dict[str, ConceptEntry] = {}
    problems = []
    for entry in entries:
        first = merged.setdefault(entry.id, entry)
        if first is entry:
            continue
        if first.label.casefold() == entry.label.casefold():
            # A concept with several parents is often listed once under each.
            if entry.parents == first.parents:
                problems.append(warning(entry, f"the id {entry.id!r} is listed twice."))
            first.parents += entry.parents
            first.take_texts(entry)
        else:
            message = (
                f"the id {entry.id!r} of {entry.label!r} is already that of {first.label!r} "
                f"({first.place}). Give each concept its own."
            )
            problems.append(error(entry, message))
    problems += _cut_missing_parents(merged)
    problems += _cut_cycles(merged)
    return merged, problems


def code_disagreements(entries: dict[str, ConceptEntry]) -> list[Problem]:
    """Where codes and parents give the same hierarchy, find the concepts for which they differ."""
    coded = {code: e for e in entries.values() if is_code(code := e.code or e.id)}
    if not any(entry.parents for entry in coded.values()):
        return []
    # A section's letter is not part of its divisions' codes, so the codes say nothing there.
    implied = [
        (coded[code], coded[above])
        for code, above in implied_parents(list(coded)).items()
        if not above.isalpha() or code.startswith(above)
    ]
    wrong = [(entry, above) for entry, above in implied if not _is_below(entry, above, entries)]
    if len(wrong) > len(implied) / 2:
        return []

    def named(entry: ConceptEntry) -> str:
        return f"{entry.label!r} ({entry.code or entry.id})"

    def parent(entry: ConceptEntry) -> str:
        return named(entries[entry.parents[0]]) if entry.parents else "nothing"

    return [
        warning(
            entry,
            f"{named(entry)} is under {parent(entry)}, "
            f"but its code puts it under {named(above)}. Correct its parent or its code.",
        )
        for entry, above in wrong
    ]


def _is_below(entry: ConceptEntry, above: ConceptEntry, entries: dict[str, ConceptEntry]) -> bool:
    """A level with no codes of its own may stand between the two."""
    return above.id in entry.parents or any(above.id in entries[x].parents for x in entry.parents)


def _cut_missing_parents(entries: dict[str, ConceptEntry]) -> Iterator[Problem]:
    for entry in entries.values():
        if missing := [parent for parent in entry.parents if parent not in entries]:
            entry.parents = [parent for parent in entry.parents if parent in entries]
        for parent in missing:
            message = f"the parent {parent!r} of {entry.label!r} is not in the file"
            if entry.imports:
                yield warning(entry, f"{message}, so it is left out.")
            else:
                yield error(entry, f"{message}. Add it, or correct the id.")


def _cut_cycles(entries: dict[str, ConceptEntry]) -> Iterator[Problem]:
    for _ in range(_MAX_CYCLES):
        depths = _depths(entries)
        if len(depths) == len(entries):
            if deep := next((entries[i] for i, depth in depths.items() if depth > MAX_DEPTH), None):
                yield error(deep, f"{deep.label!r} is over {MAX_DEPTH} levels deep. Flatten it.")
            return
        # Every unreachable concept has an unreachable parent, so following those finds a cycle.
        climbed: dict[str, int] = {}
        member = next(concept_id for concept_id in entries if concept_id not in depths)
        while member not in climbed:
            climbed[member] = len(climbed)
            member = next(parent for parent in entries[member].parents if parent not in depths)
        cycle = [entries[i] for i in (member, *reversed(list(climbed)[climbed[member] :]))]
        members = " > ".join(f"{entry.label} [{entry.id}]" for entry in cycle[:MAX_DEPTH])
        members += " > …" if cycle[MAX_DEPTH:] else ""
        yield error(cycle[0], f"a cycle: {members}. Remove one of these links.")
        cycle[1].parents = [parent for parent in cycle[1].parents if parent != member]


def _depths(entries: dict[str, ConceptEntry]) -> dict[str, int]:
    """Return the depth of each concept that is neither in a cycle nor below one."""
    children = defaultdict(list)
    for entry in entries.values():
        for parent in entry.parents:
            children[parent].append(entry.id)
    waiting = {entry.id: len(entry.parents) for entry in entries.values()}
    depths = {concept_id: 1 for concept_id, parents in waiting.items() if not parents}
    queue = list(depths)
    for concept_id in queue:
        for child in children.get(concept_id, ()):
            waiting[child] -= 1
            if not waiting[child]:
                depths[child] = depths[concept_id] + 1
                queue.append(child)
    return depths
