"""The common trades: rivals of an ontology or, where it covers them, its interpreters.

A plumber matches no carrier because the entry "Plumbing" fits better. If the ontology holds
plumbing, that entry must not compete. It lends its everyday phrases to the nearest leaves instead.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from whodoes.classify.index import ConceptIndex
from whodoes.classify.profile import DESCRIBED, Profile, profiles
from whodoes.ontology import Ontology, load_ontology
from whodoes.text.terms import terms
from whodoes.text.vectors import Matrix, softmax

NO_SERVICE = "no-service"

_CLEAR_LEAD = 0.1
"""By how much an ontology must fit an entry's phrases better than any other entry does."""
_SAME_NAME = 0.85
"""The cosine at which two names mean one trade."""
_BROAD = 10
"""The concepts below a root that let it claim the sector of its name."""
_SMALL = 80
"""The leaves up to which each is likely to be a whole trade."""
_BORROWED = 0.1
"""How much less a repeated description counts when it is the trade's and not the leaf's own."""
_LOAN, _LOAN_SHARPNESS = 0.7, 30
"""How hard a lent phrase pulls, and how narrowly it picks its leaves."""
_ALLY_GAP = 0.03
"""How much less like a text a topic is than the trade that stands in for it."""
_DETOUR_SHARPNESS = 20
_BLOCK = 400
"""The phrases that are handled at once, which bounds the memory that many leaves take."""

Mask = NDArray[np.bool_]


@cache
def _common() -> Ontology:
    return load_ontology(Path(__file__).with_name("background.txt"))


@cache
def common_trades() -> Sequence[Profile]:
    """Return the trades of the whole economy, and kinds of text that advertise nothing."""
    return profiles(_common())


class _Phrases:
    """Every phrase of the common trades, compared with an index whose last leaves they are."""

    def __init__(self, index: ConceptIndex) -> None:
        trades = _common().leaves
        groups = [(trade.label, *trade.alt_labels, *trade.descriptions) for trade in trades]
        self._index, self.known = index, index.known
        self._texts = [text for group in groups for text in group]
        self._sizes = np.array([len(group) for group in groups], np.float32)
        self.owners = np.repeat(np.arange(len(trades)), [len(group) for group in groups])
        self.starts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        self.sectors = np.array([trade.parents[0] for trade in trades])
        places = np.arange(len(self.owners)) - self.starts[self.owners]
        self._is_name = places <= np.array([len(each.alt_labels) for each in trades])[self.owners]

        self.meanings = np.zeros((len(trades), len(index.leaves)), np.float32)
        """For each trade, the mean likeness of its phrases to each leaf."""
        self.lead = np.zeros(len(trades))
        """How much better the ontology fits each trade than the other trades do."""
        self.lead_over_sectors = np.zeros(len(trades))
        """The same, against the trades of other sectors alone."""
        self.named = np.zeros(len(trades), bool)
        """The trades that a leaf names."""
        self.wider = np.zeros(len(trades), bool)
        """The trades of which a bare leaf names one service."""
        self._survey()

    def compared(self, wanted: Mask) -> Iterator[tuple[NDArray[np.intp], Matrix, Matrix]]:
        """Yield the rows of some trades' phrases, with their vectors and likeness to each leaf."""
        rows = np.flatnonzero(wanted[self.owners])
        for start in range(0, len(rows), _BLOCK):
            block = rows[start : start + _BLOCK]
            texts = [self._texts[row] for row in block.tolist()]
            yield block, *self._index.compare(texts, [terms(text) for text in texts])

    def _survey(self) -> None:
        leaves = [leaf.concept for leaf in self._index.leaves[: self.known]]
        labels = self._index.vectors([leaf.label for leaf in leaves])
        bare = np.array([not leaf.descriptions for leaf in leaves])
        same_sector = self.sectors[:, None] == self.sectors
        for rows, vectors, likeness in self.compared(np.ones(len(self.sectors), bool)):
            owners = self.owners[rows]
            for trade, row in zip(owners.tolist(), likeness, strict=True):
                self.meanings[trade] += row
            best, others = likeness[:, : self.known].max(axis=1), likeness[:, self.known :]
            others[np.arange(len(rows)), owners] = -1
            np.add.at(self.lead, owners, (best - others.max(axis=1)) / self._sizes[owners])
            others[same_sector[owners]] = -1
            leads = (best - others.max(axis=1)) / self._sizes[owners]
            np.add.at(self.lead_over_sectors, owners, leads)
            same = vectors @ labels.T > _SAME_NAME
            self.named[owners[same.any(axis=1) & self._is_name[rows]]] = True
            self.wider[owners[(same & bare).any(axis=1)]] = True
        self.meanings /= self._sizes[:, None]


