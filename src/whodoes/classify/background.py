"""The background: a built-in list of common trades, used as negative classes.

A plumber matches no leaf of a transport ontology because the background trade "Plumbing" is more
similar. If the ontology itself covers plumbing, that trade must not compete. It is then masked, and
its everyday phrases are added to the vectors of the nearest leaves.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from whodoes.classify.concept_texts import DESCRIBED
from whodoes.classify.filing import FilingRoutes
from whodoes.classify.index import ConceptIndex
from whodoes.classify.languages import ontology_language
from whodoes.classify.trades import NO_SERVICE, filings, trade_ontology
from whodoes.ontology import Ontology
from whodoes.text.keywords import root
from whodoes.text.language import ENGLISH
from whodoes.text.terms import terms
from whodoes.text.vectors import Matrix, softmax

_COVER_MARGIN = 0.1
"""The ontology covers a trade if it fits the trade's phrases this much better than others do."""
_SAME_NAME = 0.85
"""The cosine at which two names mean one trade."""
_NEAREST_NAME = 0.65
"""The same for a leaf in another language, and the trade whose name is nearest to it."""
_SECTOR_SIZE = 10
"""A root needs this many descendants to cover the sector that has its name."""
_SMALL_ONTOLOGY = 80
"""In an ontology with at most this many leaves, each leaf is likely to be a whole trade."""
_PROXY_DISCOUNT = 0.1
"""The extra discount for a near copy of a background trade's description, not the leaf's own."""
_MERGE_WEIGHT, _MERGE_SHARPNESS = 0.5, 30
"""The weight of a trade's phrase in a leaf's vector, and the softmax sharpness over leaves."""
_PROXY_GAP = 0.03
"""Subtracted from a proxy trade's similarity when a leaf takes that similarity as its own."""
_BLOCK = 400
"""Phrases per batch, which bounds memory use when there are many leaves."""

_VAGUE = frozenset(map(root, ("services", "companies", "firms", "contractors", "businesses")))

Mask = NDArray[np.bool_]


class _TradePhrases:
    """Compares the background trades' phrases with an index, whose last leaves are those trades."""

    def __init__(self, index: ConceptIndex, is_foreign: bool) -> None:
        trades = trade_ontology().leaves
        groups = [(trade.label, *trade.alt_labels, *trade.descriptions) for trade in trades]
        self.known = index.known
        self._texts = [text for group in groups for text in group]
        self._sizes = np.array([len(group) for group in groups], np.float32)
        self.owners = np.repeat(np.arange(len(trades)), [len(group) for group in groups])
        starts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        self.sectors = np.array([trade.parents[0] for trade in trades])
        places = np.arange(len(self.owners)) - starts[self.owners]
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
        self._measure(index, is_foreign)

    def compared(
        self, index: ConceptIndex, wanted: Mask
    ) -> Iterator[tuple[NDArray[np.intp], Matrix, Matrix]]:
        """Yield batches of the wanted trades' phrases: rows, vectors and leaf similarities."""
        rows = np.flatnonzero(wanted[self.owners])
        for start in range(0, len(rows), _BLOCK):
            block = rows[start : start + _BLOCK]
            yield block, *index.compare_trade_phrases(block)

    def _measure(self, index: ConceptIndex, is_foreign: bool) -> None:
        leaves = [leaf.concept for leaf in index.leaves[: self.known]]
        labels = index.vectors([leaf.label for leaf in leaves])
        undescribed = np.array([not leaf.descriptions for leaf in leaves])
        same_sector = self.sectors[:, None] == self.sectors
        names = []
        for rows, vectors, similarity in self.compared(index, np.ones(len(self.sectors), bool)):
            owners = self.owners[rows]
            for trade, row in zip(owners.tolist(), similarity, strict=True):
                self.mean_similarity[trade] += row
            best, others = similarity[:, : self.known].max(axis=1), similarity[:, self.known :]
            others[np.arange(len(rows)), owners] = -1
            np.add.at(self.margin, owners, (best - others.max(axis=1)) / self._sizes[owners])
            others[same_sector[owners]] = -1
            margins = (best - others.max(axis=1)) / self._sizes[owners]
            np.add.at(self.margin_over_sectors, owners, margins)
            cosines = vectors @ labels.T
            names.append(cosines[self._is_name[rows]])
            same = cosines > _SAME_NAME
            self.named[owners[same.any(axis=1) & self._is_name[rows]]] = True
            self.wider[owners[(same & undescribed).any(axis=1)]] = True
        self.mean_similarity /= self._sizes[:, None]
        bare = (leaf for leaf in leaves if not leaf.descriptions)
        own = {_roots(text) for leaf in bare for text in (leaf.label, *leaf.alt_labels[:1])}
        rows = np.flatnonzero(self._is_name)
        self.named[self.owners[rows[[_roots(self._texts[at]) in own for at in rows]]]] = True
        if is_foreign:
            cosines = np.vstack(names)
            nearest = rows[cosines.argmax(axis=0)][cosines.max(axis=0) > _NEAREST_NAME]
            self.named[self.owners[nearest]] = True


def _roots(text: str) -> frozenset[str]:
    """Return what is the same in "plumber", "Plumbers" and "plumbing services"."""
    return frozenset(map(root, terms(text))) - _VAGUE


