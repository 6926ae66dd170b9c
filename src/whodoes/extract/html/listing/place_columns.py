"""Finding where the cards keep their addresses: a field that is one on most cards is one on all."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise

from whodoes.extract.html.layout import HEADINGS
from whodoes.extract.html.listing.columns import stable
from whodoes.extract.values.addresses import are_close
from whodoes.extract.values.cues import LOCATED, PLACED
from whodoes.extract.values.entries import FieldLine
from whodoes.extract.values.gazetteer import names_a_place
from whodoes.extract.values.places import is_capitalised, may_be_premises, may_be_street

_IN_A_TOWN = re.compile(r"\b(?:in|near|à|en|em|a|w|i) ((?:[^\W\da-z][\w-]+ ?){1,3})")
_TOWN_AND_REGION = re.compile(
    r"(?:[^\W\da-z][^\W\d]+\b[ -]?){1,3}, [A-Z]{2,3}|[^\W\da-z][^\d]{2,30} \((?:\d\d|2[AB])\)"
)
_UNLABELLED = (None, "business", "name")
# Sites use such class names for any second line.
_LOOSELY_LABELLED = ("description", "category", "area", "person", "website")
_ELSEWHERE = frozenset({"phone", "email", "web", "price", "hours", "rating", "generic", "legal"})
_MAX_LINES_ABOVE = 4


def label_places(contents: Sequence[list[FieldLine]], subject: str) -> None:
    """Label the entries that are part of an address. `subject` is the listing's heading."""
    towns = {town.strip() for town in _IN_A_TOWN.findall(subject)}
    slots: dict[object, list[FieldLine]] = defaultdict(list)
    after_a_street: set[int] = set()
    before_a_street: set[int] = set()
    for entries in contents:
        before_a_street.update(id(a) for a, b in pairwise(entries) if "street" in b.cues)
        after_a_street.update(id(b) for a, b in pairwise(entries) if _lacks_a_town(a))
        copies: Counter[object] = Counter()  # a street and its town are often set alike
        for entry in entries:
            if entry.label in _UNLABELLED or entry.label in _LOOSELY_LABELLED:
                copies[slot := _slot(entry)] += 1
                slots[slot, copies[slot]].append(entry)
    for entries in slots.values():
        is_expected = 2 * sum(id(entry) in after_a_street for entry in entries) > len(entries)
        if 4 * len(entries) >= len(contents) and _hold_places(entries, towns, is_expected):
            is_full = 2 * sum(bool(entry.cues & LOCATED) for entry in entries) > len(entries)
            for entry in entries:
                if id(entry) in before_a_street and not (_is_placed(entry) or _is_likely(entry)):
                    continue  # an extra line has pushed this card's address down
                entry.label = "address" if is_full and entry.text[-1] != "." else "place"
    counts = Counter(entry.text for entries in contents for entry in entries)
    for entries in contents:
        _label_premises(entries, counts)


def _slot(entry: FieldLine) -> object:
    line, block, name = entry.line, entry.line.block, entry.name or entry.line
    classes = stable(line.box.classes), stable(block.classes)
    nth = None
    if block.tag == "td" or not any(classes):
        # Where cards have no element of their own, their parts are counted from the name.
        nth = block.nth - (name.block.nth if block.parent is name.block.parent else 0)
    first = name.index if block is name.block else block.start
    return line.box.path, classes, nth, line.index - first, entry.nth, entry.label, line.icon


def _lacks_a_town(entry: FieldLine) -> bool:
    return "postcode" not in entry.cues and ("street" in entry.cues or may_be_street(entry.text))


def _hold_places(entries: Sequence[FieldLine], towns: Collection[str], is_expected: bool) -> bool:
    sure = likely = others = 0
    for entry in entries:
        if entry.cues & PLACED or entry.text in towns or _is_shaped_so(entry):
            sure += 1
        elif _is_likely(entry):
            likely += 1
        else:
            # Most towns are too small to be known, so a line without cues counts neither way.
            others += bool(entry.cues)
    placed = sure + likely
    if entries[0].label in _LOOSELY_LABELLED:
        return entries[0].label != "area" and placed > max(1, 0.6 * len(entries))
    if placed <= 2 * others:
        return False
    if is_expected:
        return placed > len(entries) / 8
    return sure > max(1, len(entries) / 8) or placed > max(1, len(entries) / 4)


def _is_shaped_so(entry: FieldLine) -> bool:
    """Whether a line has the shape of a place, though none of its words is known."""
    first = entry.text.partition(",")[0]
    return not entry.cues and (may_be_street(first) or bool(_TOWN_AND_REGION.fullmatch(entry.text)))


def _is_likely(entry: FieldLine) -> bool:
    text = entry.text
    if entry.cues & _ELSEWHERE or len(text) > 160 or ("prose" in entry.cues and text[-1] in ".!"):
        return False
    is_numbered = any(map(str.isdigit, text))
    if may_be_premises(text) and (is_numbered or "," in text):
        return is_capitalised(text) or (is_numbered and "," in text)
    return names_a_place(text) and ("prose" not in entry.cues or is_numbered)


def _is_placed(entry: FieldLine) -> bool:
    return bool(entry.cues & PLACED) or entry.label in ("address", "place")


def _label_premises(entries: Sequence[FieldLine], counts: Counter[str]) -> None:
    """Above a town with no street stands a house, a farm or a village, whatever its name."""
    at = next((at for at, entry in enumerate(entries) if _is_placed(entry)), 0)
    if not at or any("street" in entry.cues for entry in entries[at : at + 2]):
        return
    has_postcode = any("postcode" in entry.cues for entry in entries[at : at + 3])
    for below, entry in pairwise(reversed(entries[max(at - _MAX_LINES_ABOVE, 0) : at + 1])):
        text = entry.text
        if (
            entry.label not in (None, "place", "address")
            or entry.cues & (_ELSEWHERE | {"role"})
            or below.nth
            or below.line.breaks > 1
            or not (are_close(entry, below) or (has_postcode and entry.line.block.tag == "td"))
            or entry.line.block.tag in HEADINGS
            or len(text) > 90
            or ":" in text
            or ("prose" in entry.cues and text[-1] in ".!")
        ):
            return
        is_a_name = counts[text] == 1 and not entry.cues & {"trade", "prose", "offer"}
        is_inside = entry.line.block is below.line.block and entry.line.box is entry.line.block
        is_a_name = is_a_name and entry.line.block.tag != "td"
        if not (
            ((has_postcode or is_inside) and is_a_name)
            or may_be_premises(text)
            or names_a_place(text)
        ):
            return
        entry.label = entry.label or "place"
