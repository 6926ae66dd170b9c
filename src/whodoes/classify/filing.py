"""Choosing among leaves by way of the common trades, and by how common each leaf is.

A driller of water wells is nearer to "Drilling Oil and Gas Wells" than to "Water and Sewer Line
Construction". But the common trade "Water well drilling" is nearer still, and its official titles
lead to the right leaf.
"""

from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from whodoes.classify.index import ConceptIndex
from whodoes.classify.trades import filings
from whodoes.text.vectors import Matrix, softmax, weighted_sums

_TITLE_SHARE = 0.65
"""The share of a trade's official titles in its similarity to a leaf. The rest is its phrases'."""
_LIKE_TITLES = 0.55, 0.88
"""That share grows from nothing over these cosines: not every ontology is like an official one."""
_SECOND_TITLE = 0.04
"""Subtracted for a title under which the trade is filed less often."""
_SAME_TITLE = 0.93
_NEAREST, _SHARPNESS = 5, 35
"""How many of a text's nearest trades count, and the softmax sharpness among them."""
_WEIGHT, _WEIGHT_SLOPE, _MAX_WEIGHT = 0.35, 2, 0.6
"""The trades' weight. It grows with the margin by which the best of them beats the best leaf."""
_TRADE_PRIOR = 0.01
"""Added to a trade's similarity for each step of its frequency."""
_LEAF_PRIOR, _BARE_TEXT_PRIOR = 0.01, 0.002
"""Added per log of a leaf's frequency: for a named business, and for a text that may be a term."""


class FilingRoutes:
    """How well each common trade fits each leaf."""

    def __init__(self, index: ConceptIndex, phrase_similarity: Matrix) -> None:
        """`phrase_similarity` has a row for each common trade, and a column for each leaf."""
        trades = list(filings().values())
        titles = [[x for scheme in trade.titles for x in enumerate(scheme)] for trade in trades]
        places, texts = zip(*(title for own in titles for title in own), strict=True)
        distinct = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        labels = index.vectors([leaf.wordings[0].text for leaf in index.leaves[: index.known]])
        cosines = (index.vectors(list(distinct)) @ labels.T)[[distinct[text] for text in texts]]
        cosines -= _SECOND_TITLE * np.array(places, np.float32)[:, None]
        by_title = np.maximum.reduceat(cosines, list(accumulate(map(len, titles[:-1]), initial=0)))
        self.is_filed_here = np.zeros(len(phrase_similarity), bool)
        """For each trade, whether a leaf has one of its official titles."""
        self.is_filed_here[: len(trades)] = by_title.max(axis=1) > _SAME_TITLE
        self.fit: Matrix = phrase_similarity[:, : index.known].copy()
        shares = np.interp(by_title.max(axis=1), _LIKE_TITLES, (0, _TITLE_SHARE))[:, None]
        self.fit[: len(trades)] += shares * (by_title - self.fit[: len(trades)])
        self._frequencies = np.zeros(len(self.fit), np.float32)
        self._frequencies[: len(trades)] = [trade.frequency for trade in trades]
        counts = np.exp(self._frequencies[: len(trades)]) @ softmax(self.fit[: len(trades)], 30)
        self._log_counts = np.log(counts + 0.1)

    def rerank(self, similarities: Matrix, is_business: NDArray[np.bool_]) -> None:
        """Change the leaves' similarities in place. Each row's highest value stays the same."""
        leaves, trades = np.split(similarities, [self.fit.shape[1]], axis=1)
        best_leaf, best_trade = leaves.max(axis=1), trades.max(axis=1)
        weights = np.clip(_WEIGHT + _WEIGHT_SLOPE * (best_trade - best_leaf), 0, _MAX_WEIGHT)
        likely = trades + _TRADE_PRIOR * self._frequencies
        nearest = np.argpartition(likely, -_NEAREST)[:, -_NEAREST:]
        shares = softmax(np.take_along_axis(likely, nearest, 1), _SHARPNESS)
        shares *= (2 * weights * best_trade)[:, None]
        leaves *= 1 - weights[:, None]
        starts = range(0, nearest.size + 1, _NEAREST)
        leaves += weighted_sums(self.fit, nearest.ravel(), shares.ravel(), starts)
        priors = np.where(is_business, np.float32(_LEAF_PRIOR), np.float32(_BARE_TEXT_PRIOR))
        leaves += priors[:, None] * self._log_counts
        leaves += (best_leaf - leaves.max(axis=1))[:, None]
