"""The words that a matcher knows, which decide what it reads of names and of other languages."""

from functools import cache, cached_property

from whodoes.classify.languages import ontology_language
from whodoes.classify.trades import is_trade_word, trade_ontology
from whodoes.ontology import Ontology
from whodoes.text.glossary import translate
from whodoes.text.keywords import stem
from whodoes.text.language import ENGLISH
from whodoes.text.memo import Memo
from whodoes.text.terms import terms

_ROOT = 6
"""A word that holds the first so many letters of a known word is taken to be related to it."""
_LEAST_COGNATE = 4
_SURNAMES = """
    archer baker banks barber bell berry brewer bush butcher butler carpenter carter chandler church
    clark cook cooper draper farmer field fisher fletcher forest fowler fuller gardener glover hall
    hill hunter knight lane mason miller mills miner page painter park parker parks porter potter
    price rice roper sawyer shepherd skinner slater smith steele stone tanner taylor thatcher turner
    walker ward waters weaver wells wheeler wood woods wright
"""
SURNAMES = frozenset(_SURNAMES.split())
"""Common surnames that are also words of some trade."""


class Vocabulary:
    """The words of an ontology and of the common trades."""

    def __init__(self, ontology: Ontology) -> None:
        self.language = ontology_language(ontology)
        self._stems = _stems(ontology) | _stems(ontology.background)
        self.is_meaningful = Memo(self._is_meaningful).__getitem__
        """Whether a word of a name says anything. "Callinan" does not, and "Aquaplumbing" does."""

    def words(self, text: str, language: str) -> list[str]:
        """Return the terms to compare: for another language, its known words and translations."""
        own = terms(text)
        if language == ENGLISH:
            return own
        if self.language == ENGLISH:
            own = [word for word in own if len(word) >= _LEAST_COGNATE and self._knows(word)]
        return own + terms(" ".join(translate(text, language)))

    def _knows(self, word: str) -> bool:
        return is_trade_word(word) or stem(word) in self._stems

    @cached_property
    def _roots(self) -> frozenset[str]:
        stems = self._stems | _trade_stems()
        return frozenset(each[:_ROOT] for each in stems if len(each) >= _ROOT)

    def _is_meaningful(self, word: str) -> bool:
        if word in SURNAMES:
            return False
        parts = (word[at : at + _ROOT] for at in range(len(word) - _ROOT + 1))
        return not word.isascii() or self._knows(word) or not self._roots.isdisjoint(parts)


@cache
def _trade_stems() -> frozenset[str]:
    return _stems(trade_ontology())


def _stems(ontology: Ontology | None) -> frozenset[str]:
    texts = (
        " ".join((c.label, *c.alt_labels, *c.descriptions, *c.learned_descriptions))
        + f" {(c.definition or '')[:300]}"
        for c in (ontology.leaves if ontology else ())
    )
    return frozenset(map(stem, set(terms(" ".join(texts)))))
