"""OBO flat files."""

import re
from collections.abc import Iterator
from pathlib import Path

from whodoes.errors import OntologyError
from whodoes.ontology.entries import ConceptEntry, one_line

_QUOTED = re.compile(r'"([^\\"]*(?:\\.[^\\"]*)*)"')
_TRAILER = re.compile(r"\s(?:!|\{[^{}]*=).*")
_ESCAPE = re.compile(r"\\(.)")


def read_obo(text: str, path: Path) -> list[ConceptEntry]:
    entries = []
    for number, tags in _terms(text):
        place = f"{path}, line {number}"
        if "id" not in tags:
            raise OntologyError(f"{place}: this [Term] has no id. Add a line `id: ...`.")
        if _identifier(tags.get("is_obsolete", [""])[0]).lower() == "true":
            continue
        term_id = _identifier(tags["id"][0])
        synonyms = tags.get("synonym", []) + tags.get("exact_synonym", [])
        annotations = tags.get("property_value", [])
        entries.append(
            ConceptEntry(
                term_id,
                _bare(tags.get("name", [""])[0]) or term_id,
                place,
                parents=[_identifier(value) for value in tags.get("is_a", ())],
                alt_labels=[_quoted(value) for value in synonyms],
                definition=_quoted(tags.get("def", [""])[0]),
                descriptions=_annotated(annotations, "conceptDescription"),
                learned_descriptions=_annotated(annotations, "learnedConceptDescription"),
                imports=True,
            )
        )
    return entries


def _terms(text: str) -> Iterator[tuple[int, dict[str, list[str]]]]:
    """Yield the line and the tags of each [Term] stanza."""
    start = 0
    tags: dict[str, list[str]] = {}
    for number, line in enumerate([*map(str.strip, re.split(r"\r\n?|\n", text)), "[End]"], 1):
        if line.startswith("["):
            if start:
                yield start, tags
            start, tags = (number if line.lower().startswith("[term]") else 0), {}
        elif start:
            tag, _, value = line.partition(":")
            tags.setdefault(tag.lower(), []).append(value.strip())


def _annotated(values: list[str], name: str) -> list[str]:
    return [_quoted(value) for value in values if re.match(rf"(?:\S*[:#/])?{name}\s", value)]


def _bare(value: str) -> str:
    return _unescape(_TRAILER.sub("", value))


def _identifier(value: str) -> str:
    """A name may hold an exclamation mark or a brace, but after an id each starts a remark."""
    return _bare(re.split(r"(?<!\\)[!{]", value, maxsplit=1)[0])


def _quoted(value: str) -> str:
    return _unescape(found[1]) if (found := _QUOTED.search(value)) else _bare(value)


def _unescape(text: str) -> str:
    if "\\" in text:
        text = _ESCAPE.sub(lambda found: " " if found[1] in "ntW" else found[1], text)
    return one_line(text)
