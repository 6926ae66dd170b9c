"""Looking up what commands declare, for the help and the settings file."""

from collections.abc import Mapping
from inspect import Parameter, signature
from typing import Any


def subcommands(command: Any) -> Mapping[str, Any]:
    return getattr(command, "commands", {})


def is_option(parameter: Any) -> bool:
    return bool(parameter.opts[0].startswith("-"))


def declared(command: Any, parameter: Any) -> Parameter:
    """Return a parameter as the command's function declares it, with its annotation."""
    return signature(command.callback).parameters[parameter.name]
