"""Parsing the names and settings of the matchers to compare."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from whodoes.classify import Classification, Example, Matcher, MatcherSettings, load_matcher
from whodoes.classify.registry import MATCHERS
from whodoes.errors import Setting, UsageError, unknown_name
from whodoes.model import Record
from whodoes.research.evaluation.dataset import Dataset
from whodoes.research.matchers.settings import PublishedSettings, with_assignments
from whodoes.research.matchers.types import NAMES


@dataclass(frozen=True, slots=True)
class MatcherSpec:
    """A matcher to evaluate, which is built anew for each run."""

    label: str
    load: Callable[[float | None], Matcher]
    """Builds a fresh matcher, at the given threshold or else at its own."""
    settings: MatcherSettings | None = None
    """The settings that it was built from, shown in the results."""


class _StoredMatches:
    """Answers with the matches that the catalog holds. A sweep can only remove some."""

    name = "stored"

    def __init__(self, dataset: Dataset) -> None:
        if not dataset.has_stored:
            raise UsageError(
                "Stored matches are judged only in a catalog, by a %s file.", Setting("truth")
            )
        # By identity, since two records of a catalog may be equal.
        self._matches = {id(item.record): item.stored for item in dataset.items}

    def classify(self, records: Sequence[Record], top: int = 5) -> list[Classification]:
        found = [self._matches[id(record)] for record in records]
        return [Classification(matches[:top], matches) for matches in found]


def parse_matchers(
    names: Iterable[str],
    dataset: Dataset,
    settings: MatcherSettings,
    training: Sequence[Example] = (),
) -> list[MatcherSpec]:
    """Read names such as "ecbr,sasf", "sasf:learn=off:threshold=0.7", "all" and "stored"."""
    labels = [label.strip() for name in names for label in name.split(",") if label.strip()]
    usable = [name for name, each in MATCHERS.items() if training or not each.needs_training]
    everything = sorted(usable, key=lambda name: NAMES.index(name) if name in NAMES else -1)
    everything.insert(everything.index("sasf") + 1, "sasf:learn=off")
    labels = [one for label in labels for one in (everything if label == "all" else [label])]

    def spec(label: str) -> MatcherSpec:
        if label == _StoredMatches.name:
            return MatcherSpec(label, lambda _: _StoredMatches(dataset))
        own = _settings(label, settings)

        def load(threshold: float | None) -> Matcher:
            chosen = own if threshold is None else replace(own, threshold=threshold)
            return load_matcher(dataset.ontology, chosen, training)

        return MatcherSpec(label, load, own)

    return [spec(label) for label in dict.fromkeys(labels or [settings.name])]


def _settings(label: str, shared: MatcherSettings) -> MatcherSettings:
    name, *assignments = re.split(r":(?![\\/])", label)  # not at the colon of C:\stop.txt
    if name not in MATCHERS:
        raise unknown_name("matcher", name, (*MATCHERS.names(), "all", _StoredMatches.name))
    settings = replace(shared, name=name)
    for assignment in assignments:
        key, _, value = assignment.partition("=")
        if key == "threshold":
            settings = replace(settings, threshold=_threshold(value, label))
        elif key == "train":
            raise UsageError(
                "All matchers are trained on the same data. Give it with %s.", Setting("train")
            )
        else:
            options = with_assignments(PublishedSettings(**settings.published), [assignment])
            settings = replace(settings, published=options)
    return settings


def _threshold(text: str, label: str) -> float:
    try:
        threshold = float(text)
    except ValueError:
        threshold = math.nan
    if not 0 <= threshold < math.inf:
        raise UsageError(f"The threshold in {label!r} must be a number, 0 or more.")
    return threshold
