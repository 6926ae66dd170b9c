"""The focused strategy: predicts what a link will yield, with a model learned online for each host.

Links are scored for topic until the site turns out to be a directory. From then on only records
count: a link's score is the probability that it leads to records, times the probability that they
match.
"""

from collections.abc import Sequence

import numpy as np
import zstandard
from numpy.typing import NDArray

from whodoes.crawl.strategies.hashed_features import ANCHOR, KIND, KINDS, SIBLINGS, SLOTS
from whodoes.crawl.strategies.link_features import (
    Notes,
    has_directory_records,
    link_text,
    lists_only_names,
    relevance,
    unpack,
    update_notes,
)
from whodoes.crawl.strategies.link_model import MODEL_STATE, LinkModel
from whodoes.crawl.strategies.protocol import Candidate, Visited
from whodoes.crawl.strategies.rocchio import CENTROIDS, Centroids
from whodoes.crawl.topic import ON_TOPIC, Topic

_MAX_SIGHTINGS = 12
_MAX_ENCODED = 32
"""The most new anchors to encode in one call, which runs inside a transaction."""
_DIRECTORY_RECORDS = 10
"""A site counts as a directory once it has given this many records."""
_ARTICLE_RATE, _RECORD_RATE = 0.1, 1.0
"""Learning rates. That for records is high, since a trade fills whole branches of a directory."""
_COMPLETION_REWARD = 0.6
"""The reward for new details of a known match. New matches earn up to 1."""
_UNMATCHED_PROFILE = 0.01
"""The score multiplier for the profile of a record that did not match."""
_EXPLORE_INTERVAL = 40
"""Each kind of link is explored again after this many pages, then 4 times as many, and so on."""
_EXPLORE_SHARE, _EXPLORE_MARGIN = 0.1, 15
"""The share of requests that exploration may waste, and a margin in requests.

The margin is added for links in menus, and subtracted for links in prose.
"""
_IDLE_SURPRISE, _IDLE_HALVING = 0.5, 300
"""The extra surprise for a page without a match, and the run of such pages that halves it."""

_MEMORY = np.dtype(
    [
        ("model", MODEL_STATE),
        ("centroids", CENTROIDS),
        ("tries", "<f4", (KINDS,)),  # pages fetched, for each kind of link
        ("finds", "<f4", (KINDS,)),  # pages with records that each kind led to, by any path
        ("misses", "u1", (SLOTS,)),  # for each hashed feature: listings since its last match
        ("pages", "<f8"),
        ("records", "<f4"),
        ("wasted", "<f4"),  # exploration requests that found nothing
        ("idle", "<f4"),  # pages since the last match
    ]
)


