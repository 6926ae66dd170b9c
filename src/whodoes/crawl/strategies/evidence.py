"""What is known of a URL before it is fetched, packed into the notes that the frontier keeps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whodoes.crawl.strategies.classic import is_about_itself
from whodoes.crawl.strategies.protocol import Candidate, Visited
from whodoes.crawl.strategies.traits import DOUBTS, KIND, LinkSource, parse
from whodoes.crawl.topic import Topic
from whodoes.model import Link

_TELLING = 0.25
_BRIEF = 300

# Catalogs store this and the strategy's memory: to change either, raise `steering.LAYOUT`.
NOTES = np.dtype(
    [
        ("words", "<f4"),  # the best likeness to the ontology, of its anchors and its URL
        ("context", "<f4"),  # the same, of the text around them
        ("resemblance", "<f4"),  # of its anchor to the relevant pages, when it was last scored
        ("sense", "<f4"),  # the same by the sentence encoder, or 0 if that was not asked
        ("best", "<f4"),  # the relevance of the best page that links to it
        ("votes", "<f4"),  # the sum of those pages' relevance
        ("shares", "<f4"),  # the same, with less for a page of many links
        ("sightings", "<f4"),
        ("barren", "<f4"),
        ("record", "<f4"),  # 1 for the page of a matched record, -1 for that of another
        ("next", "?"),  # the next page of a fruitful listing
        ("turns", "?"),  # to another page of the same listing
        ("menu", "?"),  # on a seed, or on a page that is little but links
        ("scout", "?"),  # to be tried for its kind, however poor its chance
        ("misses", "<f4"),  # pages of records in a row with no match, on the way to it
        ("own", "?"),  # a business's page about itself
        ("traits", "<u2", (len(DOUBTS),)),
        ("trail", "<u2", (4,)),  # the kinds of the links that led to it, since the last records
    ]
)
Notes = NDArray[Any]

_BLANK = bytes(NOTES.itemsize)


def unpack(notes: Sequence[bytes | None]) -> Notes:
    return np.frombuffer(bytearray(b"".join([each or _BLANK for each in notes])), NOTES)


def relevance(page: Visited) -> float:
    """A listing is as relevant as its records; any other page, as its text."""
    share = (page.matched / page.records) ** 0.5 if page.records else 0
    return share if page.records > 2 else max(share, page.topic)


def advertises(page: Visited) -> bool:
    """Whether a page has records of the sort that a directory holds."""
    return bool(page.records) and not page.is_company and not page.is_doubtful


def is_bare(page: Visited) -> bool:
    """Whether a listing gives little but names, and leaves it to the profiles to say more."""
    return 2 * sum(matched is None for matched in page.profiles.values()) > page.records


def gather(candidates: Sequence[Candidate], page: Visited | None, topic: Topic) -> Notes:
    """Return each candidate's notes, with what `page` adds to them."""
    notes = unpack([candidate.notes for candidate in candidates])
    rows = [n for n, candidate in enumerate(candidates) if page or not candidate.notes]
    if rows:
        chosen = [candidates[row] for row in rows]
        notes[rows] = _sight(notes[rows], chosen, page or Visited("", 0, 0, barren=1), topic)
    return notes


def label(candidate: Candidate) -> str:
    """Return the words that stand for a link."""
    return candidate.link.anchor or parse(candidate.link.url)[2]


def _sight(notes: Notes, candidates: list[Candidate], page: Visited, topic: Topic) -> Notes:
    links = [candidate.link for candidate in candidates]
    records = [page.profiles.get(link.url) for link in links]
    # A record has been classified already, and its name would add nothing.
    texts = [
        text
        for link, record in zip(links, records, strict=True)
        for text in (
            (link.anchor, parse(link.url)[2], link.context) if record is None else ("", "", "")
        )
    ]
    likeness = np.array([value for _, value in topic.phrases(texts)]).reshape(-1, 3)
    words, worth = likeness[:, :2].max(axis=1), relevance(page)
    [before] = unpack([page.notes])
    is_judged = advertises(page) and not is_bare(page)
    misses = 0 if page.matched else before["misses"] + is_judged
    turns = [bool(page.records) and _turns_the_page(link, page) for link in links]

    first = notes["sightings"] == 0
    better = first | (worth > notes["best"] + 0.2) | (misses < notes["misses"])
    if rows := np.flatnonzero(better).tolist():
        source = LinkSource(page, before["traits"].tolist(), is_sequel=bool(before["turns"]))
        telling = (words > _TELLING).tolist()
        notes["traits"][rows] = [
            source.traits(candidates[n], telling=telling[n], turns=turns[n]) for n in rows
        ]
        notes["turns"][rows] = [turns[n] for n in rows]
        notes["trail"][rows] = 0 if is_judged else (before["traits"][KIND], *before["trail"][:-1])
    for name, value in (("barren", page.barren), ("misses", misses)):
        notes[name] = np.where(first, value, np.minimum(notes[name], value))
    notes["words"] = np.where(first, words, np.maximum(notes["words"], words))
    notes["context"] = np.maximum(notes["context"], likeness[:, 2])
    notes["best"] = np.maximum(notes["best"], worth)
    notes["votes"] += worth
    notes["shares"] += worth / max(page.link_count, 1) ** 0.5
    notes["sightings"] += 1
    notes["menu"] |= bool(page.url) and (page.depth == 0 or page.prose < _BRIEF)
    for n, (link, record) in enumerate(zip(links, records, strict=True)):
        if record is not None:
            notes["record"][n] = 1 if record else -1
        if link.url == page.next_url and page.new_records and is_judged and misses < 2:
            notes["next"][n] = True
        if page.is_company and is_about_itself(link):
            notes["own"][n] = True
    return notes


def _turns_the_page(link: Link, page: Visited) -> bool:
    return link.url == page.next_url or link.anchor.isdigit()
