"""The `fast` matcher: word vectors and keywords. It needs no download."""

from collections.abc import Sequence

from whodoes.classify.index import Mix
from whodoes.classify.matcher import Example, MatcherSettings, MatcherType
from whodoes.classify.scoring import Calibration
from whodoes.classify.similarity import Method, SimilarityMatcher, within_limit
from whodoes.ontology import Ontology

FAST = Method(
    "fast",
    Mix(word_vectors=0.7, keywords=0.3),
    Calibration(margin=16, similarity=6, offset=-4.5, bare=2.1),
)


def load(
    ontology: Ontology, settings: MatcherSettings, examples: Sequence[Example]
) -> SimilarityMatcher:
    return SimilarityMatcher(within_limit(ontology), FAST, None, settings.threshold, examples)


TYPE = MatcherType(load, quick=True, calibrated=True, learns=True)
