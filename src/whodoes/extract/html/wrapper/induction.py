"""Inducing a wrapper from a listing that detection has read."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from selectolax.lexbor import LexborNode, SelectolaxError

from whodoes.extract.html.data.structured import Declared
from whodoes.extract.html.detection import Findings
from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import Box, Line, spaced
from whodoes.extract.html.listing.cards import Card
from whodoes.extract.html.listing.columns import stable
from whodoes.extract.html.listing.consensus import boilerplate, share_labels
from whodoes.extract.html.listing.weighing import PLAIN_LISTING
from whodoes.extract.html.notices import opening_of
from whodoes.extract.html.pager import find_next
from whodoes.extract.html.setting import PageContext
from whodoes.extract.html.template import Knowledge, Wrapper
from whodoes.extract.html.wrapper import steps as roles
from whodoes.extract.html.wrapper.parts import Parts, UnseenError, find_cards, key, sibling_key
from whodoes.extract.html.wrapper.pieces import pieces
from whodoes.extract.html.wrapper.replay import MIN_CARDS, page_key, replay
from whodoes.extract.html.wrapper.steps import (
    Step,
    boilerplate_key,
    entry_key,
    name_key,
    repeated_texts,
)
from whodoes.extract.values.addresses import best_address, find_addresses
from whodoes.extract.values.contacts import read_contacts
from whodoes.extract.values.entries import FieldLine, entries_of
from whodoes.extract.values.labels import Labels

MAX_CARDS = 300
"""A longer listing is rarely one of many, so it teaches no wrapper."""
_FRAME = frozenset({"menu", "header", "footer", "aside"})
_FEWEST_FRAME_LINES = 4
_IDENTIFIER = re.compile(r"[a-z][\w-]{0,60}", re.IGNORECASE | re.ASCII)

Lesson = tuple[str, str]
"""The key of a situation, and what came of it."""


def induce(
    page: Document, region: str | None, found: Findings, controls: Sequence[LexborNode]
) -> Knowledge:
    """Widen the site's wrapper to this page, if replaying it then gives what detection gave."""
    known = found.known
    if not known.wrapper.may_learn or not _is_instructive(found):
        return known
    try:
        wider = replace(known, wrapper=_widened(page, found))
    except UnseenError:
        return replace(known, wrapper=known.wrapper.after_failure())
    except SelectolaxError:  # a selector that was damaged in storage
        return replace(known, wrapper=Wrapper(failures=known.wrapper.failures + 1))
    replayed = replay(page, region, wider, controls)
    if (
        replayed
        and replayed.records == found.records
        and [line.text for line in replayed.rest.main] == found.outside(page)
        and opening_of(replayed.main) == opening_of(page.main)
        and find_next(replayed.rest) == find_next(page)
    ):
        return replace(wider, wrapper=replace(wider.wrapper, failures=0))
    return replace(known, wrapper=known.wrapper.after_failure(wider.wrapper.steps))


def _is_instructive(found: Findings) -> bool:
    """Whether a plain listing stands where one stood before, so that more are likely to come."""
    return (
        MIN_CARDS <= len(found.cards) <= MAX_CARDS
        and found.chosen[0].score > PLAIN_LISTING
        and found.chosen[0].share("known layout") > 0
        and all(set(record.found_by.values()) == {"repeated block"} for record in found.records)
    )


def _widened(page: Document, found: Findings) -> Wrapper:
    cards = found.cards
    roots = _roots(cards)
    selectors = list(dict.fromkeys(map(_selector, roots)))
    labels = Labels(page.lines)
    setting = PageContext(page, labels, (), Declared([], 0), found.known)
    wrapper = found.known.wrapper.widened(
        selectors, _frame(page, found), _siblings(page, cards, roots)
    )
    parts = {one.root.node.mem_id: one for one in find_cards(page.root, wrapper)}
    own = {root.node.mem_id: card for root, card in zip(roots, cards, strict=True)}
    if not own.keys() <= parts.keys():
        raise UnseenError("cards that no selector finds")
    joins = [join for at, card in own.items() for join in _joins(parts[at], _seen(page, card))]
    wrapper = wrapper.widened((), (), [*joins, (page_key(setting, cards[0]), roles.FITS)])
    lines = {at: one.lines(wrapper.steps) for at, one in parts.items()}
    repeated = repeated_texts(list(lines.values()))
    contents = [entries_of(card.lines(page), labels, card.name.line) for card in cards]
    share_labels(page, contents)
    unwanted = boilerplate(page, contents)
    lessons: list[Lesson] = []
    for (at, card), entries in zip(own.items(), contents, strict=True):
        steps = _steps(entries, unwanted)
        lessons += _lessons(card, _seen(page, card), lines[at], steps, repeated, unwanted)
    for markup, line in (other[0] for at, other in lines.items() if other and at not in own):
        piece, is_repeated = pieces(line.text, line.lead)[0], line.text in repeated
        situation = entry_key(Step(roles.START), markup, piece, is_repeated=is_repeated)
        lessons.append((situation, str(Step(roles.NO_CARD))))
    return wrapper.widened((), (), lessons)


