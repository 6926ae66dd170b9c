"""The matchers by name."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from whodoes.classify.matcher import Example, Matcher, MatcherSettings, MatcherType
from whodoes.errors import Setting, UsageError
from whodoes.ontology import Ontology
from whodoes.registry import Registry

MATCHERS = Registry(
    "matcher",
    "whodoes.matchers",
    MatcherType,
    {"semantic": "whodoes.classify.semantic:TYPE", "fast": "whodoes.classify.fast:TYPE"},
)
PROVISIONAL = MatcherSettings("fast")
"""The matcher used during a crawl when the chosen one is not quick."""


def load_matcher(
    ontology: Ontology,
    settings: MatcherSettings | str = "semantic",
    examples: Sequence[Example] = (),
) -> Matcher:
    """Load the matcher with this name or these settings, and train it on the examples."""
    if isinstance(settings, str):
        settings = MatcherSettings(settings)
    check_threshold(settings)
    return MATCHERS[settings.name].load(ontology, settings, examples)


def check_threshold(settings: MatcherSettings) -> None:
    threshold = settings.threshold or 0
    if MATCHERS[settings.name].calibrated and not 0 <= threshold <= 1:
        raise UsageError(f"The threshold {threshold} is no score. Give one from 0 to 1.")
    if not math.isfinite(threshold):
        raise UsageError(f"The threshold {threshold} is no score. Give a number.")


def type_of(matcher: Matcher) -> MatcherType:
    """Return a loaded matcher's capabilities. An unregistered matcher has none."""
    return MATCHERS[matcher.name] if matcher.name in MATCHERS else MatcherType(lambda *_: matcher)


def with_options(settings: MatcherSettings, assignments: Sequence[str] = ()) -> MatcherSettings:
    """Return the settings with all of the matcher's options, changed by texts like "seed=1"."""
    options: Mapping[str, Any] = {"train": settings.train} if settings.train else {}
    if read := MATCHERS[settings.name].options:
        options = {**options, **read(settings.published, assignments)}
    elif assignments:
        takers = ", ".join(name for name, each in MATCHERS.items() if each.options)
        raise UsageError(
            "%s and %s do not apply to %s. Choose a %s from: %s.",
            *(Setting("set"), Setting("topic_concept"), settings.name, Setting("matcher"), takers),
        )
    return replace(settings, published=options)
