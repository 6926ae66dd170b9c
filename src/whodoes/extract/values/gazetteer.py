"""The names of some 40,000 towns, regions and countries.

Many are also surnames or plain words, so one of them proves nothing, and a column of them does.
"""

import re
import unicodedata
from functools import cache
from importlib.resources import files

from whodoes.extract.lexicon import squeezed
from whodoes.text.memo import memoised

_DIVIDERS = re.compile(r"[,،、/()|\d]+| [–-] ")
_ACCENTS = re.compile("[\u0300-\u036f]")


def key(name: str) -> str:
    """Return a name without its case, accents and spaces."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", name)))
    return squeezed(name)


@cache
def _names() -> frozenset[str]:
    text = (files("whodoes.extract") / "words" / "place_names.txt").read_text("utf-8")
    return frozenset(text.splitlines()[1:])


@memoised(5_000)
def is_a_place(text: str) -> bool:
    return len(text) < 40 and key(text) in _names()


@memoised(5_000)
def names_a_place(text: str) -> bool:
    """Whether a short text is the name of a place, or has one between commas or numbers."""
    parts = _DIVIDERS.split(text) if len(text) < 160 else ()
    return any(is_a_place(part) for part in parts if not part.strip()[:1].islower())
