"""Categorical features of a link (URL shape, folder, position, anchor), hashed to weight slots."""

import re
from collections.abc import Sequence
from urllib.parse import unquote
from zlib import crc32

import numpy as np

from whodoes.crawl.strategies.protocol import Candidate, Visited
from whodoes.crawl.topic import ON_TOPIC
from whodoes.text.memo import memoised

SLOTS, KINDS = 4096, 512
"""Slot 0 means no feature. Slots below `KINDS` are reserved for the kind of link.

A link's kind combines its URL shape, its place on the page and the type of that page.
"""
_STRUCTURES = 1024  # structural features end here, so words cannot collide with them

KIND, SIBLINGS, ANCHOR = 0, 4, 5
"""Positions in the list that `LinkSource.hashed_features` returns."""
_OWN, _INHERITED, _WORDS = slice(4, 8), slice(6, 10), 3
PRIOR_VARIANCES = np.array([0.5, 0.1, 0.5, 0.5, 2, 2, 1, 1, 0.5, 0.5, *[0.3] * _WORDS])
"""The prior variance of each feature's weight, in the order of that list."""

_MAX_DEPTH, _MAX_BARREN = 3, 6
_DIGITS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_OPAQUE = re.compile(r"\w*\d\w*|\.\w{2,4}$")
_VALUES = re.compile(r"=[^&]*")


class LinkSource:
    """Computes the features of one page's links. `own` are those of the link to that page."""

    def __init__(self, page: Visited, own: Sequence[int], *, is_later_page: bool) -> None:
        self._page = page
        records = min(page.records, 2), bool(page.matched)
        self._page_type = f"{records} {page.topic >= ON_TOPIC} {page.is_company} {page.is_doubtful}"
        self._path = f"{min(page.depth, _MAX_DEPTH - 1)} {min(page.barren, _MAX_BARREN)}"
        # The pages of one listing count as one page.
        self._listing = own[SIBLINGS] if is_later_page else _word(page.url)
        self._inherited = own[_INHERITED] if is_later_page else own[_OWN]

    def hashed_features(
        self, candidate: Candidate, *, on_topic: bool, pagination: bool
    ) -> list[int]:
        """Return a link's slots. `on_topic` says that its words are similar to the ontology."""
        link, page = candidate.link, self._page
        shape, folder, _ = url_parts(link.url)
        is_listed, record = link.url in page.profiles, page.profiles.get(link.url)
        anchor = "" if is_listed or pagination else link.anchor.lower()
        words = _LETTERS.findall(anchor)[:_WORDS]
        role = f"{link.place} {self._page_type} {record}"
        return [
            _slot(f"{role} {shape} {self._path} {on_topic}", 1, KINDS),
            _slot(shape, KINDS, _STRUCTURES),
            _slot(role, KINDS, _STRUCTURES),
            _word(f"/{folder}"),
            self._listing if is_listed or pagination else _word(f"{page.url} {link.place}"),
            _word(f"={anchor}") if anchor else 0,
            *self._inherited,  # the siblings and the anchor of the two links before it
            *map(_word, words),
            *[0] * (_WORDS - len(words)),
        ]


def _word(feature: str) -> int:
    return _slot(feature, _STRUCTURES, SLOTS)


def _slot(feature: str, start: int, end: int) -> int:
    return start + crc32(feature.encode(errors="replace")) % (end - start)


@memoised(10_000)
def url_parts(url: str) -> tuple[str, str, str]:
    """Return a URL's shape, its folder and its words."""
    path, _, query = url.split("/", 3)[3].partition("?")
    *folders, last = path.rstrip("/").split("/")
    shape = f"{folders[:1]} {len(folders)} {last.isdigit()} {_VALUES.sub('', query)}"
    folder = path if query else "/".join(folders)
    text = unquote(" ".join([*folders[-2:], last, query]) if query or last.isdigit() else last)
    words = _LETTERS.findall(_OPAQUE.sub(" ", text.replace("_", " ")))
    return _DIGITS.sub("0", shape), _DIGITS.sub("0", folder), " ".join(words)
