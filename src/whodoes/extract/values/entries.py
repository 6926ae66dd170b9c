"""Lines made ready for reading fields from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from whodoes.extract.layout import Line
from whodoes.extract.lexicon import LABELS, Topics
from whodoes.extract.values.cues import LOCATED, cues_of
from whodoes.extract.values.labels import Labels, label_and_value, split_label
from whodoes.extract.values.phones import find_numbers
from whodoes.extract.values.places import may_be_premises

_BAR = re.compile(r" [|·•⋅] ")
_BEFORE_A_PHONE = re.compile(r"(?i)[\s,;(–—-]*(?:\b(?:tel\w*|tél\w*|ph|phone|call|[tp])\b[.: ]*)?$")
_LEADS_TO_A_NUMBER = re.compile(r"(?i)\b(?:on|at|us|fax|f|mob\w*|cell|free|no|au|al|unter)\.?$")
_AFTER_A_TRADE = re.compile(r" [–—/-] | in |, ")


@dataclass(slots=True)
class Entry:
    """A line of text with its label taken off."""

    line: Line
    text: str
    label: str | None
    cues: Topics
    nth: int = 0
    """Its place on a line that bars or bullets divide."""
    name: Line | None = None
    """The line that names its card."""


def _fields_of(text: str) -> list[str]:
    """Part a line before the phone that closes it, and between a trade and its town."""
    cues = cues_of(text)
    if cues.isdisjoint(("phone", "trade")) or len(text) > 500:
        return [text]
    if split_label(text)[0] and "trade" not in cues_of(text.partition(":")[0]):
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


def pieces_of(text: str) -> list[str]:
    """Part a line at its bars, and where one field runs into another."""
    if len(text) >= 250 or not _BAR.search(text):
        return _fields_of(text)
    return [part for piece in _BAR.split(text) for part in _fields_of(piece)]


def entries_of(lines: Iterable[Line], labels: Labels, name: Line | None = None) -> list[Entry]:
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
                entries.append(Entry(line, text, labels.of(line, name), cues_of(text), nth, name))
    return entries
