"""The matchers by name."""

from collections.abc import Sequence

from whodoes.classify.matcher import Example, Matcher, MatcherSettings
from whodoes.errors import unknown_name
from whodoes.ontology import Ontology

MATCHER_NAMES = ("fast",)


def load_matcher(
    ontology: Ontology, settings: MatcherSettings, examples: Sequence[Example] = ()
) -> Matcher:
    if settings.name not in MATCHER_NAMES:
        raise unknown_name("matcher", settings.name, MATCHER_NAMES)
    from whodoes.classify.fast import FastMatcher

    return FastMatcher(ontology, settings.threshold)
