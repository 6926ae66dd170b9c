"""The published matchers, as the entry points in pyproject.toml offer them to the registry."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

from whodoes.classify.matcher import Example, Matcher, MatcherSettings, MatcherType
from whodoes.ontology import Ontology
from whodoes.research.matchers.settings import PublishedSettings, with_assignments

NAMES = ("ecbr", "ecbr-index", "sasf", "sesm", "stsm", "neural", "probabilistic")
"""In the order in which a comparison lists them."""


def _options(given: Mapping[str, Any], assignments: Sequence[str]) -> PublishedSettings:
    return with_assignments(PublishedSettings(**given), assignments)


def _type(path: str, *, needs_training: bool = False) -> MatcherType:
    """Import the class only when it is chosen: listing the matchers must stay quick."""

    def load(ontology: Ontology, settings: MatcherSettings, training: Sequence[Example]) -> Matcher:
        matcher: Matcher = resolve_name(f"{__package__}.{path}")(ontology, settings, training)
        return matcher

    return MatcherType(load, needs_training=needs_training, options=_options)


ECBR = _type("ecbr:Ecbr")
SASF = _type("sasf:Sasf")
NEURAL = _type("neural:Neural", needs_training=True)
PROBABILISTIC = _type("probabilistic:Probabilistic")
