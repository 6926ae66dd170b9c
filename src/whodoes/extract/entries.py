"""Lines made ready for reading fields from."""

from collections.abc import Iterable
from dataclasses import dataclass

from whodoes.extract.cues import cues_of
from whodoes.extract.labels import Labels, split_label
from whodoes.extract.layout import Line
from whodoes.extract.lexicon import Topics


@dataclass(slots=True)
class Entry:
    """A line of text with its label taken off."""

    line: Line
    text: str
    label: str | None
    cues: Topics


def entries_of(lines: Iterable[Line], labels: Labels, name: Line | None = None) -> list[Entry]:
    return [
        Entry(line, text, labels.of(line, name), cues_of(text))
        for line in lines
        if not line.pictured and (text := split_label(line.text)[1])
    ]
