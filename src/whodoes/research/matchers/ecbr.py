"""Extended case-based reasoning (Dong & Hussain 2011), and its index-term form."""

from collections.abc import Iterator, Sequence

import numpy as np

from whodoes.classify.matcher import Classification, Example, MatcherSettings
from whodoes.model import Record
from whodoes.ontology import Ontology
from whodoes.research.matchers.method import Evidence, PublishedMethod, Visit
from whodoes.research.matchers.terms import Analyzer, ConceptDescriptions, service_descriptions


class Ecbr(PublishedMethod):
    """Scores the share of a concept description's terms that one service description holds.

    The index-term form drops stop words and counts a repeated term once.
    """

    default_threshold = 0.8

    def __init__(
        self, ontology: Ontology, settings: MatcherSettings, training: Sequence[Example] = ()
    ) -> None:
        """It learns nothing, so `training` is not used."""
        super().__init__(ontology.leaves, settings)
        index_terms = settings.name == "ecbr-index"
        self._analyzer = Analyzer(self.options, stop_words="english" if index_terms else "none")
        self._descriptions = ConceptDescriptions(self.concepts)
        self._bounds: list[int] = self._descriptions.bounds.tolist()
        postings: dict[str, list[int]] = {}
        lengths = []
        for number, text in enumerate(self._descriptions.texts):
            terms = self._analyzer.terms(text)
            counted = set(terms) if index_terms else terms
            lengths.append(len(counted) or 1)
            for term in counted:
                postings.setdefault(term, []).append(number)
        self._postings = {term: np.array(numbers) for term, numbers in postings.items()}
        self._lengths = np.array(lengths, dtype=float)

    def _classify_batch(self, visits: Sequence[Visit], top: int) -> Iterator[Classification]:
        return (self._classify(record, top) for record, _ in visits)

    def _classify(self, record: Record, top: int) -> Classification:
        texts = service_descriptions(record)
        found = np.zeros((len(texts) or 1, len(self._lengths)), dtype=np.intp)
        for row, text in enumerate(texts):
            if terms := self._postings.keys() & self._analyzer.terms(text):
                hits = np.concatenate([self._postings[term] for term in terms])
                found[row] = np.bincount(hits, minlength=len(self._lengths))
        shares = found.max(axis=0) / self._lengths

        def explain(leaf: int) -> Evidence:
            start, end = self._bounds[leaf : leaf + 2]
            best = start + shares[start:end].argmax()
            phrase = texts[found[:, best].argmax()]
            return {"phrase": phrase, "description": self._descriptions.texts[best]}

        scores = np.maximum.reduceat(shares, self._descriptions.bounds[:-1])
        return self._answer(scores, top, explain)
