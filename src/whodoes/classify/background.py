"""The common trades: rivals of an ontology or, where it covers them, its interpreters.

A plumber matches no carrier because the entry "Plumbing" fits better. If the ontology holds
plumbing, that entry must not compete. It lends its everyday phrases to the nearest leaves instead.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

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
        self.known = index.known
        texts = [text for group in groups for text in group]
        self.likeness = np.empty((len(texts), len(index.leaves)), np.float32)
        vectors = []
        for start in range(0, len(texts), _BLOCK):
            block = texts[start : start + _BLOCK]
            found, likeness = index.compare(block, [terms(text) for text in block])
            self.likeness[start : start + _BLOCK] = likeness
            vectors.append(found)
        self.vectors = np.vstack(vectors)
        self.owners = np.repeat(np.arange(len(trades)), [len(group) for group in groups])
        self.starts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        shares = (1 / np.bincount(self.owners)[self.owners]).astype(np.float32)
        self._shares = csr_array((shares, (self.owners, np.arange(len(texts)))))
        places = np.arange(len(self.owners)) - self.starts[self.owners]
        self.is_name = places <= np.array([len(trade.alt_labels) for trade in trades])[self.owners]
        self.sectors = np.array([trade.parents[0] for trade in trades])

    def by_trade(self, rows: Matrix) -> Matrix:
        """Average the rows of each trade's phrases."""
        means: Matrix = self._shares @ rows
        return means

    def lead(self, ignored: Mask) -> Matrix:
        """Return how much better than the entries not ignored the ontology fits each trade."""
        others = np.where(ignored[self.owners], -1, self.likeness[:, self.known :])
        return self.by_trade(self.likeness[:, : self.known].max(axis=1) - others.max(axis=1))


class Background:
    """Settles which common trades an ontology covers, and lends their phrases to its leaves."""

    def __init__(self, index: ConceptIndex, ontology: Ontology, detour: float) -> None:
        self._detour = detour
        phrases = _Phrases(index)
        self._known = known = phrases.known
        self._meanings = phrases.by_trade(phrases.likeness)
        named, wider = _named(phrases, index)
        trades = phrases.sectors != NO_SERVICE
        held = trades & (named | (phrases.lead(np.eye(len(trades), dtype=bool)) > _CLEAR_LEAD))
        covered = trades & _covered(phrases, held, _claimed_sectors(index, ontology))
        # A trade that is wider than a topic would outbid it, but has nothing to teach it.
        self._silenced = known + np.flatnonzero(covered | (trades & wider))
        self._allies: dict[int, list[int]] = {}
        hosts = self._meanings[:, :known].argmax(axis=1).tolist()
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
        index.quote(
            {
                ally: host
                for host, allies in self._allies.items()
                for ally in allies
                if held[ally - known]
            },
            _BORROWED,
        )
        if covered.any():
            index.draw(self._loans(phrases, covered[phrases.owners]))
        if not detour and not self._allies:  # nothing reads their similarities, so save the work
            index.drop(self._silenced)
            self._silenced = self._silenced[:0]

    def _loans(self, phrases: _Phrases, lent: Mask) -> Matrix:
        """Share out phrases, each to the leaves that fit both it and the rest of its trade."""
        pulls = np.zeros((self._known, phrases.vectors.shape[1]), np.float32)
        for rows in np.array_split(np.flatnonzero(lent), 1 + lent.sum() // _BLOCK):
            alone = phrases.likeness[rows, : self._known]
            fit = (alone + self._meanings[phrases.owners[rows], : self._known]) / 2
            shares = softmax(fit, _LOAN_SHARPNESS) * fit.max(axis=1, keepdims=True)
            pulls += _LOAN * shares.T @ phrases.vectors[rows]
        return pulls

    def interpret(self, similarities: Matrix) -> Matrix:
        """Mix into each row the similarities of the common trades that it resembles."""
        if not self._detour:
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
    reached = covered | (phrases.lead(sectors[:, None] == sectors) > 0)
    for sector in set(sectors):
        if sector in claimed or reached[sectors == sector].mean() >= 0.5:
            covered[sectors == sector] = True
    if covered.mean() >= 0.5:  # a taxonomy of the whole economy
        covered[:] = True
    return covered


def _named(phrases: _Phrases, index: ConceptIndex) -> tuple[Mask, Mask]:
    """Find the trades that a leaf names, and those of which a bare leaf names one service."""
    leaves = [leaf.concept for leaf in index.leaves[: phrases.known]]
    labels = index.vectors([leaf.label for leaf in leaves])
    blocks = np.array_split(phrases.vectors, 1 + len(phrases.vectors) // _BLOCK)
    same = np.vstack([block @ labels.T > _SAME_NAME for block in blocks])
    bare = [not leaf.descriptions for leaf in leaves]
    return (
        np.logical_or.reduceat(same.any(axis=1) & phrases.is_name, phrases.starts),
        np.logical_or.reduceat(same[:, bare].any(axis=1), phrases.starts),
    )


def _claimed_sectors(index: ConceptIndex, ontology: Ontology) -> set[str]:
    """Find the sectors that a topic names, or the root of a tree large enough to fill one."""
    roots = [root for root in ontology.roots if not 0 < len(ontology.descendants(root.id)) < _BROAD]
    names = [(top.id, name) for top in _common().roots for name in (top.label, *top.alt_labels)]
    vectors = index.vectors([*(name for _, name in names), *(root.label for root in roots)])
    same = (vectors[: len(names)] @ vectors[len(names) :].T > _SAME_NAME).any(axis=1)
    return {names[at][0] for at in np.flatnonzero(same)}
