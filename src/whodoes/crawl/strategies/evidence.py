"""What is known of a URL before it is fetched, packed into the notes that the frontier keeps."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import unquote
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from whodoes.crawl.strategies.classic import is_about_itself
from whodoes.crawl.strategies.protocol import Candidate, Visited
from whodoes.crawl.topic import ON_TOPIC, Topic

SLOTS = 4096
"""Traits are hashed into this many weights. Slot 0 stands for no trait."""
_KINDS, _STRUCTURES = 512, 1536  # where those two ranges end: words must not blur them
_WORDS = 3
_MAX_LEVEL = 4
_TELLING = 0.25

NOTES = np.dtype(
    [
        ("words", "<f4"),  # the best likeness to the ontology, of its anchors and its URL
        ("context", "<f4"),  # the same, of the text around them
        ("resemblance", "<f4"),  # of its anchor to the relevant pages, when it was last scored
        ("best", "<f4"),  # the relevance of the best page that links to it
        ("votes", "<f4"),  # the sum of those pages' relevance
        ("shares", "<f4"),  # the same, with less for a page of many links
        ("sightings", "<f4"),
        ("barren", "<f4"),
        ("record", "<f4"),  # 1 for the page of a matched record, -1 for that of another
        ("next", "<f4"),  # how far it goes on with a fruitful listing
        ("misses", "<f4"),  # listings in a row with no match, on the way to it
        ("own", "<f4"),  # a business's page about itself
        ("traits", "<u2", (5 + _WORDS,)),  # its kind comes first
        ("trail", "<u2", (2,)),  # the kinds of the links that led to its page
    ]
)
Notes = NDArray[Any]

_BLANK = bytes(NOTES.itemsize)
_DIGITS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_OPAQUE = re.compile(r"\w*\d\w*|\.\w{2,4}$")
_VALUES = re.compile(r"=[^&]*")


def unpack(notes: Sequence[bytes | None]) -> Notes:
    return np.frombuffer(bytearray(b"".join([each or _BLANK for each in notes])), NOTES)


def relevance(page: Visited) -> float:
    """A listing is as relevant as its records; any other page, as its text."""
    share = (page.matched / page.records) ** 0.5 if page.records else 0
    return share if page.records > 2 else max(share, page.topic)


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
    return candidate.link.anchor or _parse(candidate.link.url)[2]


def _sight(notes: Notes, candidates: list[Candidate], page: Visited, topic: Topic) -> Notes:
    links = [candidate.link for candidate in candidates]
    records = [page.profiles.get(link.url) for link in links]
    # A record has been classified already, and its name would add nothing.
    texts = [
        text
        for link, record in zip(links, records, strict=True)
        for text in (
            (link.anchor, _parse(link.url)[2], link.context) if record is None else ("", "", "")
        )
    ]
    likeness = np.array([value for _, value in topic.phrases(texts)]).reshape(-1, 3)
    words, worth = likeness[:, :2].max(axis=1), relevance(page)
    [before] = unpack([page.notes])
    misses = 0 if page.matched else before["misses"] + bool(page.records)

    first = notes["sightings"] == 0
    if (better := np.flatnonzero(first | (worth > notes["best"] + 0.2))).size:
        notes["traits"][better] = [
            _traits(candidates[n], page, telling=bool(words[n] > _TELLING)) for n in better
        ]
        notes["trail"][better] = (
            (0, 0) if page.records else (before["traits"][0], before["trail"][0])
        )
    for name, value in (("barren", page.barren), ("misses", misses)):
        notes[name] = np.where(first, value, np.minimum(notes[name], value))
    notes["words"] = np.where(first, words, np.maximum(notes["words"], words))
    notes["context"] = np.maximum(notes["context"], likeness[:, 2])
    notes["best"] = np.maximum(notes["best"], worth)
    notes["votes"] += worth
    notes["shares"] += worth / max(page.link_count, 1) ** 0.5
    notes["sightings"] += 1
    for n, (link, record) in enumerate(zip(links, records, strict=True)):
        if record is not None:
            notes["record"][n] = 1 if record else -1
        if link.url == page.next_url and page.new_records:
            notes["next"][n] = 0.5 ** max(misses - 1, 0)
        if page.is_company and is_about_itself(link):
            notes["own"][n] = 1
    return notes


def _traits(candidate: Candidate, page: Visited, *, telling: bool) -> list[int]:
    link = candidate.link
    shape, folder, _ = _parse(link.url)
    source = page.records and 1 + bool(page.matched), page.topic >= ON_TOPIC, page.is_company
    record = page.profiles.get(link.url)
    kind = f"{link.place} {shape} {min(candidate.depth, _MAX_LEVEL)} {telling} {record}"
    words = _LETTERS.findall(link.anchor.lower())[:_WORDS] if record is None else []
    return [
        _slot(kind, 1, _KINDS),
        _slot(shape, _KINDS, _STRUCTURES),
        _slot(f"{link.place} {source} {record}", _KINDS, _STRUCTURES),
        _slot(folder, _STRUCTURES, SLOTS),
        _slot(f"{page.url} {link.place}", _STRUCTURES, SLOTS),  # shared with its siblings
        *(_slot(word, _STRUCTURES, SLOTS) for word in words),
        *[0] * (_WORDS - len(words)),
    ]


def _slot(trait: str, start: int, end: int) -> int:
    return start + crc32(trait.encode(errors="replace")) % (end - start)


@lru_cache(maxsize=10_000)
def _parse(url: str) -> tuple[str, str, str]:
    """Return a URL's shape, its folder and its words."""
    path, _, query = url.split("/", 3)[3].partition("?")
    *folders, last = path.rstrip("/").split("/")
    shape = f"{folders[:1]} {len(folders)} {last.isdigit()} {_VALUES.sub('', query)}"
    folder = path if query else "/".join(folders)
    text = unquote(" ".join([*folders[-2:], last, query]) if query or last.isdigit() else last)
    words = _LETTERS.findall(_OPAQUE.sub(" ", text.replace("_", " ")))
    return _DIGITS.sub("0", shape), _DIGITS.sub("0", folder), " ".join(words)
