"""The base class of the published matchers, which read pages in batches."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from whodoes.classify.matcher import Classification, Example, MatcherSettings, PageExample
from whodoes.model import Concept, Match, Record
from whodoes.research.matchers.settings import PublishedSettings
from whodoes.research.matchers.terms import Page, page_of
from whodoes.text.phrases import phrases

if TYPE_CHECKING:
    from whodoes.catalog import Catalog
    from whodoes.classify import Matcher
    from whodoes.pipeline.classifier import Classifier

TOLERANCE = 1e-9
"""A score this little under the threshold reaches it: 3/5 must pass 0.6 however it is summed."""

Scores = NDArray[np.float64]
Evidence = dict[str, Any]
Visit = tuple[Record, Page]


class PublishedMethod(ABC):
    """A `Matcher` that may also be shown pages, and whose answers may depend on earlier ones."""

    default_threshold: ClassVar[float]
    only_filters: ClassVar[bool] = False
    """Whether it only says if a record is on the topic, and names no leaf."""
    keeps_counts: ClassVar[bool] = False
    """Whether the pages that it has seen change its later scores."""
    learns_from_links = False
    """Whether its links, and so its threshold, change its later scores."""

    def __init__(self, concepts: Sequence[Concept], settings: MatcherSettings) -> None:
        self.name = settings.name
        chosen = settings.threshold
        self.threshold = self.default_threshold if chosen is None else chosen
        self.concepts = concepts
        """The concepts that it answers with."""
        self.options = PublishedSettings(**settings.published)
        self.batch = self.options.batch

    def classifier(self, catalog: "Catalog", reload: Callable[[], "Matcher"]) -> "Classifier":
        """In a catalog, the method also gets the records' pages and earlier runs' counts."""
        from whodoes.research.matchers.catalog_state import MethodClassifier

        # An earlier pass has left its counts in this one.
        method = reload() if self.keeps_counts else self
        assert isinstance(method, PublishedMethod)
        return MethodClassifier(catalog, method)

    def classify(
        self, records: Sequence[Record], top: int = 5, pages: Sequence[str | None] = ()
    ) -> list[Classification]:
        """Return one answer for each record, with `top` concepts ranked.

        `pages` gives the text of each record's page, or None where the page holds other records
        too. A record without a page text is its own page.
        """
        return list(self._classify_all(_visits(records, pages), top))

    def recount(self, records: Sequence[Record], pages: Sequence[str | None] = ()) -> None:
        """Restore the counts from records that an earlier run classified."""
        self._count([page for _, page in _visits(records, pages)])

    def teach(self, concept_id: str, text: str) -> None:  # noqa: B027
        """Add a description that was learned earlier, if the method learns any."""

    def refuse(self, concept_id: str, text: str) -> None:  # noqa: B027
        """Never learn this description for this concept: a person has removed it."""

    def _classify_all(self, visits: Sequence[Visit], top: int) -> Iterator[Classification]:
        if self.options.split:
            visits = [(_in_phrases(record), page) for record, page in visits]
        for start in range(0, len(visits), self.batch):
            yield from self._classify_batch(visits[start : start + self.batch], top)

    def _count(self, pages: Sequence[Page]) -> None:  # noqa: B027
        """Add pages to the method's statistics, if it keeps any."""

    @abstractmethod
    def _classify_batch(self, visits: Sequence[Visit], top: int) -> Iterator[Classification]: ...

    def _answer(
        self, scores: Scores, top: int, explain: Callable[[int], Evidence]
    ) -> Classification:
        """Rank the concepts, ties in the ontology's order. Explain the best and the matched."""
        passed = int(np.count_nonzero(scores >= self.threshold - TOLERANCE))
        best = np.argsort(-scores, kind="stable")[: max(top, passed)]
        matches: list[Match] = []
        for number, score in zip(best.tolist(), scores[best].tolist(), strict=True):
            concept = self.concepts[number]
            evidence = explain(number) if score and len(matches) < max(passed, 1) else {}
            matches.append(Match(concept.id, concept.label, score, self.name, evidence))
        return Classification(tuple(matches[:top]), tuple(matches[:passed]))


def _in_phrases(record: Record) -> Record:
    return replace(record, descriptions=tuple(p for d in record.descriptions for p in phrases(d)))


def _visits(records: Sequence[Record], pages: Sequence[str | None]) -> list[Visit]:
    texts = pages or [None] * len(records)
    return [(record, page_of(record, text)) for record, text in zip(records, texts, strict=True)]


def training_visits(training: Sequence[Example]) -> list[Visit]:
    texts = [e.page_text if isinstance(e, PageExample) else None for e in training]
    return _visits([example.record for example in training], texts)
