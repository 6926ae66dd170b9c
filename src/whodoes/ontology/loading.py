"""Finding an ontology by name or path, reading it, and cutting a branch from it."""

import gc
import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from whodoes.errors import Command, OntologyError, UsageError, unknown_name
from whodoes.model import Concept
from whodoes.ontology.checks import Problem, assemble, code_disagreements, locate
from whodoes.ontology.duplicates import duplicate_warnings
from whodoes.ontology.entries import ConceptEntry, ReadingOptions, link, one_line
from whodoes.ontology.formats import read_entries
from whodoes.ontology.hierarchy import Ontology

log = logging.getLogger(__name__)

_BUILT_IN = Path(__file__).with_name("builtin")
_DEFAULTS = ReadingOptions()


def built_in_names() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.txt"))


def _path_of(source: str | Path) -> Path:
    """Return the file of a built-in ontology, or else the file with this path."""
    if isinstance(source, Path):
        return source
    names = built_in_names()
    if source.casefold() in names:
        return _BUILT_IN / f"{source.casefold()}.txt"
    if source.startswith(("http://", "https://")):
        raise UsageError(f"Ontologies are not fetched. Download {source} and give the file's path.")
    path = Path(source)
    if not path.suffix and len(path.parts) <= 1 and not path.is_file():
        raise unknown_name("ontology", source, names)
    return path


def load_ontology(
    source: str | Path,
    *,
    roots: str | Sequence[str] = (),
    language: str | None = None,
    sheet: str | None = None,
    columns: Mapping[str, str | Sequence[str]] | None = None,
) -> Ontology:
    """Read a built-in ontology by its name, or a file in any of the known formats.

    `roots` are the ids or labels of the branches to keep; the rest becomes the background.
    `language` is that of the labels, and `sheet` a sheet's name or number. `columns` gives the
    headings or letters of a table's columns by their role, as in `{"label": "Title"}`.
    """
    named = {role: _listed(names) for role, names in (columns or {}).items()}
    return read_ontology(source, ReadingOptions(language, sheet, named, _listed(roots)))


def _listed(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def read_ontology(source: str | Path, reading: ReadingOptions) -> Ontology:
    path = _path_of(source)
    ontology, entries, problems = _read(path, reading)
    if errors := [problem for problem in problems if problem.severity == "error"]:
        first, more = locate(errors[:1], path)[0], len(errors) - 1
        if more:
            raise OntologyError("%s See %s for %d more.", first, Command("ontology check"), more)
        raise OntologyError("%s", first)
    if differing := code_disagreements(entries):
        log.warning(
            "%s See %s for all such concepts.",
            locate(differing[:1], path)[0],
            Command("ontology check"),
        )
    return branch(ontology, reading.roots) if reading.roots else ontology


def check_ontology(source: str | Path, reading: ReadingOptions = _DEFAULTS) -> list[Problem]:
    """Return all that is wrong with an ontology, errors first."""
    path = _path_of(source)
    ontology, entries, problems = _read(path, reading)
    problems += code_disagreements(entries)
    if reading.roots:
        ontology = branch(ontology, reading.roots)
        problems = [p for p in problems if p.severity == "error" or p.concept_id in ontology]
    problems += duplicate_warnings(ontology, entries)
    return locate(sorted(problems, key=lambda problem: problem.severity), path)


def _read(
    path: Path, reading: ReadingOptions
) -> tuple[Ontology, dict[str, ConceptEntry], list[Problem]]:
    # A large file makes millions of objects and no cycles; looking for some takes a fifth longer.
    collecting = gc.isenabled()
    gc.disable()
    try:
        entries, problems = assemble(read_entries(path, reading))
        return Ontology(path.stem, map(ConceptEntry.concept, entries.values())), entries, problems
    finally:
        if collecting:
            gc.enable()


def topic_ontology(topics: Iterable[str]) -> Ontology:
    """Make a flat ontology with one concept for each topic."""
    labels = [one_line(topic) for topic in topics]
    if not labels or not all(labels):
        raise UsageError('A topic is empty. Give a few words, such as "cold storage".')
    entries, _ = assemble(link([(ConceptEntry("", label, "topic"), None) for label in labels]))
    concepts = [entry.concept() for entry in entries.values()]
    return Ontology(", ".join(concept.label for concept in concepts), concepts)


def branch(ontology: Ontology, roots: Sequence[str]) -> Ontology:
    """Keep the concepts with these ids or labels and all below them. The rest is the background."""
    tops = [find_concept(ontology, root) for root in roots]
    inside = {c.id for top in tops for c in (top, *ontology.descendants(top.id))}
    # An ancestor with nothing else below it would become a leaf, and compete with its own branch.
    others = [leaf for leaf in ontology.leaves if leaf.id not in inside]
    outside = {c.id for leaf in others for c in (leaf, *ontology.ancestors(leaf.id))}
    background = Ontology(ontology.name, _among(ontology, outside)) if outside else None
    name = f"{ontology.name}: {', '.join(top.label for top in tops)}"
    return Ontology(name, _among(ontology, inside), background)


def _among(ontology: Ontology, ids: set[str]) -> list[Concept]:
    return [
        replace(concept, parents=tuple(parent for parent in concept.parents if parent in ids))
        for concept in ontology
        if concept.id in ids
    ]


def find_concept(ontology: Ontology, name: str) -> Concept:
    """Return the concept with this id or label."""
    if name in ontology:
        return ontology[name]
    key = one_line(name).casefold()
    endings = tuple(mark + key for mark in "/#:")  # the last part of an IRI
    found = (
        [c for c in ontology if c.id.casefold() == key]
        or [c for c in ontology if c.id.casefold().endswith(endings)]
        or [c for c in ontology if c.label.casefold() == key]
    )
    ids = {concept.id for concept in found}
    found = [concept for concept in found if ids.isdisjoint(concept.parents)]
    if len(found) == 1:
        return found[0]
    if found:
        choices = ", ".join(concept.id for concept in found[:10])
        raise UsageError(f"Several concepts are called {name!r}. Give one of their ids: {choices}.")
    names = {text.casefold(): c for c in ontology for text in (c.id, c.label)}
    cause = f"{ontology.name} has no concept {name!r}."
    if nearest := get_close_matches(key, names, n=1):
        concept = names[nearest[0]]
        raise UsageError(f"{cause} Did you mean {concept.id!r} ({concept.label})?")
    raise UsageError("%s See %s for the ids.", cause, Command("ontology show"))
