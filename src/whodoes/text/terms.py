"""The content words of a text, in any script."""

import re
import unicodedata
from itertools import filterfalse

from whodoes.text.tokens import ascii_words

# Python's \w leaves out combining marks, and would cut Indic and Thai words at each vowel.
_WORD = re.compile(r"(?:[^\W_]|[\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0eff])+")
UNSPACED = re.compile(r"([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+)")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_IT = re.compile(r"\bI\.?T\b(?!['’]S| (?:IS|WAS|HAS|ALSO|WILL|CAN|TO|PROVIDES)\b)")

_STOP_WORDS = """
    a about all also an and any are as at be been both but by can do each etc for from has have
    in into is it its more not of on or other our s so such than that the their these they this
    those to us was we which who will with you your
    co corp gmbh inc llc llp ltd plc pty
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def terms(text: str) -> list[str]:
    """Return the words in lower case, without accents, numbers, stop words and legal suffixes.

    Scripts that are written without spaces give overlapping pairs of characters.
    """
    text = spell_out(text)
    if text.isascii():
        words = ascii_words(text)
    else:
        bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
        runs = _WORD.findall(unicodedata.normalize("NFC", bare).casefold())
        words = [word for run in runs for word in _cut(run)]
    return list(filterfalse(str.isdigit, filterfalse(STOP_WORDS.__contains__, words)))


def spell_out(text: str) -> str:
    """Write "IT" in full: only its capitals tell it from the pronoun, and models drop those."""
    if "IT" in text or "I.T" in text:
        return _IT.sub("information technology", text)
    return text


def _cut(run: str) -> list[str]:
    words = []
    for number, piece in enumerate(UNSPACED.split(run)):
        if number % 2:
            words += [piece[at : at + 2] for at in range(max(1, len(piece) - 1))]
        elif piece:
            words.append(piece)
    return words
