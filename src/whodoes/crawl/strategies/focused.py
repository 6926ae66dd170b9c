"""The focused strategy: a logistic model of what a link will yield, learned while crawling."""

from collections.abc import Sequence

import numpy as np
import zstandard
from numpy.typing import NDArray

from whodoes.crawl.strategies.evidence import SLOTS, Notes, gather, label, relevance, unpack
from whodoes.crawl.strategies.protocol import Candidate, Visited
from whodoes.crawl.topic import Topic
from whodoes.text.vectors import Matrix, unit

PRIOR = {
    "bias": -2.0,
    "words": 4.0,
    "context": 1.5,
    "resemblance": 3.0,
    "best": 0.5,
    "votes": 3.0,
    "shares": 2.0,
    "sightings": -3.0,
    "barren": -0.2,
    "record": 2.0,
    "misses": -0.7,
}
"""The log odds that a link pays, for each unit of evidence, before a site has taught any."""

_MEASURE_DOUBT, _TRAIT_DOUBT = 0.01, 0.1
"""The variances of the first weights."""
_MAX_CERTAINTY = 20
"""Keeps weights able to move, for a part of a site that runs out."""
_MAX_SIGHTINGS = 12
_ADVERTISES = 10
"""The records that show a site to be a directory, where mere articles are worth little."""
_OTHER_RECORDS, _ARTICLE, _COMPLETION, _CREDIT = 0.05, 0.02, 0.5, 0.1
_BLANKS = 5
"""The tries without a record that halve the chance of a kind of link in a directory."""
_CURIOSITY, _BOREDOM = 0.05, 250
"""The bonus of an untried kind of link grows to 1 over this many pages without a new match."""

_MEMORY = np.dtype(
    [
        ("weights", "<f4", (SLOTS + len(PRIOR),)),  # what has been added to the prior
        ("certainty", "<f4", (SLOTS + len(PRIOR),)),
        ("tries", "<f4", (512,)),  # for each kind of link
        ("credit", "<f4", (512,)),  # the listings that it led to in more than one step
        ("blanks", "<f4", (512,)),  # its tries since it last led to a record
        ("theme", "<f4", (256,)),  # the sum of the relevant pages' vectors
        ("usual", "<f4", (256,)),  # the same, of the others
        ("records", "<f4"),
        ("idle", "<f4"),
    ]
)


