"""What the cards of a listing have in common, which helps to read each of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import HEADINGS
from whodoes.extract.html.listing.card_features import is_a_category_link
from whodoes.extract.html.listing.cards import Card
from whodoes.extract.html.listing.columns import Name
from whodoes.extract.html.listing.place_columns import label_places
from whodoes.extract.lexicon import words
from whodoes.extract.values.contacts import numbers_in
from whodoes.extract.values.entries import FieldLine

_CAPITALS = re.compile(r"[^a-zà-ÿά-ώа-я(]{4,}[^a-zà-ÿά-ώа-я( &,-](?= (?:[^\W\d]{3}|\())")
_LABEL_TAGS = HEADINGS | {"dt", "th", "label", "b", "strong", "summary"}


def share_labels(page: Document, contents: list[list[FieldLine]], regions: Sequence[str]) -> None:
    """Label the columns that hold places or valid phones, so that their odd values count too."""
    label_places(contents, _subject(page))
    columns = defaultdict(list)
    for entry in chain.from_iterable(contents):
        if entry.label is None and "phone" in entry.cues and not any(map(str.isalpha, entry.text)):
            columns[entry.line.box.path, entry.line.box.classes].append(entry)
    for column in columns.values():
        valid = [bool(numbers_in([entry], (), regions)[0]) for entry in column[:60]]
        for entry in column if 3 * sum(valid) >= 2 * len(valid) else ():
            entry.label = "phone"


def cut_after_capitals(cards: list[Card]) -> None:
    """Where many names are in capitals and run on in lower case, only the capitals count."""
    starts = [None if x.name.text.isupper() else _CAPITALS.match(x.name.text) for x in cards]
    if sum(map(bool, starts)) < max(5, len(cards) / 3):
        return
    for card, start in zip(cards, starts, strict=True):
        if start and f"{card.name.text}," not in card.name.line.text:
            rest = ", ".join(filter(None, (card.name.text[start.end() + 1 :], card.name.rest)))
            card.name = Name(start[0], card.name.line, rest)


def boilerplate(page: Document, contents: list[list[FieldLine]]) -> set[str]:
    """Return the buttons, labels and notices that most cards repeat. A shared trade is none."""
    entries = {e.text: e for card in contents for e in card if e.label != "category"}
    counts = Counter(text for card in contents for text in {entry.text for entry in card})
    stems = {word[:5] for word in words(_subject(page)) if len(word) > 3}
    return {
        text
        for text, entry in entries.items()
        if counts[text] > max(2, 0.6 * len(contents))
        and _is_boilerplate(page, entry)
        and (len(text) > 40 or text[:5].lower() not in stems)
    }


def _is_boilerplate(page: Document, entry: FieldLine) -> bool:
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
