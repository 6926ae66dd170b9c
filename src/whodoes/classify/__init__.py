"""Deciding which concepts a record belongs to."""

from whodoes.classify.matcher import Classification, Example, Matcher, MatcherSettings
from whodoes.classify.registry import load_matcher

__all__ = ["Classification", "Example", "Matcher", "MatcherSettings", "load_matcher"]
