"""The usual name of a trade that a topic gives in other words: "lodging" for "a place to sleep"."""

from functools import cache
from math import inf
from typing import NamedTuple

from whodoes.classify.categories import FILLERS, TopicWords, is_listed, key_of, sides_of, thesaurus
from whodoes.classify.trades import NO_SERVICE, trade_ontology
from whodoes.text.encoder import Encoder
from whodoes.text.keywords import root
from whodoes.text.vectors import Matrix

# The least cosines, for the built-in English encoder. Shared words alone raise a cosine.
_NO_WORD_SHARED, _WORD_SHARED = 0.58, 0.7
_ALL_SHARED = 0.76
"""For a phrase that is a part of the topic: "tax help" is "tax", but "coffee machines" are not
"coffee"."""
_WIDER, _FEW_SORTS = 0.8, 4
"""For the kind that the topic is a sort of, if it has only so many narrower kinds."""
_TIE = 0.04
"""Of phrases that are so close, a kind of the thesaurus goes first."""
_MANY_SORTS = 10
"""A kind with so many narrower ones is too wide for one thing that it offers, such as tacos."""


class _Phrase(NamedTuple):
    text: str
    trade: str
    is_name: bool
    """Whether it names the whole trade, and not one thing that it offers."""


@cache
def _phrases() -> list[_Phrase]:
    """The common trades add what each offers, and keep a topic from a kind that is only close."""
    found, trades = {x: _Phrase(x, x, True) for x in thesaurus().wordings}, trade_ontology()
    unwanted = {each.id for each in trades.descendants(NO_SERVICE)}
    for leaf in (leaf for leaf in trades.leaves if leaf.id not in unwanted):
        names = (leaf.label, *leaf.alt_labels)
        trade = next(filter(is_listed, names), leaf.label)
        for text in (*names, *leaf.descriptions):
            found.setdefault(text.lower(), _Phrase(text, trade, text in names))
    return list(found.values())


def reworded(words: TopicWords, encoder: Encoder) -> TopicWords:
    """Return a topic that the thesaurus lacks as the nearest trade, if that is near enough."""
    if words.is_listed:
        return words
    vectors = encoder.embed([each.text for each in _phrases()])

    def trade_of(part: TopicWords) -> TopicWords | None:
        return part if part.is_listed else _nearest(part, vectors @ encoder.embed([part.label])[0])

    if len(sides := sides_of(words.label)) > 1:
        trades = [trade_of(TopicWords(side)) for side in sides]
        if len(names := [x.label for x in trades if x and x.is_listed]) == len(sides):
            return TopicWords(", ".join(dict.fromkeys(names)), said=words)
    trade = trade_of(words)
    return TopicWords(trade.label, said=words) if trade else words


def _nearest(words: TopicWords, cosines: Matrix) -> TopicWords | None:
    phrases, top = _phrases(), (-cosines).argsort()[:5]
    close = [(phrases[n], cosines[n]) for n in top if cosines[n] >= cosines[top[0]] - _TIE]
    first, cosine = close[0]
    if first.is_name and is_listed(first.trade) and cosine < _least_cosine(words, first):
        return None  # its neighbours are near for the same poor reason
    near = [phrase.trade for phrase, cosine in close if cosine >= _least_cosine(words, phrase)]
    return TopicWords(next(filter(is_listed, near), near[0])) if near else None


def _least_cosine(words: TopicWords, phrase: _Phrase) -> float:
    trade, own, its = TopicWords(phrase.trade), _roots(words.label), _roots(phrase.text)
    if words.is_sort_of(trade):  # "fresh bread", but "Thai restaurants" are not all restaurants
        return _WIDER if trade.sorts <= _FEW_SORTS else inf
    if not trade.is_known and (words.is_known or not phrase.is_name):
        return inf
    if not phrase.is_name and trade.sorts >= _MANY_SORTS:
        return inf
    if words.is_known or (phrase.is_name and its < own):
        return _ALL_SHARED
    return _WORD_SHARED if own & its else _NO_WORD_SHARED


def _roots(text: str) -> set[str]:
    return {root(word) for word in key_of(text) if word not in FILLERS}
