"""What the pages of a site have taught so far."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

Template = Mapping[str, Any]
"""What has been learned of a site's layout, as JSON-ready values."""

MAX_LAYOUTS = 8
_VERSION = 3


@dataclass(frozen=True, slots=True)
class Knowledge:
    """A template, read. It only grows and it is bounded, so it settles."""

    layouts: tuple[str, ...] = ()
    """The places of the columns that held the names of listings."""
    is_directory: bool = False
    company: str | None = None
    """The business whose own site this is."""

    @classmethod
    def of(cls, template: Template | None) -> "Knowledge":
        """Read a template. Unknown keys are ignored, and so is one of another version."""
        match template:
            case {
                "version": version,
                "layouts": [*layouts],
                "is_directory": bool(is_directory),
                "company": str() | None as company,
            } if version == _VERSION and all(isinstance(x, str) and "|" in x for x in layouts):
                return cls(tuple(layouts), is_directory, company)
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
        }
