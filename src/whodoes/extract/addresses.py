"""Putting an address together from the lines that it is spread over."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from whodoes.extract import places
from whodoes.extract.cues import EMAIL, LOCATED, WEB, cues_of
from whodoes.extract.labels import split_label
from whodoes.extract.layout import HEADINGS, Line
from whodoes.extract.lexicon import Topics
from whodoes.extract.phones import find_numbers

_MAX_PARTS = 7
_FOREIGN = frozenset(
    [
        "phone",
        "email",
        "web",
        "price",
        "date",
        "hours",
        "rating",
        "prose",
        "generic",
        "legal",
        "role",
        "goods",
        "we",
    ]
)
_DANGLING = re.compile(
    r"(?:[\s,;|·•(/–-]+(?:(?:tel|t[eé]l[eé]?[fp]\w+|ph|phone|fax|call|e-?mail|toll free|[tpfe])"
    r"(?: us)?(?: on| at)?\b[.:]*)?)+$",
    re.IGNORECASE,
)
_IN_PROSE = re.compile(
    r"\b(?:\d{1,5}[\w-]{0,4},? (?:[A-Z\d][\w.'’-]* ){1,4}"
    r"(?:St|Street|Ave|Avenue|Rd|Road|Blvd|Boulevard|Dr|Drive|Lane|Ln|Way|Hwy|Highway|Place|Pkwy)"
    r"|P\.? ?O\.? Box \d+)\b\.?(?:,? (?:#|[A-Z\d])[\w'’-]*){0,9}"
)


@dataclass(slots=True)
class Entry:
    """A line with its label taken off."""

    line: Line
    text: str
    label: str | None
    cues: Topics

    @classmethod
    def of(cls, line: Line, label: str | None) -> "Entry":
        text = split_label(line.text)[1]
        return cls(line, text, label, cues_of(text))


@dataclass(frozen=True, slots=True)
class Found:
    text: str
    entries: Sequence[Entry]
    """The lines that hold nothing else."""
    strength: float


def find_addresses(entries: Sequence[Entry]) -> Iterator[Found]:
    """Yield each address, grown from a line that is surely part of one."""
    done = 0
    for at, entry in enumerate(entries):
        if at < done or not _is_seed(entry):
            continue
        start = at
        while start > max(done, at - 3) and _leads_up(entries[start - 1], entries[start : at + 1]):
            start -= 1
        done = at + 1
        while done < min(len(entries), start + _MAX_PARTS) and _goes_on(
            entries[start:done], entries[done]
        ):
            done += 1
        parts = entries[start:done]
        if text := _join(parts):
            cues = cues_of(text).union(*(part.cues for part in parts))
            is_labelled = any(part.label == "address" for part in parts)
            strength = len(cues & LOCATED) + 0.8 * is_labelled + 0.3 * ("place" in cues)
            yield Found(text, parts, strength + 0.4 * (entry.label == "place"))


def address_in_prose(entries: Sequence[Entry]) -> Found | None:
    for entry in entries:
        if "prose" in entry.cues and (found := _IN_PROSE.search(entry.text)):
            return Found(_alone(found[0]), (), 0.5)
    return None


def _is_seed(entry: Entry) -> bool:
    if entry.label in ("hours", "area", "number", "review") or len(entry.text) > 250:
        return False
    if entry.cues & LOCATED:
        return True
    if entry.label in ("address", "place"):
        return not entry.cues & (_FOREIGN - {"prose", "legal"}) and len(entry.text) < 150
    return "place" in entry.cues and not entry.cues & {"legal", "trade"}


def _is_part(entry: Entry) -> bool:
    """Whether a line could be a town, a building or a postcode."""
    if entry.label not in (None, "address", "place", "description", "business", "name"):
        return False
    is_number = entry.text.replace(" ", "").replace("-", "").isdigit() and len(entry.text) < 11
    if is_number or entry.text == ",":
        return "phone" not in entry.cues
    return (
        len(entry.text) < 50
        and not entry.cues & _FOREIGN
        and not entry.text[0].islower()
        and ":" not in entry.text
        and entry.line.block.tag not in HEADINGS
    )


def _leads_up(entry: Entry, parts: Sequence[Entry]) -> bool:
    """Whether a line holds the street, or the town, that the lines after it lack."""
    first = parts[0]
    if not _is_part(entry) or first.line.breaks > 1 or any("street" in p.cues for p in parts):
        return False
    if places.may_be_street(first.text) and first is not parts[-1]:
        return False
    is_street = places.may_be_street(entry.text) or places.has_street(entry.text)
    lacks_town = len(parts) == 1 and len(first.text.split()) <= 2 and "postcode" in first.cues
    same_row = not first.line.breaks and entry.line.box.parent is first.line.box.parent
    return (
        is_street
        or (lacks_town and not first.text[-1].islower())
        or (same_row and len(first.text) < 9)
    )


def _goes_on(parts: Sequence[Entry], entry: Entry) -> bool:
    last = parts[-1]
    cues = last.cues.union(*(part.cues for part in parts))
    if entry.line.breaks > 1 or last.cues & {"phone", "email"} or entry.text == last.text:
        return False
    if entry.cues & LOCATED:
        is_another = "postcode" in cues and ("postcode" in entry.cues or "street" in cues)
        return not is_another and "hours" not in entry.cues
    if not _is_part(entry):
        return False
    if "place" in entry.cues or entry.label in ("address", "place"):
        return True
    if "postcode" in cues and not last.text[-1].isdigit():
        return False
    block, before = entry.line.block, last.line.block
    is_sibling = block.parent is before.parent and block.classes == before.classes
    is_open = "postcode" not in cues and "place" not in cues and "trade" not in entry.cues
    return (block is before or (is_sibling and block.tag != "td")) and (
        is_open or entry.text.isdigit()
    )


def _join(parts: Sequence[Entry]) -> str:
    text = ""
    for part in parts:
        if piece := (_alone(part.text) if len(part.text) > 12 else part.text).strip(" ,|·•–-"):
            is_on_row = not part.line.breaks and (piece[0].isdigit() or text[-1:].isdigit())
            text += piece if not text else f" {piece}" if is_on_row else f", {piece}"
    return text if any(map(str.isalpha, text)) else ""


def _alone(text: str) -> str:
    """Return the address on a line that it shares with a name, phones or a web address."""
    cues = cues_of(text)
    if not cues & {"phone", "email", "web", "legal"} and not re.search("[|·•©]", text):
        return text
    for number in find_numbers(text):
        if number.is_evident:
            text = text.replace(number.written, "|")
    pieces = [
        _DANGLING.sub("", p).strip() for p in re.split("[|·•]", WEB.sub("|", EMAIL.sub("|", text)))
    ]
    located = [at for at, piece in enumerate(pieces) if cues_of(piece) & (LOCATED | {"place"})]
    if not located:
        return pieces[0]
    parts = ", ".join(filter(None, pieces[located[0] : located[-1] + 1])).split(", ")
    while len(parts) > 1 and "legal" in (cues := cues_of(parts[0])) and not cues & LOCATED:
        del parts[0]
    return ", ".join(parts)
