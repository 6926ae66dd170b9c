"""The focused strategy: what a link will yield, learned while crawling.

A site is read for its topic until it has shown itself to be a directory. From then on only records
count: a link is worth the chance that it leads to some, times the chance that those match.
"""

from collections.abc import Sequence

import numpy as np
import zstandard
from numpy.typing import NDArray

from whodoes.crawl.strategies.evidence import (
    Notes,
    advertises,
    gather,
    is_bare,
    label,
    relevance,
    unpack,
)
from whodoes.crawl.strategies.odds import ODDS, Odds
from whodoes.crawl.strategies.protocol import Candidate, Visited
from whodoes.crawl.strategies.theme import THEME, Theme
from whodoes.crawl.strategies.traits import ANCHOR, KIND, KINDS, SIBLINGS, SLOTS
from whodoes.crawl.topic import ON_TOPIC, Topic

_MAX_SIGHTINGS = 12
_MAX_ENCODED = 32
"""The anchors that one call may newly give to the encoder, since it runs inside a commit."""
_ADVERTISES = 10
"""The records that show a site to be a directory."""
_ARTICLE_HASTE, _RECORD_HASTE = 0.1, 1.0
"""A trade fills whole branches of a directory, so one page of records teaches much."""
_COMPLETION = 0.6
"""The reward for more about a known match. New matches earn up to 1."""
_OTHER_RECORD = 0.01
"""What the profile of a record with no match is worth, beside an unknown link."""
_PATIENCE = 40
"""A kind of link is scouted again after this many pages, then after four times as many."""
_SCOUT_SHARE, _SCOUTS = 0.1, 15
"""Scouts may waste this share of the requests: so many more from menus, and fewer from prose."""
_RESTLESS, _CALMING = 0.5, 300
"""The surprise of any page without a match, and the run of such pages that halves it."""

_MEMORY = np.dtype(
    [
        ("odds", ODDS),
        ("theme", THEME),
        ("tries", "<f4", (KINDS,)),  # for each kind of link
        ("finds", "<f4", (KINDS,)),  # the pages with records that it led to, at once or in the end
        ("misses", "u1", (SLOTS,)),  # for each trait: pages of records since its last match
        ("pages", "<f8"),
        ("records", "<f4"),
        ("wasted", "<f4"),  # by scouting
        ("idle", "<f4"),  # pages since the last match
    ]
)