def _seen(page: Document, card: Card) -> list[Line]:
    return [line for line in page.lines[card.start : card.end] if not line.pictured]


def _roots(cards: Sequence[Card]) -> list[Box]:
    """Return each card's first element. Of several around the same lines, take the usual one."""
    choices = [
        [box for box in card.name.line.box.lineage() if range(box.start, box.end) == card.span]
        or ([card.root] if card.root and card.root.start == card.start else [])
        for card in cards
    ]
    if not all(choices) or any(card.name.rest or card.name.line.pictured for card in cards):
        raise UnseenError("cards or names without an element of their own")
    uses = Counter(box.path for boxes in choices for box in boxes)
    return [max(reversed(boxes), key=lambda box: uses[box.path]) for boxes in choices]


def _siblings(page: Document, cards: Sequence[Card], roots: Sequence[Box]) -> Iterator[Lesson]:
    """Yield the kinds of element that cards are spread over, after their first."""
    boxes = {box.node.mem_id: box for box in page.layout.boxes}
    for card, root in zip(cards, roots, strict=True):
        node, end = root.node.next, root.end
        while node is not None and end < card.end:
            if box := boxes.get(node.mem_id):
                end = box.end
                yield sibling_key(node), roles.GOES_ON
            node = node.next


def _selector(box: Box) -> str:
    """Return a selector for an element and its like: its path, with the last two classes."""
    steps = []
    for depth, one in enumerate(box.lineage()):
        tag, name = one.tag if _IDENTIFIER.fullmatch(one.tag) else "*", stable(one.classes)
        is_named = depth < 2 and one.tag != "body" and _IDENTIFIER.fullmatch(name)
        steps.append(f"{tag}.{name}" if is_named else tag)
    return ">".join(reversed(steps))


def _frame(page: Document, found: Findings) -> Iterator[str]:
    """Yield selectors for the largest elements that hold nothing but the site's frame."""
    covered, end = found.covered, 0
    for box in page.layout.boxes:
        if box.start >= end and box.end - box.start >= _FEWEST_FRAME_LINES:
            lines = (page.lines[at] for at in range(box.start, box.end))
            if all(line.zone in _FRAME and line.index not in covered for line in lines):
                end, name = box.end, box.get("id")
                yield _selector(box) + (f"#{name}" if _IDENTIFIER.fullmatch(name) else "")


def _joins(parts: Parts, lines: Sequence[Line]) -> Iterator[Lesson]:
    """Yield the markup that stands inside a line."""
    lengths = (len(line.text.replace(" ", "")) for line in lines)
    left = 0
    for run in parts.runs:
        if left > 0:
            yield key(run.markup), roles.JOINS
        else:
            left = next(lengths, 0)
        left -= len(spaced(run.text).replace(" ", ""))


def _steps(entries: list[FieldLine], unwanted: set[str]) -> dict[tuple[int, int], Step]:
    """Return what detection made of each entry, by its line and its place on the line."""
    best = best_address(list(find_addresses(entries)))
    roles_of = {
        id(entry): roles.WORDS
        for entry in read_contacts(entries, (), ()).rest
        if entry.text not in unwanted
    } | dict.fromkeys(map(id, best.entries if best else ()), roles.ADDRESS)
    return {
        (entry.line.index, entry.nth): Step(
            roles_of.get(id(entry), roles.CONTACTS), entry.label, min(entry.line.breaks, 1)
        )
        for entry in entries
    }


def _lessons(
    card: Card,
    seen: Sequence[Line],
    lines: Sequence[tuple[str, Line]],
    steps: dict[tuple[int, int], Step],
    repeated: set[str],
    unwanted: set[str],
) -> Iterator[Lesson]:
    if [line.text for line in seen] != [line.text for _, line in lines]:
        raise UnseenError("lines that markup alone does not tell apart")
    before = Step(roles.START)
    for real, (markup, line) in zip(seen, lines, strict=True):
        if real is card.name.line:
            yield name_key(before, markup), roles.NAME
            before = Step(roles.NAME)
            continue
        for piece in pieces(line.text, line.lead):
            step = steps.get((real.index, piece.nth), Step(roles.LABEL, piece.label))
            if piece.value in unwanted and line.text in repeated:
                yield boilerplate_key(before, markup, piece), str(step)
            else:
                yield entry_key(before, markup, piece, is_repeated=line.text in repeated), str(step)
            before = step
