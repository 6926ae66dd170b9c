"""Bundles of options: declared once as a dataclass, and taken by a command as one parameter."""

from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any


def bundled(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of each bundle in its place, and put them together for the call."""

    @wraps(command)
    def run(**values: Any) -> None:
        _call(command, values)

    run.__signature__ = Signature(list(_flattened(command)))  # type: ignore[attr-defined]
    run.__annotations__ = {}
    return run


def _flattened(taker: Any) -> Iterator[Parameter]:
    for parameter in signature(taker).parameters.values():
        if is_dataclass(parameter.annotation):
            yield from _flattened(parameter.annotation)
        else:
            yield parameter.replace(kind=Parameter.KEYWORD_ONLY)


def _call(taker: Any, values: dict[str, Any]) -> Any:
    kinds = {name: parameter.annotation for name, parameter in signature(taker).parameters.items()}
    return taker(
        **{
            name: _call(kind, values) if is_dataclass(kind) else values[name]
            for name, kind in kinds.items()
        }
    )