class Background:
    """The background trades that an ontology covers, and how each is merged into its leaves."""

    def __init__(self, index: ConceptIndex, ontology: Ontology) -> None:
        self._phrases = phrases = _TradePhrases(index, ontology_language(ontology) != ENGLISH)
        known = phrases.known
        self.routes = FilingRoutes(index, phrases.mean_similarity)
        trades = phrases.sectors != NO_SERVICE
        clearly_covered = trades & (phrases.named | (phrases.margin > _COVER_MARGIN))
        is_topics = len(ontology.leaves) == len(ontology) <= _SECTOR_SIZE
        if not is_topics:
            clearly_covered |= self.routes.is_filed_here
        covered = trades & _covered(phrases, clearly_covered, _named_sectors(index, ontology))
        self._covered = covered
        # A trade that is wider than a leaf would outscore it, so it is masked but not merged.
        self._masked = known + np.flatnonzero(
            covered | (trades & phrases.wider) | _akin(phrases.named, ontology)
        )
        nearest_leaves = self.routes.fit.argmax(axis=1)
        is_own = nearest_leaves < len(ontology.leaves)
        self._inside = known + np.flatnonzero(covered & is_own)
        self._leaves = len(ontology.leaves)
        self._proxies: dict[int, list[int]] = {}
        self._clear_proxies: dict[int, int] = {}
        # A topic may span a whole sector.
        is_proxy = covered if is_topics else clearly_covered & (known <= _SMALL_ONTOLOGY)
        for trade in np.flatnonzero(is_proxy & is_own).tolist():
            leaf = int(nearest_leaves[trade])
            if len(ontology.leaves[leaf].descriptions) < DESCRIBED:
                self._proxies.setdefault(leaf, []).append(known + trade)
                if clearly_covered[trade]:
                    self._clear_proxies[known + trade] = leaf

    def merge_into(self, index: ConceptIndex) -> None:
        """Add the covered trades' phrases to the leaves of an index of the same ontology."""
        if self._covered.any():
            index.shift_leaves(_leaf_offsets(index, self._phrases, self._covered, self.routes.fit))
        index.add_near_copies(self._clear_proxies, _PROXY_DISCOUNT)

    def best_covered(self, similarities: Matrix) -> Matrix:
        """Return each row's best similarity to the trades that the ontology covers.

        If it covers none, its own leaves stand in for them.
        """
        columns = self._inside if len(self._inside) else slice(self._leaves)
        best: Matrix = similarities[:, columns].max(axis=1)
        return best

    def mask_covered(self, similarities: Matrix) -> None:
        """Mask the covered trades, in place.

        First, a leaf with few descriptions takes the similarity of its proxy trades if that is
        higher.
        """
        for topic, proxies in self._proxies.items():
            nearest = similarities[:, proxies].max(axis=1) - _PROXY_GAP
            similarities[:, topic] = np.maximum(similarities[:, topic], nearest)
        similarities[:, self._masked] = -1


def _akin(named: Mask, ontology: Ontology) -> Mask:
    """Return the trades that are filed with a named one, under a title that has a leaf's label.

    So bookkeepers do not compete with the topic "accounting".
    """
    titles = [
        {title for scheme in each.titles for title in scheme[:1]} for each in filings().values()
    ]
    bare = (leaf for leaf in ontology.leaves[:_SMALL_ONTOLOGY] if not leaf.descriptions)
    labels = {_roots(leaf.label) for leaf in bare} - {frozenset()}
    theirs = {
        title for own, is_named in zip(titles, named, strict=False) if is_named for title in own
    }
    shared = {title for title in theirs if any(map(_roots(title).issuperset, labels))}
    akin = np.zeros_like(named)
    akin[: len(titles)] = [not shared.isdisjoint(own) for own in titles]
    return akin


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


def _leaf_offsets(
    index: ConceptIndex, phrases: _TradePhrases, trades: Mask, trade_fit: Matrix
) -> Matrix:
    """Return a vector to add to each leaf: the covered trades' phrases, weighted by similarity."""
    known = phrases.known
    offsets = np.zeros((known, index.dimensions), np.float32)
    for rows, vectors, similarity in phrases.compared(index, trades):
        fit = (similarity[:, :known] + trade_fit[phrases.owners[rows]]) / 2
        shares = softmax(fit, _MERGE_SHARPNESS) * fit.max(axis=1, keepdims=True)
        offsets += _MERGE_WEIGHT * shares.T @ vectors
    return offsets


def _named_sectors(index: ConceptIndex, ontology: Ontology) -> set[str]:
    """Return the sectors named by a topic, or by a root with enough descendants to fill one."""
    roots = [
        root for root in ontology.roots if not 0 < len(ontology.descendants(root.id)) < _SECTOR_SIZE
    ]
    names = [
        (top.id, name) for top in trade_ontology().roots for name in (top.label, *top.alt_labels)
    ]
    vectors = index.vectors([*(name for _, name in names), *(root.label for root in roots)])
    same = (vectors[: len(names)] @ vectors[len(names) :].T > _SAME_NAME).any(axis=1)
    return {names[at][0] for at in np.flatnonzero(same)}
