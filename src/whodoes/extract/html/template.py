"""What the pages of a site have taught so far."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

Template = Mapping[str, Any]
"""What has been learned of a site's layout, as JSON-ready values."""

MAX_LAYOUTS = 8
MAX_SELECTORS = 12
MAX_STEPS = 300
MAX_FAILURES = 10
AMBIGUOUS = "?"
"""The outcome of a situation that has had two."""
_VERSION = 3


@dataclass(frozen=True, slots=True)
class Wrapper:
    """How to read a site's listings without detection."""

    cards: tuple[str, ...] = ()
    """Selectors for the cards."""
    frame: tuple[str, ...] = ()
    """Selectors for the menus, headers and footers."""
    steps: Mapping[str, str] = field(default_factory=dict)
    """What came of each situation that has been met in a card."""
    failures: int = 0
    """How often in a row widening it gave other results than detection."""

    @classmethod
    def of(cls, stored: object) -> "Wrapper":
        match stored:
            case {
                "cards": [*cards],
                "frame": [*frame],
                "steps": dict(steps),
                "failures": int(failures),
            } if {*map(type, (*cards, *frame, *steps.values()))} <= {str}:
                return cls(tuple(cards), tuple(frame), steps, failures)
        return cls()

    @property
    def may_learn(self) -> bool:
        return self.failures < MAX_FAILURES and len(self.steps) < MAX_STEPS

    def widened(
        self, cards: Iterable[str], frame: Iterable[str], lessons: Iterable[tuple[str, str]]
    ) -> "Wrapper":
        steps = dict(self.steps)
        for situation, outcome in lessons:
            if steps.get(situation, outcome) != outcome:
                steps[situation] = AMBIGUOUS
            elif len(steps) < MAX_STEPS:
                steps[situation] = outcome
        return replace(
            self,
            cards=tuple(dict.fromkeys([*self.cards, *cards]))[:MAX_SELECTORS],
            frame=tuple(dict.fromkeys([*self.frame, *frame]))[:MAX_SELECTORS],
            steps=steps,
        )

    def after_failure(self, tried: Mapping[str, str] | None = None) -> "Wrapper":
        """Count a failure, and stop trusting the steps that the `tried` ones contradict."""
        steps = {situation: (tried or self.steps)[situation] for situation in self.steps}
        return replace(self, steps=steps, failures=self.failures + 1)

    def to_json(self) -> dict[str, Any]:
        return {
            "cards": list(self.cards),
            "frame": list(self.frame),
            "steps": self.steps,
            "failures": self.failures,
        }


@dataclass(frozen=True, slots=True)
class Knowledge:
    """A template, read. It only grows and it is bounded, so it settles."""

    layouts: tuple[str, ...] = ()
    """The places of the columns that held the names of listings."""
    is_directory: bool = False
    company: str | None = None
    """The business whose own site this is."""
    wrapper: Wrapper = field(default_factory=Wrapper)

    @classmethod
    def of(cls, template: Template | None) -> "Knowledge":
        """Read a template. One from another version is as good as none."""
        match template:
            case {
                "version": version,
                "layouts": [*layouts],
                "is_directory": bool(is_directory),
                "company": str() | None as company,
                "wrapper": wrapper,
            } if version == _VERSION and all(isinstance(x, str) and "|" in x for x in layouts):
                return cls(tuple(layouts), is_directory, company, Wrapper.of(wrapper))
        return cls()

    def with_layouts(self, places: Iterable[str]) -> "Knowledge":
        layouts = tuple(dict.fromkeys([*self.layouts, *places]))
        return replace(self, layouts=layouts[-MAX_LAYOUTS:])

    def template(self) -> Template | None:
        if self == Knowledge():
            return None
        return {
            "version": _VERSION,
            "layouts": list(self.layouts),
            "is_directory": self.is_directory,
            "company": self.company,
            "wrapper": self.wrapper.to_json(),
        }
