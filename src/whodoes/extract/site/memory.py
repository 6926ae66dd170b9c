"""What a site's pages have shown so far. It helps to read the next before the site is judged."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

Template = Mapping[str, Any]
"""What has been learned of a site, as JSON-ready values."""

MAX_LAYOUTS = 8
_VERSION = 3


@dataclass(frozen=True, slots=True)
class SiteMemory:
    """The content of a template. It is bounded and only grows, so it soon stops changing."""

    layouts: tuple[str, ...] = ()
    """The places of the columns that held the names of sure listings."""
    is_directory: bool = False
    company: str | None = None
    """The business that has surely spoken for itself on the site."""
    shared: tuple[str, ...] = ()
    """The numbers and social profiles that it shows for unrelated businesses, as its own are."""

    @classmethod
    def of(cls, template: Template | None) -> "SiteMemory":
        """Read a template. Unknown keys are ignored, and so is one of another version."""
        match template:
            case {
                "version": version,
                "layouts": [*layouts],
                "is_directory": bool(is_directory),
                "company": str() | None as company,
                **others,
            } if version == _VERSION and all(isinstance(x, str) and "|" in x for x in layouts):
                shared = others.get("shared")
                own = tuple(map(str, shared)) if isinstance(shared, list) else ()
                return cls(tuple(layouts), is_directory, company, own)
        return cls()

    def with_layouts(self, places: Iterable[str]) -> "SiteMemory":
        layouts = tuple(dict.fromkeys([*self.layouts, *places]))
        return replace(self, layouts=layouts[-MAX_LAYOUTS:])

    def template(self) -> Template | None:
        if self == SiteMemory():
            return None
        lists = {"layouts": list(self.layouts), "shared": list(self.shared)}
        return {"version": _VERSION, **asdict(self), **lists}
