"""The background: a built-in list of common trades, used as negative classes.

A plumber matches no leaf of a transport ontology because the background trade "Plumbing" is more
similar. If the ontology itself covers plumbing, that trade must not compete. It is then masked, and
its everyday phrases are added to the vectors of the nearest leaves.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from whodoes.classify.concept_texts import DESCRIBED, Profile, profiles
from whodoes.classify.index import ConceptIndex
from whodoes.ontology import Ontology, load_ontology
from whodoes.text.terms import terms
from whodoes.text.vectors import Matrix, softmax

NO_SERVICE = "no-service"

_COVER_MARGIN = 0.1
"""The ontology covers a trade if it fits the trade's phrases this much better than others do."""
_SAME_NAME = 0.85
"""The cosine at which two names mean one trade."""
_SECTOR_SIZE = 10
"""A root needs this many descendants to cover the sector that has its name."""
_SMALL_ONTOLOGY = 80
"""In an ontology with at most this many leaves, each leaf is likely to be a whole trade."""
_PROXY_DISCOUNT = 0.1
"""The extra discount for a near copy of a background trade's description, not the leaf's own."""
_MERGE_WEIGHT, _MERGE_SHARPNESS = 0.7, 30
"""The weight of a trade's phrase in a leaf's vector, and the softmax sharpness over leaves."""
_PROXY_GAP = 0.03
"""Subtracted from a proxy trade's similarity when a leaf takes that similarity as its own."""
_SMOOTHING_SHARPNESS = 20
_BLOCK = 400
"""Phrases per batch, which bounds memory use when there are many leaves."""

Mask = NDArray[np.bool_]


@cache
def _background_ontology() -> Ontology:
    return load_ontology(Path(__file__).with_name("background.txt"))


@cache
def common_trades() -> Sequence[Profile]:
    """Return the background: all common trades, then kinds of text that offer no service."""
    return profiles(_background_ontology())


class _TradePhrases:
    """Compares the background trades' phrases with an index, whose last leaves are those trades."""

    def __init__(self, index: ConceptIndex) -> None:
        trades = _background_ontology().leaves
        groups = [(trade.label, *trade.alt_labels, *trade.descriptions) for trade in trades]
        self._index, self.known = index, index.known
        self._texts = [text for group in groups for text in group]
        self._sizes = np.array([len(group) for group in groups], np.float32)
        self.owners = np.repeat(np.arange(len(trades)), [len(group) for group in groups])
        self.starts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        self.sectors = np.array([trade.parents[0] for trade in trades])
        places = np.arange(len(self.owners)) - self.starts[self.owners]
        self._is_name = places <= np.array([len(each.alt_labels) for each in trades])[self.owners]

        self.mean_similarity = np.zeros((len(trades), len(index.leaves)), np.float32)
        """For each trade, the mean similarity of its phrases to each leaf."""
        self.margin = np.zeros(len(trades))
        """How much better the ontology fits each trade than the other trades do."""
        self.margin_over_sectors = np.zeros(len(trades))
        """The same, against the trades of other sectors alone."""
        self.named = np.zeros(len(trades), bool)
        """The trades whose name is also a leaf's label."""
        self.wider = np.zeros(len(trades), bool)
        """The trades with a phrase that is the label of a leaf without descriptions."""
        self._measure()

    def compared(self, wanted: Mask) -> Iterator[tuple[NDArray[np.intp], Matrix, Matrix]]:
        """Yield batches of the wanted trades' phrases: rows, vectors and leaf similarities."""
        rows = np.flatnonzero(wanted[self.owners])
        for start in range(0, len(rows), _BLOCK):
            block = rows[start : start + _BLOCK]
            texts = [self._texts[row] for row in block.tolist()]
            yield block, *self._index.compare(texts, [terms(text) for text in texts])

    def _measure(self) -> None:
        leaves = [leaf.concept for leaf in self._index.leaves[: self.known]]
        labels = self._index.vectors([leaf.label for leaf in leaves])
        undescribed = np.array([not leaf.descriptions for leaf in leaves])
        same_sector = self.sectors[:, None] == self.sectors
        for rows, vectors, similarity in self.compared(np.ones(len(self.sectors), bool)):
            owners = self.owners[rows]
            for trade, row in zip(owners.tolist(), similarity, strict=True):
                self.mean_similarity[trade] += row
            best, others = similarity[:, : self.known].max(axis=1), similarity[:, self.known :]
            others[np.arange(len(rows)), owners] = -1
            np.add.at(self.margin, owners, (best - others.max(axis=1)) / self._sizes[owners])
            others[same_sector[owners]] = -1
            margins = (best - others.max(axis=1)) / self._sizes[owners]
            np.add.at(self.margin_over_sectors, owners, margins)
            same = vectors @ labels.T > _SAME_NAME
            self.named[owners[same.any(axis=1) & self._is_name[rows]]] = True
            self.wider[owners[(same & undescribed).any(axis=1)]] = True
        self.mean_similarity /= self._sizes[:, None]


