"""The settings of the published methods."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from whodoes.errors import UsageError, unknown_name

MAX_BATCH = 10_000

_STEMMERS = ("none", "snowball", "lovins")
_DIVISORS = ("service", "longer")
_SWITCH = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}
_LEAST = {"min_count": 1, "batch": 1, "radius": 0, "seed": 0}


@dataclass(frozen=True, slots=True, kw_only=True)
class PublishedSettings(Mapping[str, Any]):
    """Each method reads the settings that concern it. The values are JSON-ready."""

    stemmer: str | None = None
    """`none`, `snowball` or `lovins`. Each method has its own default."""
    stop_words: str | None = None
    """`none`, `english` or a file of words. Each method has its own default."""
    train: str | None = None
    """The catalog or file of labelled texts that a crawl or a command trains the method on."""
    topic_concept: str | None = None
    """The topic of the two baselines. The default is the whole ontology."""
    split: bool = False
    """Whether each sentence or listed item of a description is a service description."""
    divisor: str = "service"
    """SeSM divides by the length of the `service` description, or of the `longer` one."""
    min_count: int = 1
    """StSM gives 0 to a service description that fewer pages contain."""
    learn: bool = True
    """Whether SASF learns descriptions, and the probabilistic baseline its weights."""
    batch: int = 100
    """How many pages are counted at a time."""
    radius: int = 2
    """The neural baseline reads the concepts within this many edges of its topic."""
    gamma: float = 0.5
    """The probabilistic baseline's first weights fall by this factor with each edge."""
    seed: int = 0
    """Fixes the neural baseline's first weights."""

    def __post_init__(self) -> None:
        if self.stemmer is not None and self.stemmer not in _STEMMERS:
            raise unknown_name("stemmer", self.stemmer, _STEMMERS)
        if self.divisor not in _DIVISORS:
            raise unknown_name("divisor", self.divisor, _DIVISORS)
        for name, least in _LEAST.items():
            if getattr(self, name) < least:
                raise UsageError(f"The setting {name} must be {least} or more.")
        if self.batch > MAX_BATCH:
            raise UsageError(f"The setting batch must be at most {MAX_BATCH:,}.")
        if not 0 < self.gamma <= 1:
            raise UsageError("The setting gamma must be above 0 and at most 1.")

    def __getitem__(self, name: str) -> Any:
        if name not in self.__dataclass_fields__:
            raise KeyError(name)
        return getattr(self, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.__dataclass_fields__)

    def __len__(self) -> int:
        return len(self.__dataclass_fields__)


def with_assignments(settings: PublishedSettings, assignments: Iterable[str]) -> PublishedSettings:
    """Return the settings changed by texts such as "stemmer=lovins"."""
    defaults = {field.name: field.default for field in fields(settings)}
    changes = {}
    for assignment in assignments:
        key, _, value = map(str.strip, assignment.partition("="))
        key = key.casefold().replace("-", "_")
        if key not in defaults:
            raise unknown_name("setting", key, defaults)
        if not value:
            raise UsageError(f"The setting {key} has no value. Write {key}=VALUE.")
        changes[key] = _parse(key, value, defaults[key])
    return replace(settings, **changes)


def _parse(key: str, value: str, default: object) -> Any:
    """Read a value as the type of its setting's default."""
    if isinstance(default, bool):
        if value.casefold() not in _SWITCH:
            raise UsageError(f"The setting {key} takes on or off, not {value!r}.")
        return _SWITCH[value.casefold()]
    if isinstance(default, int | float):
        try:
            return type(default)(value)
        except ValueError:
            kind = "a whole number" if isinstance(default, int) else "a number"
            raise UsageError(f"The setting {key} takes {kind}, not {value!r}.") from None
    if key == "train" or (key == "stop_words" and value not in ("none", "english")):
        return str(Path(value).expanduser().absolute())  # a crawl may resume in another folder
    return value