class Focused:
    name = "focused"

    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self._prior = np.array(list(PRIOR.values()), np.float32)
        self._known = np.zeros((), _MEMORY)
        self._packed: bytes | None = None

    def recall(self, memory: bytes | None) -> None:
        if memory is None or memory != self._packed:
            raw = zstandard.decompress(memory) if memory else _MEMORY.itemsize
            self._known = np.frombuffer(bytearray(raw), _MEMORY).reshape(())
        self._packed = None

    def memory(self) -> bytes:
        self._packed = zstandard.compress(self._known.tobytes(), -1)
        return self._packed

    def score(self, candidates: Sequence[Candidate], page: Visited | None) -> list[float]:
        notes = gather(candidates, page, self._topic)
        labels = [
            "" if record else label(candidate)
            for candidate, record in zip(candidates, notes["record"].tolist(), strict=True)
        ]
        vectors = np.array([vector for vector, _ in self._topic.phrases(labels)])
        resemblance = vectors @ self._theme()
        # Learning needs the value by which the link was chosen, and has no anchor to work it out.
        notes["resemblance"] = resemblance
        packed, size = notes.tobytes(), notes.itemsize
        for n, settled in enumerate((notes["sightings"] >= _MAX_SIGHTINGS).tolist()):
            candidates[n].notes, candidates[n].settled = packed[n * size : (n + 1) * size], settled

        kinds = notes["traits"][:, 0]
        tries = self._known["tries"][kinds]
        promise = _CREDIT * np.minimum(self._known["credit"][kinds] / (1 + tries), 1)
        curiosity = _CURIOSITY + min(float(self._known["idle"]) / _BOREDOM, 1) ** 3
        chance = self._chance(notes, _measures(notes))
        if self._known["records"] >= _ADVERTISES:  # the weights alone unlearn a decoy too slowly
            chance = chance / (1 + self._known["blanks"][kinds] / _BLANKS)
        scores = chance + promise + curiosity / (1 + tries) ** 3
        scores += 2 * (notes["next"] ** 3 + notes["own"])
        return list(scores.tolist())

    def learn(self, page: Visited) -> float:
        known = self._known
        was_directory = known["records"] >= _ADVERTISES
        known["records"] += page.new_records * (page.records > 2 or page.new_matched > 0)
        known["idle"] = 0 if page.new_matched else known["idle"] + 1
        if page.vector is not None:
            known["theme"] += relevance(page) ** 2 * page.vector
            known["usual"] += (1 - relevance(page)) * page.vector
        if not page.notes:
            return 0
        notes = unpack([page.notes])
        error = self._fit(notes, self._reward(page))
        kind = notes["traits"][0, 0]
        known["tries"][kind] += 1
        known["blanks"][kind] = 0 if page.records else known["blanks"][kind] + 1
        if page.new_records > 1:
            known["blanks"][notes["trail"][0]] = 0
            known["credit"][notes["trail"][0]] += (1, 0.5)
        turned = was_directory != (known["records"] >= _ADVERTISES)
        return float(abs(error) + turned + 1 / known["tries"][kind] ** 2)

    def _reward(self, page: Visited) -> float:
        if page.new_matched:
            return min(1, 0.7 + 0.1 * page.new_matched)
        if page.completed:
            return _COMPLETION
        reading = _ARTICLE if self._known["records"] >= _ADVERTISES else 1
        return max(reading * page.topic, _OTHER_RECORDS * bool(page.new_records))

    def _chance(self, notes: Notes, measures: Matrix) -> NDArray[np.floating]:
        weights = self._known["weights"]
        odds = measures @ (self._prior + weights[SLOTS:]) + weights[notes["traits"]].sum(axis=1)
        chance: NDArray[np.floating] = 1 / (1 + np.exp(-np.clip(odds, -20, 20, dtype=float)))
        return chance

    def _fit(self, notes: Notes, reward: float) -> float:
        """Take one step of Bayesian logistic regression, with a variance for each weight."""
        measures = _measures(notes)
        chance = float(self._chance(notes, measures)[0])
        traits = [slot for slot in notes["traits"][0].tolist() if slot]
        slots = np.array([*traits, *range(SLOTS, SLOTS + len(PRIOR))])
        values = np.concatenate([np.ones(len(traits)), measures[0]])
        certainty = self._known["certainty"]
        doubts = 1 / (1 / np.where(slots < SLOTS, _TRAIT_DOUBT, _MEASURE_DOUBT) + certainty[slots])
        self._known["weights"][slots] += doubts * values * (reward - chance)
        gained = chance * (1 - chance) * values**2
        certainty[slots] = np.minimum(certainty[slots] + gained, _MAX_CERTAINTY)
        return reward - chance

    def _theme(self) -> Matrix:
        """Return what sets this site's relevant pages apart, in its own words (Rocchio, 1971)."""
        sums = np.array([self._known["theme"], self._known["usual"]])
        theme, usual = unit(sums)
        strength = float(np.linalg.norm(sums[0]))
        apart: Matrix = (theme - 0.5 * usual) * (strength / (strength + 0.5))
        return apart


def _measures(notes: Notes) -> Matrix:
    """Return a column for each weight of `PRIOR`. Counts enter by their logarithms."""
    measures = np.ones((len(notes), len(PRIOR)), np.float32)
    for column, name in enumerate(PRIOR):
        if name in ("votes", "sightings", "barren", "misses"):
            measures[:, column] = np.log1p(notes[name])
        elif name != "bias":
            measures[:, column] = notes[name]
    return measures
