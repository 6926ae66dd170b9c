"""The wrapper as an automaton: each line of a card is one step, looked up by its situation.

A situation is the role of the line before, the markup between the two, and the kind of text.
Learning and replaying name situations through the same functions.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from whodoes.extract.html.layout import Line
from whodoes.extract.html.wrapper.parts import key
from whodoes.extract.html.wrapper.pieces import Piece

START = "start"
NAME = "name"
ADDRESS = "address"
WORDS = "words"
"""May describe the business, and may hold its phones or emails."""
CONTACTS = "contacts"
"""May hold only its phones or emails."""
LABEL = "label"
NO_CARD = "no-card"
"""Opens an element that is set like a card and is none, such as a row of headers."""
JOINS = "joins"
GOES_ON = "goes-on"
"""Follows a card's element, and belongs to the card."""
FITS = "fits"


class Step(NamedTuple):
    role: str
    label: str | None = None
    breaks: int = 1

    def __str__(self) -> str:
        return f"{self.role} {self.label or '-'} {self.breaks}"


@lru_cache(maxsize=1_000)
def read_step(text: str) -> Step | None:
    match text.split():
        case [role, label, "0" | "1" | "2" as breaks]:
            return Step(role, None if label == "-" else label, int(breaks))
    return None


def name_key(before: Step, markup: str) -> str:
    """Any text may be a name, so its kind does not count."""
    return key(before, markup)


def entry_key(before: Step, markup: str, piece: Piece, *, is_repeated: bool) -> str:
    return key(before, markup, piece.kind, is_repeated and bool(piece.value))


def boilerplate_key(before: Step, markup: str, piece: Piece) -> str:
    """The site's own words on every card are known by their text."""
    return key(before, markup, piece.value)


def repeated_texts(cards: Sequence[Iterable[tuple[str, Line]]]) -> set[str]:
    counts = Counter([text for lines in cards for text in {line.text for _, line in lines}])
    return {text for text, count in counts.items() if count > max(2, 0.6 * len(cards))}
