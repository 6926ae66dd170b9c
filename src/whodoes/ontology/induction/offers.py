"""Finding the short phrases by which businesses name what they offer."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from whodoes.text.keywords import stem
from whodoes.text.phrases import conjuncts, phrases
from whodoes.text.terms import STOP_WORDS, spell_out
from whodoes.text.tokens import words

MAX_OFFERS = 1500

_LONGEST = 3

# Promotional and linking words, which are never part of a service's name.
_FILLER_WORDS = """
    across affordable after around available based best business call certified client clients
    company comprehensive customer customers day days dedicated every excellent experience
    experienced expert fast firm focus focused friendly full fully great high i include includes
    including leading ll my need needs new no offer offering offers one operated out over own owned
    provide provided provider provides providing quality range re related reliable since specialise
    specialising specialize specializes specializing t through throughout two type types up various
    ve well what when where wide within year years
"""
# These may end a name, but say nothing of it.
_VAGUE = "general other product products professional service services solutions work works"
PATTER, VAGUE = frozenset(_FILLER_WORDS.split()) | STOP_WORDS, frozenset(_VAGUE.split())


@dataclass(slots=True)
class Offer:
    """One phrase, in whatever form of its words."""

    spellings: Counter[str] = field(default_factory=Counter)
    users: set[int] = field(default_factory=set)
    """The numbers of the texts that have it."""
    alone: int = 0
    """How often it was a whole item of a list: the best sign of a name."""
    last: int = 0
    """How often no further word of a name followed it."""

    @property
    def text(self) -> str:
        return self.spellings.most_common(1)[0][0]

    @property
    def content_words(self) -> list[str]:
        return [word for word in self.text.split() if word not in VAGUE]

    @property
    def weight(self) -> int:
        return len(self.users) + 2 * self.alone


def find_offers(texts: Sequence[str], least: int) -> list[Offer]:
    """Return the phrases that at least so many texts use as a name, by falling weight."""
    offers: dict[tuple[str, ...], Offer] = defaultdict(Offer)
    for number, text in enumerate(texts):
        for run, is_item in _runs(text):
            for start in range(len(run)):
                for end in range(start + 1, min(start + _LONGEST, len(run)) + 1):
                    offer = offers[tuple(map(stem, run[start:end]))]
                    offer.spellings[" ".join(run[start:end])] += 1
                    offer.users.add(number)
                    offer.last += end == len(run)
                    offer.alone += is_item and end - start == len(run)
    found = [offer for offer in offers.values() if len(offer.users) >= least and _is_name(offer)]
    return sorted(found, key=lambda offer: (-offer.weight, offer.text))[:MAX_OFFERS]


def _is_name(offer: Offer) -> bool:
    """A single word is a name only if it often stands alone, as "catering" does."""
    uses, telling = offer.spellings.total(), offer.content_words
    if not telling or offer.text.split()[0] in VAGUE:
        return False
    if len(telling) == 1:
        return offer.alone >= max(2, uses / 4)
    return offer.last >= uses / 3


def _runs(text: str) -> Iterator[tuple[list[str], bool]]:
    """Yield the stretches of words that could be names, and whether each is a whole item."""
    for phrase in phrases(spell_out(text)):
        for item in conjuncts(phrase):
            found = words(item)
            for is_name, group in groupby(found, lambda w: w.isalpha() and w not in PATTER):
                if is_name:
                    run = list(group)
                    yield run, len(run) == len(found)
