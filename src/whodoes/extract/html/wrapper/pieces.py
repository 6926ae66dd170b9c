"""The pieces of a card's line, each known by the kind of its text."""

from functools import lru_cache
from typing import NamedTuple

from whodoes.extract.html.wrapper.glance import glance
from whodoes.extract.lexicon import NOTHING, Topics
from whodoes.extract.values.cues import PLACED, cues_of
from whodoes.extract.values.entries import pieces_of
from whodoes.extract.values.labels import label_and_value
from whodoes.extract.values.places import may_be_street

_OF_ANY_LINE = PLACED | {"prose", "phone", "email", "web"}
_OF_SHORT_LINES = _OF_ANY_LINE | {"price", "date", "hours", "rating", "generic", "legal", "trade"}


class Piece(NamedTuple):
    text: str
    label: str | None
    """The label that it spells out."""
    value: str
    """The text without that label."""
    cues: Topics
    nth: int
    kind: str
    """All that may decide which field it belongs to."""


@lru_cache(maxsize=2_000)  # labels, buttons, tags and towns stand on many cards
def pieces(text: str, lead: str) -> tuple[Piece, ...]:
    """Part a line, whose `lead` is the text of an element that opens it."""
    if (seen := glance(text)) and (seen.label or not lead):
        return (_piece(text, seen.label, seen.value, seen.cues, 0),)
    found = []
    for nth, piece in enumerate(pieces_of(text)):
        label, value = label_and_value(piece, lead)
        found.append(_piece(piece, label, value, cues_of(value) if value else NOTHING, nth))
    return tuple(found)


def _piece(text: str, label: str | None, value: str, cues: Topics, nth: int) -> Piece:
    look = _telling(cues)
    if value and not look:
        look = f"{len(value) < 50} {value[0].islower()} {may_be_street(value)}"
    return Piece(text, label, value, cues, nth, f"{label} {nth} {look}")


@lru_cache(maxsize=2_000)
def _telling(cues: Topics) -> str:
    is_plain = "prose" in cues or "postcode" in cues
    return " ".join(sorted(cues & (_OF_ANY_LINE if is_plain else _OF_SHORT_LINES)))
