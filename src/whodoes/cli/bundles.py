"""Groups of options: declared once as a dataclass, and taken by a command as one parameter."""

from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any


def bundled(command: Callable[..., None]) -> Callable[..., None]:
    """Expose a command's dataclass parameters as options, and rebuild them for the call."""

    @wraps(command)
    def run(**values: Any) -> None:
        _call(command, values)

    run.__signature__ = Signature(list(_flattened(command)))  # type: ignore[attr-defined]
    run.__annotations__ = {}
    return run


def _flattened(function: Any) -> Iterator[Parameter]:
    for parameter in signature(function).parameters.values():
        if is_dataclass(parameter.annotation):
            yield from _flattened(parameter.annotation)
        else:
            yield parameter.replace(kind=Parameter.KEYWORD_ONLY)


def _call(function: Any, values: dict[str, Any]) -> Any:
    kinds = {
        name: parameter.annotation for name, parameter in signature(function).parameters.items()
    }
    return function(
        **{
            name: _call(kind, values) if is_dataclass(kind) else values[name]
            for name, kind in kinds.items()
        }
    )