class Focused:
    name = "focused"

    def __init__(self, topic: Topic, *, scouts: bool = True) -> None:
        """Do without `scouts` if scores are to be compared between topics."""
        self._topic, self._may_scout = topic, scouts
        self._packed: bytes | None = None
        self.recall(None)

    def recall(self, memory: bytes | None) -> None:
        if memory is None or memory != self._packed:
            raw = zstandard.decompress(memory) if memory else _MEMORY.itemsize
            self._known = np.frombuffer(bytearray(raw), _MEMORY).reshape(())
            self._odds = Odds(self._known["odds"])
            self._theme = Theme(self._known["theme"], self._topic)
        self._packed = None

    def memory(self) -> bytes:
        self._packed = zstandard.compress(self._known.tobytes(), -1)
        return self._packed

    @property
    def _is_directory(self) -> bool:
        return bool(self._known["records"] >= _ADVERTISES)

    def score(self, candidates: Sequence[Candidate], page: Visited | None) -> list[float]:
        notes = gather(candidates, page, self._topic)
        if self._is_directory:
            notes["resemblance"] = notes["sense"] = notes["scout"] = 0
            scores = self._worth(notes)
        else:
            self._compare(notes, [label(candidate) for candidate in candidates])
            scores = self._worth(notes)
            notes["scout"] = self._may_scout and self._scouts(notes, scores)
        scores += notes["scout"] + _precedence(notes)
        packed, size = notes.tobytes(), notes.itemsize
        for n, settled in enumerate((notes["sightings"] >= _MAX_SIGHTINGS).tolist()):
            candidates[n].notes, candidates[n].settled = packed[n * size : (n + 1) * size], settled
        return list(scores.tolist())

    def _worth(self, notes: Notes) -> NDArray[np.float64]:
        """Return what each link is expected to yield, from 0 to 1."""
        chance, traits = self._odds.chance(notes), notes["traits"]
        if not self._is_directory:
            return chance
        tries, finds = self._known["tries"][traits[:, KIND]], self._known["finds"][traits[:, KIND]]
        reach = np.minimum((1 + finds) / (1 + tries), 1) ** 3
        # Matches are rare, so a miss teaches the model little. But links that belong together tend
        # to miss together, and it pays to turn to others first.
        misses = 1.0 + self._known["misses"][traits[:, [SIBLINGS, ANCHOR]]]
        misses[notes["record"] > 0] = 1  # its own record has spoken for it
        worth: NDArray[np.float64] = chance * reach / (misses[:, 0] * misses[:, 1] ** 0.5)
        # Among many matches, a record with none is more likely the matcher's oversight.
        doubt = np.maximum(_OTHER_RECORD, notes["best"] ** 4)
        return np.where(notes["record"] < 0, doubt * worth, worth)

    def _compare(self, notes: Notes, labels: list[str]) -> None:
        """Note how like the theme each link is. Learning needs that, and is not told the anchor."""
        notes["resemblance"] = self._theme.resemblance(labels)
        if self._theme.is_encoded:
            best = np.argsort(-self._odds.chance(notes), kind="stable")
            is_new = notes["sense"][best] == 0
            rows = np.concatenate([best[~is_new], best[is_new][:_MAX_ENCODED]])
            notes["sense"][rows] = self._theme.sense([labels[row] for row in rows])

    def _scouts(self, notes: Notes, scores: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Mark the best link of each kind that has had too few tries to rule out records behind it.

        Without this, articles on the topic would hold the crawl while the listings go unseen.
        """
        known, chosen = self._known, np.zeros(len(notes), np.bool_)
        allowance = _SCOUT_SHARE * known["pages"] - known["wasted"]
        order = np.argsort(-scores, kind="stable")
        order = order[allowance > np.where(notes["menu"][order], -_SCOUTS, _SCOUTS)]
        kinds, firsts = np.unique(notes["traits"][order, KIND], return_index=True)
        blanks = known["tries"][kinds] - 2 * known["finds"][kinds]
        chosen[order[firsts]] = blanks <= np.sqrt(known["pages"] / _PATIENCE)
        return chosen

    def learn(self, page: Visited) -> float:
        known, was_directory = self._known, self._is_directory
        has_records = advertises(page)
        known["pages"] += 1
        known["records"] += page.new_records * has_records
        known["idle"] = 0 if has_records and page.matched else known["idle"] + 1
        if page.vector is not None:
            self._theme.add(page.vector, relevance(page))
        if turned := self._is_directory and not was_directory:
            self._odds.forget()
        if not page.notes:
            return 0
        notes = unpack([page.notes])
        [note] = notes
        outdated = bool(known["idle"]) and self._was_overrated(page, notes)
        known["tries"][note["traits"][KIND]] += 1
        if has_records and (page.new_records or page.records == 1):
            known["finds"][[note["traits"][KIND], *note["trail"]]] += 1
        elif page.topic < ON_TOPIC:
            known["wasted"] += note["scout"]
        error = 0.0
        if not self._is_directory:
            error = self._odds.fit(notes, page.topic, haste=_ARTICLE_HASTE)
        elif has_records and not is_bare(page):
            error = self._learn_records(page, notes)
        unrest = _RESTLESS / (1 + known["idle"] / _CALMING) if known["idle"] else 0
        return float(abs(error) + outdated + turned + unrest)

    def _was_overrated(self, page: Visited, notes: Notes) -> bool:
        """A stored score that is far too high by now suggests that the next ones are as well."""
        return bool(page.score > 1.5 * (self._worth(notes) + _precedence(notes))[0])

    def _learn_records(self, page: Visited, notes: Notes) -> float:
        slots = notes["traits"][0, [SIBLINGS, ANCHOR]]
        misses, slots = self._known["misses"], slots[slots > 0]
        misses[slots] = 0 if page.matched else np.minimum(misses[slots], 254) + 1
        reward = min(1, 0.7 + 0.1 * page.new_matched) if page.new_matched else 0
        reward = max(reward, _COMPLETION * bool(page.completed))
        return self._odds.fit(notes, reward, haste=_RECORD_HASTE)


def _precedence(notes: Notes) -> NDArray[np.float64]:
    """Return what puts a link before any that has only its chance, or is a scout."""
    return np.where(notes["next"] | notes["own"], 2.0, 0.0)
