"""Deciding which concepts a record belongs to."""

from whodoes.classify.inputs import read_examples, read_texts
from whodoes.classify.learning import (
    LearnedDescription,
    ProposedConcept,
    learn_descriptions,
    propose_concepts,
)
from whodoes.classify.matcher import Classification, Example, Matcher, MatcherSettings
from whodoes.classify.published.settings import PublishedSettings
from whodoes.classify.registry import MATCHER_NAMES, load_matcher
from whodoes.classify.review import most_informative

__all__ = [
    "MATCHER_NAMES",
    "Classification",
    "Example",
    "LearnedDescription",
    "Matcher",
    "MatcherSettings",
    "ProposedConcept",
    "PublishedSettings",
    "learn_descriptions",
    "load_matcher",
    "most_informative",
    "propose_concepts",
    "read_examples",
    "read_texts",
]
