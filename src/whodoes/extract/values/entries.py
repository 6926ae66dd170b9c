"""Lines made ready for reading fields from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from whodoes.extract.layout import Line
from whodoes.extract.lexicon import Topics
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.labels import Labels, label_and_value

BAR = re.compile(r" [|·•⋅] ")


@dataclass(slots=True)
class Entry:
    """A line of text with its label taken off."""

    line: Line
    text: str
    label: str | None
    cues: Topics
    nth: int = 0
    """Its place on a line that bars or bullets divide."""


def entries_of(lines: Iterable[Line], labels: Labels, name: Line | None = None) -> list[Entry]:
    entries = []
    for whole in (line for line in lines if not line.pictured):
        pieces = BAR.split(whole.text) if len(whole.text) < 250 else [whole.text]
        for nth, piece in enumerate(pieces):
            line = (
                replace(whole, text=piece, breaks=0 if nth else whole.breaks)
                if pieces[1:]
                else whole
            )
            if text := label_and_value(line)[1]:
                entries.append(Entry(line, text, labels.of(line, name), cues_of(text), nth))
    return entries
