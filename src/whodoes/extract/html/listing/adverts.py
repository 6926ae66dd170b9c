"""The odd advertisement beside a listing. It has a template of its own, so it makes no column."""

from collections.abc import Sequence

from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import HEADINGS, Box, Line
from whodoes.extract.html.listing.cards import Card
from whodoes.extract.html.listing.columns import Name
from whodoes.extract.lexicon import TEXT, words
from whodoes.extract.values.cues import PLACED, cues_of
from whodoes.extract.values.labels import class_words
from whodoes.extract.values.names import may_be_name, tidy
from whodoes.extract.values.websites import folder_of

MAX_ADVERTS = 10
_MAX_LINES = 20


def find_adverts(page: Document, cards: Sequence[Card]) -> list[Card]:
    """Return the blocks with contacts that are marked as paid for, or link to a profile."""
    taken = {index for card in cards for index in card.span}
    if page.headline:
        taken.add(page.headline.index)
    links = (page.target(card.name.line.link) for card in cards[:5])
    folders = {(url.split("/", 3)[2], folder_of(url)) for url in links if url and folder_of(url)}
    adverts: list[Card] = []
    for line in page.main:
        if line.index in taken or cues_of(line.text).isdisjoint(("phone", "street")):
            continue
        if not (root := _block_around(line, taken)):
            continue
        lines = page.lines[root.start : root.end]
        taken.update(range(root.start, root.end))
        if name := next(filter(_is_set_as_a_name, lines), None):
            url = page.target(name.link)
            if _is_paid_for(root, lines) or (
                url and (url.split("/", 3)[2], folder_of(url)) in folders
            ):
                adverts.append(Card(Name(tidy(name.text), name), root, root.start, root.end))
    return adverts[:MAX_ADVERTS]


def _block_around(line: Line, taken: set[int]) -> Box | None:
    root = None
    for box in line.block.lineage(6):
        if box.end - box.start > _MAX_LINES or not taken.isdisjoint(range(box.start, box.end)):
            break
        root = box
    return root


def _is_set_as_a_name(line: Line) -> bool:
    is_set_apart = line.link or line.block.tag in HEADINGS or line.box.tag in ("b", "strong")
    return bool(
        is_set_apart
        and not (line.pictured or line.lead)
        and cues_of(line.text).isdisjoint(PLACED | {"prose", "directory"})
        and may_be_name(tidy(line.text))
    )


def _is_paid_for(root: Box, lines: Sequence[Line]) -> bool:
    badges = (line.text for line in lines[:3] if len(words(line.text)) < 3)
    return "paid" in TEXT(" ".join([class_words(root.classes), *badges]))
