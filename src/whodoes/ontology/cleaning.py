"""Publishers' labels and notes, without footnote marks, markup, exclusions and cross-references."""

import html
import re
from collections import Counter
from collections.abc import Sequence

from whodoes.ontology.codes import bare_code
from whodoes.ontology.entries import one_line

_TAG = re.compile(r"</?(?:[biuap]|br|d[ltd]|[uo]l|li|t[rdh]|table|div|span|em|strong|sub)\b[^<>]*>")
_SUPERSCRIPT = re.compile(r"<sup>[^<]*</sup>")
_MARK = re.compile(r"(?:[*†‡]|(?<!\bm)[¹²³⁴-⁹⁰]|\[\w\]|\(\d\)|(?<=[a-z])\([a-h]\))$")
_GLUED = re.compile(r"(?<=[a-z).])[A-Z]$")
_DEPTH_DASHES = re.compile(r"^(?:[-–] ?)+ ")

_EXAMPLES = re.compile(r"(?:illustrative )?examples?\b[^:\n]{0,60}:\s*$", re.I)
# What follows one of these belongs elsewhere, up to the end of the paragraph.
_ELSEWHERE = re.compile(
    r"\b(?:this \w+(?: \w+)? )?(?:(?:also )?excludes?|(?:does )?not includ(?:e|ed|ing))\s*:"
    r"|\b(?:exclusions?|excluded|excl\.|cross.references?|see also)\s*(?:[:.—]|$)"
    r"|^(?:exclusions?\b|some related \w+ classified elsewhere)",
    re.I,
)
_INCLUDES = re.compile(
    r"\b(?:this \w+ )?(?:also )?includes(?: also)?\s*:|^the sector as a whole$", re.I
)
_REFERS = re.compile(
    r"^see\b|\bexclu(?:de[sd]?|ding)\b|\bnot include|\bsee (?:\w+ ){0,3}[A-Z]?\d"
    r"|\b(?:are|is|remain) classified (?:in|under) (?!th(?:is|ese) )"
    r"|\b(?:classified|included|covered) (?:elsewhere|(?:in|under|as|to) (?:[\w.]+ ){0,3}[A-Z]?\d)",
    re.I,
)
_EXCEPTION = re.compile(
    r"(?:[;,]|\bbut)\s+(?:but )?(?:it )?(?:exclud(?:es|ing)|does not include)\b.*?(?=\.?$)"
    r"|\s\((?:see|excluding|excludes)\b[^()]*\)",
    re.I,
)
# Most notes have none of this, and need no closer look.
_HINTS = (*"<&\r\n", "xcl", "ncl", "see ", "classified", "covered", "cross", "example", "whole")
_SENTENCE_END = re.compile(r"(?<=[a-z\d)][.!?])\s+(?=[A-Z])")
_BULLET = re.compile(r"^(?:[-−–*•]|\([a-z]\))\s*")


def clean_labels(labels: Sequence[str]) -> list[str]:
    """Clean a whole column, because a letter glued to a word is a footnote only if it recurs."""
    cleaned = [_without_marks(_DEPTH_DASHES.sub("", one_line(_plain(x, " ")))) for x in labels]
    glued = Counter(label[-1] for label in set(cleaned) if _GLUED.search(label[-2:]))
    marks = {letter for letter, count in glued.items() if count > max(1, len(set(cleaned)) / 100)}
    return [x[:-1] if x[-1:] in marks and _GLUED.search(x[-2:]) else x for x in cleaned]


def clean_codes(codes: Sequence[str]) -> list[str]:
    if all(re.fullmatch(r"(?:\d+\.0)?", code) for code in codes):  # whole numbers, saved as floats
        return [code.removesuffix(".0") for code in codes]
    return [
        c if c.isalnum() and c.isascii() else bare_code(_without_marks(one_line(c))) for c in codes
    ]


def _without_marks(text: str) -> str:
    while (mark := _MARK.search(text, max(len(text) - 3, 1))) is not None:
        text = text[: mark.start()].rstrip()
    return text


def read_note(note: str) -> tuple[str, list[str]]:
    """Split an explanatory note into what the concept is, and the examples that it lists."""
    lowered = note.lower()
    if not any(hint in lowered for hint in _HINTS):
        return one_line(note), []
    sentences: list[str] = []
    examples: list[str] = []
    state = "text"
    for line in filter(None, map(one_line, _plain(note, "\n").splitlines())):
        if _EXAMPLES.match(line):
            state = "examples"
        elif state != "elsewhere" or _INCLUDES.match(line):
            kept, *rest = _ELSEWHERE.split(_BULLET.sub("", line), maxsplit=1)
            if state == "examples" and len(kept) < 200:
                examples += [kept.strip()]
            else:
                state = "text"
                sentences += _own_sentences(_INCLUDES.sub("", kept))
            if rest:
                state = "elsewhere"
    return one_line(" ".join(sentences)), [example for example in examples if example]


def _own_sentences(text: str) -> list[str]:
    sentences = (_EXCEPTION.sub("", sentence) for sentence in _SENTENCE_END.split(text.strip()))
    return [sentence for sentence in sentences if sentence and not _REFERS.search(sentence)]


def _plain(text: str, gap: str) -> str:
    if "<" in text:
        text = _TAG.sub(lambda tag: _gap(tag[0], gap), _SUPERSCRIPT.sub("", text))
    return html.unescape(text) if "&" in text and ";" in text else text


def _gap(tag: str, gap: str) -> str:
    return "" if re.match(r"</?(?:[biua]|span|em|strong|sub)\b", tag) else gap