class Background:
    """Settles which common trades an ontology covers, and lends their phrases to its leaves."""

    def __init__(self, index: ConceptIndex, ontology: Ontology, detour: float) -> None:
        self._detour = detour
        phrases = _Phrases(index)
        self._known = known = phrases.known
        self._meanings = phrases.meanings if detour else None
        trades = phrases.sectors != NO_SERVICE
        held = trades & (phrases.named | (phrases.lead > _CLEAR_LEAD))
        covered = trades & _covered(phrases, held, _claimed_sectors(index, ontology))
        # A trade that is wider than a topic would outbid it, but has nothing to teach it.
        self._silenced = known + np.flatnonzero(covered | (trades & phrases.wider))
        self._allies: dict[int, list[int]] = {}
        hosts = phrases.meanings[:, :known].argmax(axis=1).tolist()
        if len(ontology.leaves) == len(ontology) <= _BROAD:  # a topic may hold a whole sector
            allied = covered
        else:
            allied = held & (known <= _SMALL)
        for trade in np.flatnonzero(allied).tolist():
            host = hosts[trade]
            if (
                host < len(ontology.leaves)
                and len(index.leaves[host].concept.descriptions) < DESCRIBED
            ):
                self._allies.setdefault(host, []).append(known + trade)
        if covered.any():
            index.draw(_loans(phrases, covered, index.dimensions))
        index.quote(
            {
                ally: host
                for host, allies in self._allies.items()
                for ally in allies
                if held[ally - known]
            },
            _BORROWED,
        )
        if not detour and not self._allies:  # nothing reads their similarities, so save the work
            index.drop(self._silenced)
            self._silenced = self._silenced[:0]

    def interpret(self, similarities: Matrix) -> Matrix:
        """Mix into each row the similarities of the common trades that it resembles."""
        if self._meanings is None:
            return similarities
        trades = similarities[:, self._known :]
        weights = softmax(trades, _DETOUR_SHARPNESS) * (2 * trades.max(axis=1, keepdims=True))
        mixed: Matrix = (1 - self._detour) * similarities + self._detour * weights @ self._meanings
        return mixed

    def silence(self, similarities: Matrix) -> None:
        """Take the covered trades out of the contest. A bare leaf is as near as those it holds."""
        for topic, allies in self._allies.items():
            nearest = similarities[:, allies].max(axis=1) - _ALLY_GAP
            similarities[:, topic] = np.maximum(similarities[:, topic], nearest)
        similarities[:, self._silenced] = -1


def _covered(phrases: _Phrases, held: Mask, claimed: set[str]) -> Mask:
    """Widen the trades that the ontology plainly holds to the sectors that it fills."""
    sectors, covered = phrases.sectors, held.copy()
    # A terse taxonomy loses to an entry's close neighbours, so each sector is also judged whole.
    reached = covered | (phrases.lead_over_sectors > 0)
    for sector in set(sectors):
        if sector in claimed or reached[sectors == sector].mean() >= 0.5:
            covered[sectors == sector] = True
    if covered.mean() >= 0.5:  # a taxonomy of the whole economy
        covered[:] = True
    return covered


def _loans(phrases: _Phrases, lenders: Mask, dimensions: int) -> Matrix:
    """Share out phrases, each to the leaves that fit both it and the rest of its trade."""
    known = phrases.known
    pulls = np.zeros((known, dimensions), np.float32)
    for rows, vectors, likeness in phrases.compared(lenders):
        fit = (likeness[:, :known] + phrases.meanings[phrases.owners[rows], :known]) / 2
        shares = softmax(fit, _LOAN_SHARPNESS) * fit.max(axis=1, keepdims=True)
        pulls += _LOAN * shares.T @ vectors
    return pulls


def _claimed_sectors(index: ConceptIndex, ontology: Ontology) -> set[str]:
    """Find the sectors that a topic names, or the root of a tree large enough to fill one."""
    roots = [root for root in ontology.roots if not 0 < len(ontology.descendants(root.id)) < _BROAD]
    names = [(top.id, name) for top in _common().roots for name in (top.label, *top.alt_labels)]
    vectors = index.vectors([*(name for _, name in names), *(root.label for root in roots)])
    same = (vectors[: len(names)] @ vectors[len(names) :].T > _SAME_NAME).any(axis=1)
    return {names[at][0] for at in np.flatnonzero(same)}
