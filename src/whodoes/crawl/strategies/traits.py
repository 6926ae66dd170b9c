"""What a link has in common with other links, hashed to the slots where lessons are kept."""

import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import unquote
from zlib import crc32

import numpy as np

from whodoes.crawl.strategies.protocol import Candidate, Visited
from whodoes.crawl.topic import ON_TOPIC

SLOTS, KINDS = 4096, 512
"""Slot 0 stands for no trait. Kinds of links have the first slots to themselves."""
_STRUCTURES = 1024  # where that range ends: words must not blur it

KIND, SIBLINGS, ANCHOR = 0, 4, 5
_OWN, _LINEAGE, _WORDS = slice(4, 8), slice(6, 10), 3
DOUBTS = np.array([0.5, 0.1, 0.5, 0.5, 2, 2, 1, 1, 0.5, 0.5, *[0.3] * _WORDS])
"""For each trait in turn, how much links may differ by it: the first variance of its weight."""

_MAX_DEPTH, _MAX_BARREN = 3, 6
_DIGITS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_OPAQUE = re.compile(r"\w*\d\w*|\.\w{2,4}$")
_VALUES = re.compile(r"=[^&]*")


class LinkSource:
    """A page, as the traits of its links see it. `own` are those of the link that led to it."""

    def __init__(self, page: Visited, own: Sequence[int], *, is_sequel: bool) -> None:
        self._page = page
        records = min(page.records, 2), bool(page.matched)
        self._sort = f"{records} {page.topic >= ON_TOPIC} {page.is_company} {page.is_doubtful}"
        self._way = f"{min(page.depth, _MAX_DEPTH - 1)} {min(page.barren, _MAX_BARREN)}"
        # The pages of one listing count as one page.
        self._listing = own[SIBLINGS] if is_sequel else _word(page.url)
        self._lineage = own[_LINEAGE] if is_sequel else own[_OWN]

    def traits(self, candidate: Candidate, *, telling: bool, turns: bool) -> list[int]:
        """`telling` says that its words fit the ontology, and `turns` that it is a pager's."""
        link, page = candidate.link, self._page
        shape, folder, _ = parse(link.url)
        is_listed, record = link.url in page.profiles, page.profiles.get(link.url)
        anchor = "" if is_listed or turns else link.anchor.lower()
        words = _LETTERS.findall(anchor)[:_WORDS]
        role = f"{link.place} {self._sort} {record}"
        return [
            _slot(f"{role} {shape} {self._way} {telling}", 1, KINDS),
            _slot(shape, KINDS, _STRUCTURES),
            _slot(role, KINDS, _STRUCTURES),
            _word(f"/{folder}"),
            self._listing if is_listed or turns else _word(f"{page.url} {link.place}"),
            _word(f"={anchor}") if anchor else 0,
            *self._lineage,  # the siblings and the anchor of the two links before it
            *map(_word, words),
            *[0] * (_WORDS - len(words)),
        ]


def _word(trait: str) -> int:
    return _slot(trait, _STRUCTURES, SLOTS)


def _slot(trait: str, start: int, end: int) -> int:
    return start + crc32(trait.encode(errors="replace")) % (end - start)


@lru_cache(maxsize=10_000)
def parse(url: str) -> tuple[str, str, str]:
    """Return a URL's shape, its folder and its words."""
    path, _, query = url.split("/", 3)[3].partition("?")
    *folders, last = path.rstrip("/").split("/")
    shape = f"{folders[:1]} {len(folders)} {last.isdigit()} {_VALUES.sub('', query)}"
    folder = path if query else "/".join(folders)
    text = unquote(" ".join([*folders[-2:], last, query]) if query or last.isdigit() else last)
    words = _LETTERS.findall(_OPAQUE.sub(" ", text.replace("_", " ")))
    return _DIGITS.sub("0", shape), _DIGITS.sub("0", folder), " ".join(words)
