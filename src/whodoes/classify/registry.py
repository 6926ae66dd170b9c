"""The matchers by name."""

import logging
import math
from collections.abc import Callable, Sequence
from importlib import import_module

from whodoes.classify.matcher import Example, Matcher, MatcherSettings
from whodoes.errors import UsageError, unknown_name
from whodoes.ontology import Ontology

Loader = Callable[[Ontology, MatcherSettings, Sequence[Example]], Matcher]

# As "module:function" below this package, so that only the chosen one is imported.
_LOADERS = {
    "semantic": "semantic:load",
    "fast": "fast:load",
    "ecbr": "published.ecbr:Ecbr",
    "ecbr-index": "published.ecbr:Ecbr",
    "sasf": "published.sasf:Sasf",
    "sesm": "published.sasf:Sasf",
    "stsm": "published.sasf:Sasf",
    "neural": "published.neural:Neural",
    "probabilistic": "published.probabilistic:Probabilistic",
}

MAX_LEAVES = 25_000
"""For `semantic` and `fast`, which compare each text with every leaf."""

MATCHER_NAMES = tuple(_LOADERS)
PUBLISHED_NAMES = tuple(name for name in _LOADERS if _LOADERS[name].startswith("published."))

log = logging.getLogger(__name__)


def load_matcher(
    ontology: Ontology,
    settings: MatcherSettings | str = "semantic",
    examples: Sequence[Example] = (),
) -> Matcher:
    """Make the matcher with this name or these settings, taught by the examples."""
    if isinstance(settings, str):
        settings = MatcherSettings(settings)
    if settings.name not in _LOADERS:
        raise unknown_name("matcher", settings.name, MATCHER_NAMES)
    if settings.name not in PUBLISHED_NAMES:
        if not 0 <= (settings.threshold or 0) <= 1:
            raise UsageError(
                f"The threshold {settings.threshold} is no score. Give one from 0 to 1."
            )
        ontology = _within_limit(ontology)
    elif not math.isfinite(settings.threshold or 0):
        raise UsageError(f"The threshold {settings.threshold} is no score. Give a number.")
    module, function = _LOADERS[settings.name].split(":")
    load: Loader = getattr(import_module(f"whodoes.classify.{module}"), function)
    return load(ontology, settings, examples)


def _within_limit(ontology: Ontology) -> Ontology:
    leaves = len(ontology.leaves)
    if leaves > MAX_LEAVES:
        raise UsageError(
            f"The ontology has {leaves:,} leaves, and a matcher takes {MAX_LEAVES:,}. "
            "Choose a branch with --root."
        )
    if ontology.background and leaves + len(ontology.background.leaves) > MAX_LEAVES:
        log.warning("The rest of the taxonomy is too large to compete with the chosen branch.")
        return Ontology(ontology.name, ontology)
    return ontology
