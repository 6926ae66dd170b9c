"""What the cards of a listing have in common, which helps to read each of them."""

import re
from collections import Counter, defaultdict

from whodoes.extract.document import Document
from whodoes.extract.layout import HEADINGS
from whodoes.extract.lexicon import words
from whodoes.extract.listing.card_signals import is_a_category_link
from whodoes.extract.values.cues import PLACED
from whodoes.extract.values.entries import Entry
from whodoes.extract.values.places import may_be_street

_LABEL_TAGS = HEADINGS | {"dt", "th", "label", "b", "strong", "summary"}
_IN_A_TOWN = re.compile(r"\b(?:in|near|à|en|em|a|w|i) ((?:[^\W\da-z][\w-]+ ?){1,3})")
_TOWN_AND_REGION = re.compile(r"(?:[^\W\da-z][^\W\d]+\b[ -]?){1,3}, [A-Z]{2,3}")


def share_labels(page: Document, contents: list[list[Entry]]) -> None:
    """Where some cards have a place, the others have one too, however it is written."""
    towns = {town.strip() for town in _IN_A_TOWN.findall(_subject(page))}
    slots: dict[object, list[Entry]] = defaultdict(list)
    for entries in contents:
        for entry in entries:
            if entry.label in (None, "business", "name"):
                slots[_slot(entry)].append(entry)
    for entries in slots.values():
        placed = sum(_may_be_placed(entry) or entry.text in towns for entry in entries)
        # Most towns are too small to be known, so they count neither way.
        others = sum(bool(entry.cues) and not entry.cues & PLACED for entry in entries)
        if placed > max(1, 2 * others, len(entries) / 8) and len(entries) < 1.5 * len(contents):
            for entry in entries:
                entry.label = "place"


def boilerplate(page: Document, contents: list[list[Entry]]) -> set[str]:
    """Return the buttons, labels and notices that most cards repeat. A shared trade is none."""
    entries = {e.text: e for card in contents for e in card if e.label != "category"}
    counts = Counter(text for card in contents for text in {entry.text for entry in card})
    stems = {word[:5] for word in words(_subject(page)) if len(word) > 3}
    return {
        text
        for text, entry in entries.items()
        if counts[text] > max(2, 0.6 * len(contents))
        and _is_the_sites_word(page, entry)
        and (len(text) > 40 or text[:5].lower() not in stems)
    }


def _is_the_sites_word(page: Document, entry: Entry) -> bool:
    line = entry.line
    if entry.cues & {"notice", "directory"} or page.is_mentioned_in(entry.text):
        return True
    if "prose" in entry.cues or "trade" in entry.cues or entry.text.endswith("."):
        return False
    if line.link:
        return not is_a_category_link(line.link)
    after = page.lines[min(line.index + 1, len(page.lines) - 1)]
    is_set_as_label = line.block.tag in _LABEL_TAGS or line.box.tag in _LABEL_TAGS
    return is_set_as_label or (not after.breaks and after.box.classes != line.box.classes)


def _subject(page: Document) -> str:
    return f"{page.title[:300]} | {page.headline.text[:300] if page.headline else ''}"


def _slot(entry: Entry) -> object:
    line = entry.line
    classes = line.box.classes, line.block.classes
    nth = line.block.nth if line.block.tag == "td" or not any(classes) else None
    return line.box.path, classes, nth, line.index - line.block.start, entry.nth


def _may_be_placed(entry: Entry) -> bool:
    """Whether a line is a place, or has the shape of one though none of its words is known."""
    if entry.cues:
        return bool(entry.cues & PLACED)
    first = entry.text.partition(",")[0]
    return may_be_street(first) or bool(_TOWN_AND_REGION.fullmatch(entry.text))
