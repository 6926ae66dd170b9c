"""Publishers' labels and notes, without footnote marks, markup, exclusions and cross-references."""

import html
import re
from collections import Counter
from collections.abc import Sequence

from whodoes.ontology.codes import bare_code, is_code
from whodoes.ontology.entries import one_line

_TAG = re.compile(
    r"</?(?:[biuap]|br|d[ltd]|[uo]l|li|t[rdh]|table|div|span|em|strong|sub)\b[^<>]*>", re.I
)
_SUPERSCRIPT = re.compile(r"<sup>[^<]*</sup>", re.I)
_INVISIBLE = re.compile("[\0\xad\u200b\u2060\ufeff]")
_MARK = re.compile(
    r"(?:[*†‡]|\(\*+\)|(?<!\b[ck]m)(?<!\bm)⁽?[¹²³⁴-⁹⁰]+(?:,[¹²³⁴-⁹⁰]+)*⁾?"
    r"|\[(?:[Nn]ote )?(?:\w|\d\d)\]|\(\d\)|(?<=[a-z ])\([a-h]\)|(?<=[a-z]{3})\d\)|\s\d/)$"
)
_LONGEST_MARK = len("[note 12]")
_FLATTENED_SUPERSCRIPT = re.compile(r"(?:(?<=[a-z).])[A-Z]|(?<=[a-z]{3})[A-Z]{2,3})$")
_FLAG = re.compile(r" \([A-Z]{1,2}\)$")
_FULL_STOP = re.compile(r"(?<=\w{4})\.$|(?<=\))\.$")
_DECIMAL_COMMA = re.compile(r"^(\d+),(\d{1,2})$")
_CODE_END = re.compile(r"[.:]?\s+(?:[-–] )?")
_LETTER_END = re.compile(r"\s?[-–:] ")
_LEAD = re.compile(r"^(?:[-–—] ?)+(?: |(?=[^\W\d]))|^(?:\. ?){2,}|^\*+ ?(?=\w)")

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
    """Clean a whole column, because some marks are told from text only by recurring."""
    cleaned = [_without_marks(_LEAD.sub("", plain_text(label))) for label in labels]
    distinct = set(cleaned) - {""}
    if sum(label.endswith(".") for label in distinct) > max(2, len(distinct) / 2):
        cleaned = [_FULL_STOP.sub("", label) for label in cleaned]
    return without_flags(_without_superscripts(cleaned))


def plain_text(markup: str) -> str:
    text = _plain(markup, " ")
    return one_line(text if text.isprintable() else _INVISIBLE.sub("", text))


def _without_superscripts(labels: list[str]) -> list[str]:
    """Drop superscripts that have become plain capitals, as in "Air TransportT"."""
    endings = _endings(labels, _FLATTENED_SUPERSCRIPT)
    uses = Counter(endings.values())
    least = max(2, len(set(labels)) / 100)
    return [x.removesuffix(endings[x]) if uses[endings.get(x, "")] >= least else x for x in labels]


def without_flags(labels: list[str]) -> list[str]:
    """Drop flags such as "(CS)" if many labels have one, except where it tells two apart."""
    flags = _endings(labels, _FLAG)
    uses = Counter(flags.values())
    bare = {label: label.removesuffix(flag) for label, flag in flags.items() if uses[flag] > 1}
    if len(bare) < max(3, len(set(labels)) / 5):
        return labels
    namesakes = Counter(label.removesuffix(flag) for label, flag in flags.items())
    return [bare[x] if x in bare and namesakes[bare[x]] == 1 else x for x in labels]


def _endings(labels: list[str], ending: re.Pattern[str]) -> dict[str, str]:
    found = ((label, ending.search(label, max(len(label) - 5, 0))) for label in labels)
    return {label: match[0] for label, match in found if match}


def without_codes(labels: list[str], codes: Sequence[str]) -> list[str]:
    """Return "Land transport" for "49 - Land transport"."""
    repeats = [x.startswith(code) and is_code(code) for x, code in zip(labels, codes, strict=True)]
    # Otherwise "A levels" may be section A's title.
    is_systematic = sum(repeats) > 0.9 * len(labels)

    def rest(label: str, code: str) -> str:
        gap = (_CODE_END if is_systematic or code[0].isdigit() else _LETTER_END).match(
            label, len(code)
        )
        return label[gap.end() :] if gap else label

    rows = zip(labels, codes, repeats, strict=True)
    return [rest(label, code) if is_repeated else label for label, code, is_repeated in rows]


def clean_codes(codes: Sequence[str]) -> list[str]:
    if all(re.fullmatch(r"(?:\d+\.0)?", code) for code in codes):  # whole numbers, saved as floats
        return [code.removesuffix(".0") for code in codes]
    if any("," in code for code in codes):  # 49.1, saved by a spreadsheet with a decimal comma
        codes = [_DECIMAL_COMMA.sub(r"\1.\2", code) for code in codes]
    return [
        c if c.isalnum() and c.isascii() else bare_code(_without_marks(one_line(c))) for c in codes
    ]


def _without_marks(text: str) -> str:
    while not text[-1:].isalpha() and (
        mark := _MARK.search(text, max(len(text) - _LONGEST_MARK, 1))
    ):
        text = text[: mark.start()].rstrip()
    return text


def without_exclusions(definition: str) -> str:
    """Cut a definition where a heading such as "Excludes:" begins."""
    text = plain_text(definition)
    return _ELSEWHERE.split(text, maxsplit=1)[0].strip() if ":" in text else text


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
    return "" if re.match(r"</?(?:[biua]|span|em|strong|sub)\b", tag, re.I) else gap
