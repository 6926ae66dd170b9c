"""Features of a card's name: its words, its markup and its link."""

import re
from collections.abc import Set

from whodoes.extract.html.context import PageContext
from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import HEADINGS, Line
from whodoes.extract.html.listing.cards import Card
from whodoes.extract.lexicon import PAGE, Topics
from whodoes.extract.values.cues import LOCATED, PLACED, cues_of
from whodoes.extract.values.gazetteer import is_a_place
from whodoes.extract.values.labels import marked
from whodoes.extract.values.names import (
    alike,
    core,
    is_a_headline,
    is_a_kind,
    is_personal,
    may_be_name,
)
from whodoes.extract.values.places import is_capitalised
from whodoes.extract.values.websites import folder_of, is_filed

_NOT_NAMES = LOCATED | {"code", "price", "date", "hours", "rating", "phone"}
_OTHER_FIELDS = {
    "address", "place", "category", "description", "person", "review", "hours", "number",
}  # fmt: skip
_GOODS_PATH = re.compile(r"\b(?:produ[ck]t\w*|p|dp|item)\b", re.IGNORECASE)


def name_features(context: PageContext, card: Card, declared: Set[str]) -> dict[str, float]:
    """`declared` holds the names that the page's data lists."""
    page, name, line = context.page, card.name.text, card.name.line
    cues, labels = cues_of(name), context.labels.of_name(line)
    is_news = is_a_headline(name)
    is_wordy = name.count(" ") > 8 or sum(map(str.islower, name.split())) > 5
    is_phrase = "prose" in cues or is_wordy or name[-1] in "!?？" or not is_capitalised(name)
    tags = {box.tag for box in line.box.lineage(4) if box.end - box.start < 4}
    is_heading = not tags.isdisjoint(HEADINGS)
    is_named, is_other = bool(labels & {"name", "business"}), bool(labels & _OTHER_FIELDS)
    url = page.target(line.link) or "///"
    marks = [box.classes for box in card.root.lineage(2)] if card.root else []
    is_called = is_filed(url) or any("business" in marked(names) for names in marks)
    above = page.lines[max(card.start, line.index - 5) : line.index]
    return {
        "like names": context.models.name.probability(name),
        "legal forms": "legal" in cues and "prose" not in cues and not is_news,
        "trade words": "trade" in cues and not (is_phrase or is_a_kind(name) or is_news),
        "structured data": core(name) in declared,
        "called businesses": "business" in labels or is_called,
        "phrases": is_phrase and "legal" not in cues,
        "long titles": len(line.text) > 50
        and bool(is_heading or line.link)
        and not (line.lead or line.text.isupper()),
        "news or advice": is_news or name[-1] in "?？",
        "personal names": is_personal(name),
        "kinds": is_a_kind(name),
        "departments": "department" in cues and not cues & {"legal", "trade"},
        "the owner's name": page.is_own_name(name) or context.names_the_owner(name),
        "in the frame": line.zone in ("header", "footer"),
        "headings": is_heading,
        "bold or linked": not tags.isdisjoint(("a", "b", "strong", "dt", "th")),
        "called names": is_named and not is_other,
        "first in card": all(x.pictured or x.text.rstrip(".").isdigit() for x in above),
        "other fields": (is_other and not is_named and not is_heading)
        or _is_another_field(cues_of(name.partition(" - ")[0]) if is_heading else cues)
        or is_a_count(name),
        "numbered": line.text[0].isdigit() and not name[0].isdigit(),
        "towns": is_a_place(name),
        "pictures": line.pictured,
        "run on": _runs_on(card),
    }


def names_a_firm(page: Document, line: Line, card: Card) -> bool:
    """Whether a line of a card, rather than its heading, is the business."""
    cues = cues_of(line.text)
    if len(line.text) > 80 or cues & (PLACED | {"prose"}):
        return False
    if "legal" not in cues:
        own = page.target(card.name.line.link) if line.link else None
        if not own or is_filed(own) or not _GOODS_PATH.search(folder_of(own)):
            return False
        if not is_filed(page.target(line.link) or "///"):
            return False
    return may_be_name(line.text) and not alike(line.text, card.name.text)


def is_a_count(text: str) -> bool:
    """Whether a text is a number of entries, such as "12 businesses"."""
    return text[:1].isdigit() and len(text) < 20 and "results" in PAGE(text)


def _is_another_field(cues: Topics) -> bool:
    is_place = "place" in cues and "trade" not in cues
    return "legal" not in cues and (is_place or bool(cues & _NOT_NAMES))


def _runs_on(card: Card) -> bool:
    """Whether a name holds more than its bold part, or was cut out of something for no reason."""
    name, line = card.name, card.name.line
    is_heading = line.block.tag in HEADINGS
    if not name.rest:
        return len(line.lead) > 3 and not is_heading
    if line.lead:
        return False
    rest = cues_of(name.rest)
    is_set_apart = line.box is not line.block or is_heading or bool(line.block.classes)
    is_explained = bool(rest & {"prose", "phone"}) or name.rest.count(",") > 1
    is_explained = is_explained or (bool(rest & PLACED) and not is_set_apart)
    if len(card.span) == 1 and name.rest.count(" ") < 3 and "trade" not in rest:
        is_explained = is_explained or name.rest[0].isupper()  # a list of "Acme, Isny"
    return not is_explained or "legal" in cues_of(name.rest[:30])