class Background:
    """Finds the background trades that an ontology covers, and merges them into its leaves.

    This changes the index that it is given.
    """

    def __init__(self, index: ConceptIndex, ontology: Ontology, smoothing: float) -> None:
        self._smoothing = smoothing
        phrases = _TradePhrases(index)
        self._known = known = phrases.known
        self._mean_similarity = phrases.mean_similarity if smoothing else None
        trades = phrases.sectors != NO_SERVICE
        clearly_covered = trades & (phrases.named | (phrases.margin > _COVER_MARGIN))
        covered = trades & _covered(phrases, clearly_covered, _named_sectors(index, ontology))
        # A trade that is wider than a leaf would outscore it, so it is masked but not merged.
        self._masked = known + np.flatnonzero(covered | (trades & phrases.wider))
        self._proxies: dict[int, list[int]] = {}
        nearest_leaves = phrases.mean_similarity[:, :known].argmax(axis=1).tolist()
        if len(ontology.leaves) == len(ontology) <= _SECTOR_SIZE:  # a topic may span a whole sector
            is_proxy = covered
        else:
            is_proxy = clearly_covered & (known <= _SMALL_ONTOLOGY)
        for trade in np.flatnonzero(is_proxy).tolist():
            nearest_leaf = nearest_leaves[trade]
            if (
                nearest_leaf < len(ontology.leaves)
                and len(index.leaves[nearest_leaf].concept.descriptions) < DESCRIBED
            ):
                self._proxies.setdefault(nearest_leaf, []).append(known + trade)
        if covered.any():
            index.shift_leaves(_leaf_offsets(phrases, covered, index.dimensions))
        index.add_near_copies(
            {
                proxy: nearest_leaf
                for nearest_leaf, proxies in self._proxies.items()
                for proxy in proxies
                if clearly_covered[proxy - known]
            },
            _PROXY_DISCOUNT,
        )
        if not smoothing and not self._proxies:  # their similarities are never used
            index.drop(self._masked)
            self._masked = self._masked[:0]

    def smooth(self, similarities: Matrix) -> Matrix:
        """Smooth each row with the leaf similarities of the background trades that it resembles."""
        if self._mean_similarity is None:
            return similarities
        trades = similarities[:, self._known :]
        weights = softmax(trades, _SMOOTHING_SHARPNESS) * (2 * trades.max(axis=1, keepdims=True))
        mixed: Matrix = (
            1 - self._smoothing
        ) * similarities + self._smoothing * weights @ self._mean_similarity
        return mixed

    def mask_covered(self, similarities: Matrix) -> None:
        """Mask the covered trades, in place.

        First, a leaf with few descriptions takes the similarity of its proxy trades if that is
        higher.
        """
        for topic, proxies in self._proxies.items():
            nearest = similarities[:, proxies].max(axis=1) - _PROXY_GAP
            similarities[:, topic] = np.maximum(similarities[:, topic], nearest)
        similarities[:, self._masked] = -1


def _covered(phrases: _TradePhrases, clearly_covered: Mask, named_sectors: set[str]) -> Mask:
    """Extend the clearly covered trades to whole sectors, where most of a sector is covered."""
    sectors, covered = phrases.sectors, clearly_covered.copy()
    # Short labels lose to a trade's close neighbours, so also compare with other sectors alone.
    reached = covered | (phrases.margin_over_sectors > 0)
    for sector in set(sectors):
        if sector in named_sectors or reached[sectors == sector].mean() >= 0.5:
            covered[sectors == sector] = True
    if covered.mean() >= 0.5:  # a taxonomy of the whole economy
        covered[:] = True
    return covered


def _leaf_offsets(phrases: _TradePhrases, trades: Mask, dimensions: int) -> Matrix:
    """Return a vector to add to each leaf: the covered trades' phrases, weighted by similarity."""
    known = phrases.known
    offsets = np.zeros((known, dimensions), np.float32)
    for rows, vectors, similarity in phrases.compared(trades):
        fit = (similarity[:, :known] + phrases.mean_similarity[phrases.owners[rows], :known]) / 2
        shares = softmax(fit, _MERGE_SHARPNESS) * fit.max(axis=1, keepdims=True)
        offsets += _MERGE_WEIGHT * shares.T @ vectors
    return offsets


def _named_sectors(index: ConceptIndex, ontology: Ontology) -> set[str]:
    """Return the sectors named by a topic, or by a root with enough descendants to fill one."""
    roots = [
        root for root in ontology.roots if not 0 < len(ontology.descendants(root.id)) < _SECTOR_SIZE
    ]
    names = [
        (top.id, name)
        for top in _background_ontology().roots
        for name in (top.label, *top.alt_labels)
    ]
    vectors = index.vectors([*(name for _, name in names), *(root.label for root in roots)])
    same = (vectors[: len(names)] @ vectors[len(names) :].T > _SAME_NAME).any(axis=1)
    return {names[at][0] for at in np.flatnonzero(same)}
