"""Parts that are chosen by name: the built-in ones, and those that packages offer as entry points.

Each is imported only when it is asked for.
"""

import logging
from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import Generic, TypeVar

from whodoes.errors import NOT_BAD_INPUT, UnavailableError, unknown_name

log = logging.getLogger(__name__)

T = TypeVar("T")


class Registry(Generic[T]):
    """`built_in` gives each name as "module:attribute". A plugin cannot take one of those names."""

    def __init__(self, kind: str, group: str, cls: type[T], built_in: Mapping[str, str]) -> None:
        self._kind = kind
        self._group = group
        self._cls = cls
        self._built_in = {name: EntryPoint(name, at, group) for name, at in built_in.items()}
        self._broken: set[str] = set()

    @cached_property
    def _points(self) -> dict[str, EntryPoint]:
        offered = sorted(entry_points(group=self._group), key=lambda point: point.name)
        return self._built_in | {p.name: p for p in offered if p.name not in self._built_in}

    def names(self) -> list[str]:
        """Return the built-in names in their order, then the others alphabetically."""
        return list(self._points)

    def __contains__(self, name: object) -> bool:
        return name in self._built_in or name in self._points

    def __getitem__(self, name: str) -> T:
        """Raise `UsageError` for an unknown name, and `UnavailableError` for a broken plugin."""
        if name not in self:
            raise unknown_name(self._kind, name, self.names())
        point = self._built_in.get(name) or self._points[name]
        try:
            part = point.load()
            if not isinstance(part, self._cls):
                raise TypeError(f"{point.value} is not a {self._cls.__name__}")
        except NOT_BAD_INPUT:
            raise
        except Exception as error:
            if not point.dist:
                raise
            raise UnavailableError(
                f"Cannot load the {self._kind} {name!r} of the package {point.dist.name} "
                f"({type(error).__name__}: {error}). Upgrade that package, or uninstall it."
            ) from error
        return part

    def items(self) -> Iterator[tuple[str, T]]:
        """Yield every part that loads. A broken plugin is reported once, and stops nothing."""
        for name in self._points:
            if name not in self._broken:
                try:
                    yield name, self[name]
                except UnavailableError as error:
                    self._broken.add(name)
                    log.warning("%s", error)
