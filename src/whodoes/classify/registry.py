"""The matchers by name."""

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

MATCHER_NAMES = tuple(_LOADERS)
PUBLISHED_NAMES = tuple(name for name in _LOADERS if _LOADERS[name].startswith("published."))


def load_matcher(
    ontology: Ontology, settings: MatcherSettings, examples: Sequence[Example] = ()
) -> Matcher:
    """Make the matcher that the settings name, taught by the examples."""
    if settings.name not in _LOADERS:
        raise unknown_name("matcher", settings.name, MATCHER_NAMES)
    if settings.name in ("semantic", "fast") and not 0 <= (settings.threshold or 0) <= 1:
        raise UsageError(f"The threshold {settings.threshold} is no score. Give one from 0 to 1.")
    module, function = _LOADERS[settings.name].split(":")
    load: Loader = getattr(import_module(f"whodoes.classify.{module}"), function)
    return load(ontology, settings, examples)
