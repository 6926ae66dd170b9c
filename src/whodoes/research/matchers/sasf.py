"""The self-adaptive semantic focused crawler's matcher (Dong & Hussain 2014)."""

from collections.abc import Iterator, Sequence

import numpy as np

from whodoes.classify.matcher import Classification, Example, MatcherSettings
from whodoes.model import Record
from whodoes.ontology import Ontology
from whodoes.research.matchers.method import (
    TOLERANCE,
    Evidence,
    PublishedMethod,
    Visit,
    training_visits,
)
from whodoes.research.matchers.sesm import Sesm
from whodoes.research.matchers.stsm import Stsm
from whodoes.research.matchers.terms import (
    Analyzer,
    ConceptDescriptions,
    Page,
    Phrase,
    service_descriptions,
)
from whodoes.research.wordnet import load_wordnet


class _BestScores:
    """The best score so far for each leaf, and where it came from."""

    def __init__(self, leaves: int) -> None:
        self.scores = np.zeros(leaves)
        self.evidence: dict[int, Evidence] = {}

    def improve(self, leaf: int, score: float, step: str, phrase: str, description: str) -> bool:
        if score <= self.scores[leaf]:
            return False
        self.scores[leaf] = score
        self.evidence[leaf] = {"step": step, "phrase": phrase, "description": description}
        return True

    def cutoff(self, top: int, threshold: float) -> float:
        """Return the score below which a leaf will be neither ranked nor matched."""
        place = -min(top, len(self.scores))
        last_ranked = float(np.partition(self.scores, place)[place]) if top else 1.0
        return min(last_ranked, threshold) - TOLERANCE


class Sasf(PublishedMethod):
    """Matches directly, or else by the better of SeSM and StSM, and learns the linked phrases.

    Named `sesm` or `stsm`, it gives that score alone and learns nothing. A match that taught it
    a description has `"learned": true` in its evidence, beside the `phrase`.
    """

    default_threshold = 0.6
    keeps_counts = True

    def __init__(
        self, ontology: Ontology, settings: MatcherSettings, training: Sequence[Example] = ()
    ) -> None:
        super().__init__(ontology.leaves, settings)
        published, wordnet = self.options, load_wordnet()
        self.learns_from_links = self.name == "sasf" and published.learn
        self._analyzer = analyzer = Analyzer(published, base_form=wordnet.base_form)
        self._descriptions = ConceptDescriptions(self.concepts)
        self._owners = np.array(self._descriptions.owners)
        texts = self._descriptions.texts
        self._sesm = self._stsm = None
        if self.name != "stsm":
            words = [analyzer.words(text) for text in texts]
            self._sesm = Sesm(words, wordnet, analyzer.term, published.divisor)
        if self.name != "sesm":
            self._stsm = Stsm([analyzer.terms(text) for text in texts], published.min_count)

        self._leaf_numbers = {leaf.id: number for number, leaf in enumerate(self.concepts)}
        self._known: dict[Phrase, dict[int, str]] = {}
        self._refused: set[tuple[Phrase, int]] = set()
        if self.name == "sasf":
            for leaf, text in zip(self._descriptions.owners, texts, strict=True):
                self._add_description(leaf, text, analyzer.terms(text))
            for concept in self.concepts:
                for text in concept.learned_descriptions:
                    self.teach(concept.id, text)
        # Training is a crawl of the training records: their labels are not used.
        visits = training_visits(training)
        if self.learns_from_links:
            list(self._classify_all(visits, top=0))
        else:
            self._count([page for _, page in visits])

    def teach(self, concept_id: str, text: str) -> None:
        if self.name == "sasf" and concept_id in self._leaf_numbers:
            self._add_description(self._leaf_numbers[concept_id], text, self._analyzer.terms(text))

    def refuse(self, concept_id: str, text: str) -> None:
        if concept_id in self._leaf_numbers:
            self._refused.add((self._analyzer.terms(text), self._leaf_numbers[concept_id]))

    def _add_description(self, leaf: int, text: str, terms: Phrase) -> bool:
        """Add a description for direct matching, and say whether it is new."""
        if not terms or leaf in self._known.get(terms, ()) or (terms, leaf) in self._refused:
            return False
        self._known.setdefault(terms, {})[leaf] = text
        return True

    def _count(self, pages: Sequence[Page]) -> None:
        if self._stsm:
            for page in pages:
                self._stsm.add_page([self._analyzer.terms(text) for text in page])

    def _classify_batch(self, visits: Sequence[Visit], top: int) -> Iterator[Classification]:
        self._count([page for _, page in visits])
        return (self._classify(record, top) for record, _ in visits)

    def _classify(self, record: Record, top: int) -> Classification:
        best = _BestScores(len(self.concepts))
        phrases = {text: self._analyzer.terms(text) for text in service_descriptions(record)}
        for text, terms in phrases.items():
            for leaf, description in self._known.get(terms, {}).items():
                best.improve(leaf, 1, "direct", text, description)
        for text, terms in phrases.items():
            for number, share in self._stsm.shares(terms).items() if self._stsm else ():
                leaf = self._descriptions.owners[number]
                best.improve(leaf, share, "stsm", text, self._descriptions.texts[number])
        for text, terms in phrases.items():
            if self._sesm and terms:
                self._match_semantically(self._sesm, text, best, top)
        if self.learns_from_links:
            for leaf, evidence in best.evidence.items():
                linked = best.scores[leaf] >= self.threshold - TOLERANCE
                phrase = evidence["phrase"]
                if linked and self._add_description(leaf, phrase, phrases[phrase]):
                    evidence["learned"] = True
        return self._answer(best.scores, top, best.evidence.__getitem__)

    def _match_semantically(self, sesm: Sesm, text: str, best: _BestScores, top: int) -> None:
        """Solve assignments from the highest upper bound down, until none can change the answer."""
        bounds, score = sesm.compare(self._analyzer.words(text))
        cutoff = best.cutoff(top, self.threshold)
        candidates = np.flatnonzero((bounds >= cutoff) & (bounds > best.scores[self._owners]))
        for number in candidates[np.argsort(-bounds[candidates], kind="stable")].tolist():
            if bounds[number] < cutoff:
                break
            leaf, description = self._descriptions.owners[number], self._descriptions.texts[number]
            if bounds[number] > best.scores[leaf]:
                improved = best.improve(leaf, score(number), "sesm", text, description)
                if improved and cutoff < self.threshold - TOLERANCE:  # it can rise no further
                    cutoff = best.cutoff(top, self.threshold)
