"""Snippets: the part of a text that matches the query, with the matching words marked."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from whodoes.search.words import WORD, fold, is_unspaced, stem

LENGTH = 200

_LEAD = 40
_MAX_TEXT, _MAX_MARKS = 100_000, 200


@dataclass(frozen=True, slots=True)
class Snippet:
    """Plain, unescaped text, with the spans to highlight."""

    text: str
    marks: tuple[tuple[int, int], ...] = ()
    """Where the words of the query start and end."""


def snippet(text: str, words: Iterable[str]) -> Snippet:
    """Return the window of the text that contains the most distinct query words."""
    text = " ".join(text[:_MAX_TEXT].split())
    found = list(islice(_occurrences(text, set(words)), _MAX_MARKS))

    def variety(start: int) -> int:
        return len({word for at, end, word in found if start <= at and end <= start + LENGTH})

    starts = [0, *(min(at - _LEAD, len(text) - LENGTH) for at, _, _ in found)]
    start = max((start for start in starts if start >= 0), key=variety)
    end = start + LENGTH
    if start:
        start = text.find(" ", start - 1, start + _LEAD) + 1 or start
    if end < len(text):
        end = max(text.rfind(" ", end - _LEAD, end + 1), 0) or end
    lead, tail = "… " * bool(start), " …" * (end < len(text))
    shift = len(lead) - start
    marks = [(at + shift, stop + shift) for at, stop, _ in found if start <= at and stop <= end]
    return Snippet(lead + text[start:end] + tail, tuple(marks))


def _occurrences(text: str, words: set[str]) -> Iterator[tuple[int, int, str]]:
    stems = set(map(stem, words))
    unspaced = sorted(filter(is_unspaced, words), key=len, reverse=True)
    for run in WORD.finditer(text):
        if not is_unspaced(run[0]):
            if (key := stem(fold(run[0]))) in stems:
                yield *run.span(), key
            continue
        at = run.start()
        while at < run.end():
            if word := next((word for word in unspaced if text.startswith(word, at)), ""):
                yield at, at + len(word), word
            at += len(word) or 1
