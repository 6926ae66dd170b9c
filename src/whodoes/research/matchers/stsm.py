"""StSM: how often the pages that hold a service description also hold a concept description."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from whodoes.research.matchers.terms import Phrase, PhraseFinder


@dataclass(slots=True)
class _Tally:
    """The counts for one phrase, over the first `pages_read` pages."""

    pages_read: int = 0
    containing: int = 0
    together: Counter[int] = field(default_factory=Counter)


class Stsm:
    """Counts pages for a fixed list of concept descriptions.

    The paper scores a description cd through each description θ of the same concept, as
    P(θ | cd) · P(θ | sd). Since P(θ | θ) = 1, a concept's best score is its largest P(θ | sd).
    """

    def __init__(self, descriptions: Sequence[Phrase], min_count: int = 1) -> None:
        self._finder = PhraseFinder(descriptions)
        self._min_count = min_count
        self._texts: list[str] = []
        self._described: list[tuple[int, ...]] = []
        self._postings: dict[str, list[int]] = {}
        self._tallies: dict[Phrase, _Tally] = {}

    def add_page(self, texts: Sequence[Phrase]) -> None:
        for term in {term for terms in texts for term in terms}:
            self._postings.setdefault(term, []).append(len(self._texts))
        self._texts.append("|".join(map(_spaced, texts)))
        found = {number for terms in texts for _, number in self._finder.find(terms)}
        self._described.append(tuple(sorted(found)))

    def shares(self, phrase: Phrase) -> dict[int, float]:
        """Return n(θ, phrase) / n(phrase) for each description θ where it is above 0."""
        if not phrase:
            return {}
        tally = self._tallies.get(phrase) or _Tally()
        candidates = min((self._postings.get(term, []) for term in phrase), key=len)
        wanted = _spaced(phrase)
        for page in candidates[bisect_left(candidates, tally.pages_read) :]:
            if wanted in self._texts[page]:
                tally.containing += 1
                tally.together.update(self._described[page])
        tally.pages_read = len(self._texts)
        if tally.containing > 1:  # it will come again, so do not read these pages twice
            self._tallies[phrase] = tally
        if tally.containing < self._min_count:
            return {}
        return {number: count / tally.containing for number, count in tally.together.items()}


def _spaced(terms: Phrase) -> str:
    return f" {' '.join(terms)} "