class Focused:
    name = "focused"

    def __init__(self, topic: Topic, *, explore: bool = True) -> None:
        """`explore` turns on exploration. Turn it off to compare scores between topics."""
        self._topic, self._explores = topic, explore
        self._packed: bytes | None = None
        self.recall(None)

    def recall(self, memory: bytes | None) -> None:
        if memory is None or memory != self._packed:
            raw = zstandard.decompress(memory) if memory else _MEMORY.itemsize
            self._state = np.frombuffer(bytearray(raw), _MEMORY).reshape(())
            self._model = LinkModel(self._state["model"])
            self._centroids = Centroids(self._state["centroids"], self._topic)
        self._packed = None

    def memory(self) -> bytes:
        self._packed = zstandard.compress(self._state.tobytes(), -1)
        return self._packed

    @property
    def _is_directory(self) -> bool:
        return bool(self._state["records"] >= _DIRECTORY_RECORDS)

    def score(self, candidates: Sequence[Candidate], page: Visited | None) -> list[float]:
        notes = update_notes(candidates, page, self._topic)
        if self._is_directory:
            notes["word_similarity"] = notes["encoder_similarity"] = notes["explore"] = 0
            scores = self._expected_yield(notes)
        else:
            self._add_similarities(notes, [link_text(candidate) for candidate in candidates])
            scores = self._expected_yield(notes)
            notes["explore"] = self._explores and self._choose_exploration(notes, scores)
        scores += notes["explore"] + _boost(notes)
        packed, size = notes.tobytes(), notes.itemsize
        for n, settled in enumerate((notes["sightings"] >= _MAX_SIGHTINGS).tolist()):
            candidates[n].notes, candidates[n].settled = packed[n * size : (n + 1) * size], settled
        return list(scores.tolist())

    def _expected_yield(self, notes: Notes) -> NDArray[np.float64]:
        """Return what each link is expected to yield, from 0 to 1."""
        probability, hashed = self._model.probability(notes), notes["hashed"]
        if not self._is_directory:
            return probability
        tries, finds = self._state["tries"][hashed[:, KIND]], self._state["finds"][hashed[:, KIND]]
        record_rate = np.minimum((1 + finds) / (1 + tries), 1) ** 3
        # Matches are rare, so one miss changes the model little. But related links tend to miss
        # together, so they are demoted directly.
        misses = 1.0 + self._state["misses"][hashed[:, [SIBLINGS, ANCHOR]]]
        misses[notes["record"] > 0] = 1  # its record matched, so no demotion
        expected: NDArray[np.float64] = (
            probability * record_rate / (misses[:, 0] * misses[:, 1] ** 0.5)
        )
        # On a page where most records match, one that does not is probably a matcher error.
        discount = np.maximum(_UNMATCHED_PROFILE, notes["best"] ** 4)
        return np.where(notes["record"] < 0, discount * expected, expected)

    def _add_similarities(self, notes: Notes, link_texts: list[str]) -> None:
        """Store each anchor's similarity to the relevant pages.

        `learn` needs it but gets no anchor.
        """
        notes["word_similarity"] = self._centroids.word_similarity(link_texts)
        if self._centroids.uses_encoder:
            best = np.argsort(-self._model.probability(notes), kind="stable")
            is_new = notes["encoder_similarity"][best] == 0
            rows = np.concatenate([best[~is_new], best[is_new][:_MAX_ENCODED]])
            notes["encoder_similarity"][rows] = self._centroids.encoder_similarity(
                [link_texts[row] for row in rows]
            )

    def _choose_exploration(self, notes: Notes, scores: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Choose links to explore: the best of each kind that has been tried too few times.

        Without this, on-topic articles would fill the crawl and the listings would not be found.
        """
        state, chosen = self._state, np.zeros(len(notes), np.bool_)
        allowance = _EXPLORE_SHARE * state["pages"] - state["wasted"]
        order = np.argsort(-scores, kind="stable")
        order = order[allowance > np.where(notes["menu"][order], -_EXPLORE_MARGIN, _EXPLORE_MARGIN)]
        kinds, firsts = np.unique(notes["hashed"][order, KIND], return_index=True)
        failures = state["tries"][kinds] - 2 * state["finds"][kinds]
        chosen[order[firsts]] = failures <= np.sqrt(state["pages"] / _EXPLORE_INTERVAL)
        return chosen

    def learn(self, page: Visited) -> float:
        state, was_directory = self._state, self._is_directory
        has_records = has_directory_records(page)
        state["pages"] += 1
        state["records"] += page.new_records * has_records
        state["idle"] = 0 if has_records and page.matched else state["idle"] + 1
        if page.vector is not None:
            self._centroids.add(page.vector, relevance(page))
        if became_directory := self._is_directory and not was_directory:
            self._model.reset()
        if not page.notes:
            return 0
        notes = unpack([page.notes])
        [note] = notes
        outdated = bool(state["idle"]) and self._was_overrated(page, notes)
        state["tries"][note["hashed"][KIND]] += 1
        if has_records and (page.new_records or page.records == 1):
            state["finds"][[note["hashed"][KIND], *note["trail"]]] += 1
        elif page.topic < ON_TOPIC:
            state["wasted"] += note["explore"]
        error = 0.0
        if not self._is_directory:
            error = self._model.fit(notes, page.topic, rate=_ARTICLE_RATE)
        elif has_records and not lists_only_names(page):
            error = self._learn_records(page, notes)
        idle_surprise = _IDLE_SURPRISE / (1 + state["idle"] / _IDLE_HALVING) if state["idle"] else 0
        return float(abs(error) + outdated + became_directory + idle_surprise)

    def _was_overrated(self, page: Visited, notes: Notes) -> bool:
        """Whether a page's stored score was far too high, as the queue's then probably are."""
        return bool(page.score > 1.5 * (self._expected_yield(notes) + _boost(notes))[0])

    def _learn_records(self, page: Visited, notes: Notes) -> float:
        slots = notes["hashed"][0, [SIBLINGS, ANCHOR]]
        misses, slots = self._state["misses"], slots[slots > 0]
        misses[slots] = 0 if page.matched else np.minimum(misses[slots], 254) + 1
        reward = min(1, 0.7 + 0.1 * page.new_matched) if page.new_matched else 0
        reward = max(reward, _COMPLETION_REWARD * bool(page.completed))
        return self._model.fit(notes, reward, rate=_RECORD_RATE)


def _boost(notes: Notes) -> NDArray[np.float64]:
    """Return the boost that puts next pages and about pages before all other links."""
    return np.where(notes["next"] | notes["about_page"], 2.0, 0.0)
