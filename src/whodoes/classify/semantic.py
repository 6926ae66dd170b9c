"""The default matcher, `semantic`: the `fast` matcher's features plus a sentence encoder."""

import logging
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

from whodoes.classify import fast
from whodoes.classify.index import Mix
from whodoes.classify.matcher import Classification, Example, Matcher, MatcherSettings, MatcherType
from whodoes.classify.scoring import Calibration
from whodoes.classify.similarity import Method, SimilarityMatcher, within_limit
from whodoes.errors import UnavailableError
from whodoes.files import cache_folder
from whodoes.model import Record
from whodoes.ontology import Ontology
from whodoes.text.cache import CachedEncoder
from whodoes.text.encoder import Encoder, SentenceEncoder, default_model_folder

SEMANTIC = Method(
    "semantic",
    Mix(word_vectors=0.2, keywords=0.15, smoothing=0.25),
    Calibration(margin=15, similarity=7, offset=-5.1, bare=2.1),
)

_SCREEN_CUTOFF = 0.01
"""A record whose `fast` score is below this share of the threshold skips the encoder."""

log = logging.getLogger(__name__)


class SemanticMatcher:
    """Runs the encoder on each record that the prefilter `screen` cannot rule out."""

    name = SEMANTIC.name

    def __init__(
        self,
        build: Callable[[], SimilarityMatcher],
        screen: SimilarityMatcher | None,
        encoder: Encoder,
    ) -> None:
        self._build, self.screen, self.encoder = build, screen, encoder

    @cached_property
    def _matcher(self) -> SimilarityMatcher:
        """Built lazily: a crawl needs it only at its end, and many commands never do."""
        return self._build()

    def classify(self, records: Sequence[Record], top: int = 5) -> list[Classification]:
        # One at a time: matrix products round differently by shape, and scores must be repeatable.
        return [self._classify(record, top) for record in records]

    def _classify(self, record: Record, top: int) -> Classification:
        if self.screen:
            (first,) = self.screen.classify([record], top)
            if first.ranked and first.ranked[0].score < _SCREEN_CUTOFF * self.screen.threshold:
                return first
        return self._matcher.classify([record], top)[0]


def load(ontology: Ontology, settings: MatcherSettings, examples: Sequence[Example]) -> Matcher:
    ontology = within_limit(ontology)
    try:
        folder = Path(settings.model).expanduser() if settings.model else default_model_folder()
        encoder = CachedEncoder(SentenceEncoder(folder), cache_folder())
    except UnavailableError as error:
        log.warning("%s Going on with the fast matcher.", error)
        return fast.load(ontology, settings, examples)
    build = partial(SimilarityMatcher, ontology, SEMANTIC, encoder, settings.threshold, examples)
    # Another model may know languages that `fast` does not, so nothing is ruled out for it.
    screen = None if settings.model else fast.load(ontology, settings, examples)
    return SemanticMatcher(build, screen, encoder)


TYPE = MatcherType(load, slow=True, calibrated=True, learns=True)
