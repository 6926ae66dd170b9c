"""Classifying records against the leaves of an ontology."""

from whodoes.classify.inputs import read_examples, read_texts
from whodoes.classify.learning import (
    LearnedDescription,
    ProposedConcept,
    learn_descriptions,
    propose_concepts,
)
from whodoes.classify.matcher import Classification, Example, Matcher, MatcherSettings, MatcherType
from whodoes.classify.registry import MATCHERS, load_matcher
from whodoes.classify.uncertainty import most_informative

__all__ = [
    "MATCHERS",
    "Classification",
    "Example",
    "LearnedDescription",
    "Matcher",
    "MatcherSettings",
    "MatcherType",
    "ProposedConcept",
    "learn_descriptions",
    "load_matcher",
    "most_informative",
    "propose_concepts",
    "read_examples",
    "read_texts",
]
