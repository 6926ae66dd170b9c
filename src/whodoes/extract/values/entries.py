"""Lines made ready for reading fields from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from whodoes.extract.html.layout import Line
from whodoes.extract.lexicon import LABELS, Topics
from whodoes.extract.values.cues import LOCATED, PLACED, cues_of
from whodoes.extract.values.gazetteer import names_a_place
from whodoes.extract.values.labels import Labels, label_and_value, split_label
from whodoes.extract.values.phones import TELEPHONE, find_numbers
from whodoes.extract.values.places import may_be_premises
from whodoes.text.memo import memoised

_BARE_NUMBERS = re.compile(r"(?<![:#])(?:[,;/–-]? \d{8,11}|, ?\d{8,11})+$")
_BAR = re.compile(r" (?:[|·•⋅]|//) ")
_DIGIT = re.compile(r"\d")
_BEFORE_A_PHONE = re.compile(rf"(?i)[\s,;(–—-]*(?:\b(?:{TELEPHONE}|ph|phone|call|[tp])\b[.: ]*)?$")
_LEADS_TO_A_NUMBER = re.compile(r"(?i)\b(?:on|at|us|fax|f|mob\w*|cell|free|no|au|al|unter)\.?$")
_SENTENCE_END = re.compile(r"(?<=\w\w[.!]) (?=[^\Wa-z])")
_MAX_ADDRESS = 120
_NEXT_LABEL = re.compile(r"(?i)(?: [–/-]|[,;])? (?=(?:t[eé]l\w{0,7}|phone|ph|fax)\.? ?:)")
_AFTER_A_POSTCODE = re.compile(r"(.{5,80}[\d,] \d{4,5}),? ([A-ZÀ-Ý].*)")
_AFTER_A_TRADE = re.compile(r" [–—/-] | in |, ")


@dataclass(slots=True)
class FieldLine:
    """A line of text with its label taken off."""

    line: Line
    text: str
    label: str | None
    cues: Topics
    nth: int = 0
    """Its place on a line that bars or bullets divide."""
    name: Line | None = None
    """The line that names its card."""


def before_address(text: str) -> int | None:
    """Return where a paragraph ends and an address follows it on its line."""
    start = max(len(text) - _MAX_ADDRESS, 40)
    if text.find(",", start) < 0 or not _DIGIT.search(text, start):
        return None
    for end in _SENTENCE_END.finditer(text, start):
        head, tail = text[: end.start()], text[end.end() :]
        is_abbreviated = may_be_premises(head[-30:].rpartition(" ")[2])
        opens_so = tail[0].isdigit() or not tail.partition(" ")[2][:1].islower()
        if opens_so and not is_abbreviated and cues_of(tail) & LOCATED and "prose" in cues_of(head):
            return end.start()
    return None


def _before_hours(text: str) -> int | None:
    """Return where an address ends and opening hours follow it on its line."""
    for end in _SENTENCE_END.finditer(text, 0, _MAX_ADDRESS):
        head, tail = cues_of(text[: end.start()]), cues_of(text[end.end() :])
        if head & LOCATED and "hours" not in head and "hours" in tail and not tail & PLACED:
            return end.start()
    return None


def _is_a_trade(text: str) -> bool:
    """Whether a text opens with a trade, and names no place."""
    opening = " ".join(text.partition(",")[0].split()[:3])
    is_placed = cues_of(text) & PLACED or may_be_premises(opening) or names_a_place(text)
    return "trade" in cues_of(opening) and not is_placed


def _fields_of(text: str) -> list[str]:
    """Part a line around an address, before a closing phone, and between a trade and its town."""
    cues = cues_of(text)
    may_be_bare = text[-1:].isdigit() and "phone" not in cues
    bare = _BARE_NUMBERS.search(text, max(len(text) - 50, 10)) if may_be_bare else None
    if bare and any(number.end == len(text) for number in find_numbers(text)):
        return [*_fields_of(text[: bare.start()]), *re.findall(r"\d+", bare[0])]
    if at := before_address(text):
        return [text[:at], *_fields_of(text[at + 1 :].removesuffix("."))]
    if cues & LOCATED and (at := _before_hours(text)):
        return [text[: at - 1], *_fields_of(text[at + 1 :])]
    if cues.isdisjoint(("phone", "trade")) or len(text) > 500:
        return [text]
    if "phone" not in cues and (found := _AFTER_A_POSTCODE.match(text)) and _is_a_trade(found[2]):
        return [found[1], found[2]]
    label = split_label(text)[0]
    if label in ("address", "place") and (found := _NEXT_LABEL.search(text)):
        return [text[: found.start()], text[found.end() :]]
    if label and "trade" not in cues_of(text.partition(":")[0]):
        return [text]
    if "phone" in cues:
        number = next((n for n in find_numbers(text) if n.is_evident), None)
        if number is None or cues & LOCATED or any(map(str.islower, text[number.end :])):
            return [text]
        gap = _BEFORE_A_PHONE.search(text, max(number.start - 20, 0), number.start)
        head = text[: gap.start()] if gap else ""
        is_run_in = gap and gap[0] == " " and _LEADS_TO_A_NUMBER.search(head[-12:])
        is_labelled = gap and gap[0] == " " and LABELS(head[-12:]) & {"phone", "fax"}
        if (
            len(head) < 4
            or is_run_in
            or head[-1] in ":："
            or is_labelled
            or "generic" in cues_of(head)
        ):
            return [text]
        return [*_fields_of(head), text[len(head) :].lstrip(" ,;–—-")]
    trade, *town = _AFTER_A_TRADE.split(text, maxsplit=1)
    if (
        town
        and not town[0][:1].islower()
        and ":" not in trade
        and not may_be_premises(trade)
        and cues_of(trade) - {"offer"} == {"trade"}
    ):
        place = cues_of(town[0])
        return [trade, *town] if place and place <= {"place", "postcode"} else [text]
    return [text]


def pieces_of(text: str) -> Sequence[str]:
    """Part a line at its bars, and where one field runs into another."""
    return _fields_of(text) if len(text) >= 250 else _short_pieces(text)


@memoised(10_000)
def _short_pieces(text: str) -> Sequence[str]:
    return tuple([part for piece in _BAR.split(text) for part in _fields_of(piece)])


def entries_of(lines: Iterable[Line], labels: Labels, name: Line | None = None) -> list[FieldLine]:
    entries = []
    for whole in (line for line in lines if not line.pictured):
        pieces = pieces_of(whole.text)
        for nth, piece in enumerate(pieces):
            line = (
                replace(whole, text=piece, breaks=0 if nth else whole.breaks)
                if pieces[1:]
                else whole
            )
            if text := label_and_value(line.text, line.lead)[1]:
                entries.append(
                    FieldLine(line, text, labels.of(line, name), cues_of(text), nth, name)
                )
    return entries
