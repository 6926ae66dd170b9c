"""Lists and objects that stand in one cell: as JSON, or as pandas or DuckDB write them."""

import json
import re
from contextlib import suppress
from typing import Any

MAX_LENGTH = 50_000
_MAX_DEPTH = 8

_QUOTED = r"""'(?:[^'\\]|\\.|'')*+'|"(?:[^"\\]|\\.)*+\""""
_KEY = re.compile(r"""\s*['"]?(\w+)['"]?[:=] ?""")
_TEXT = re.compile(rf"({_QUOTED})(?=\s*[]}},]|\s+['\"])", re.DOTALL)
# DuckDB quotes no text, so a comma ends one in an object only if a key follows.
_BARE = {"}": re.compile(r"(?s).*?(?=, '\w+': |\})"), "]": re.compile(r"[^],]*")}
_BETWEEN = re.compile(r"[\s,]*")
_NUMPY = re.compile(r"array\((?=\[)|(?<=\]),\s+dtype=\w+\)")
_ESCAPE = re.compile(r"\\(.)|'(')", re.DOTALL)


def parsed(value: Any) -> Any:
    """Return the list or the object that a text spells, or else the value as it is."""
    if isinstance(value, str) and value.startswith(("{", "[")) and len(value) < MAX_LENGTH:
        with suppress(ValueError, RecursionError):
            return json.loads(value)
        with suppress(ValueError, IndexError):
            found, end = _container(text := _NUMPY.sub("", value), 0, 0)
            return found if end == len(text) else value
    return value


def _container(text: str, at: int, depth: int) -> tuple[Any, int]:
    """Return what opens at `at`, and where it ends."""
    closing, members, at = "}" if text[at] == "{" else "]", list[tuple[str, Any]](), at + 1
    while text[at := _matched(_BETWEEN, text, at).end()] != closing:
        key = ""
        if closing == "}":
            found = _matched(_KEY, text, at)
            key, at = found[1], found.end()
        if text[at] in "[{" and depth < _MAX_DEPTH:
            value, at = _container(text, at, depth + 1)
        elif quoted := _TEXT.match(text, at):
            value, at = _ESCAPE.sub(r"\1\2", quoted[1][1:-1]), quoted.end()
        else:
            bare = _matched(_BARE[closing], text, at)
            value, at = None if bare[0] in ("None", "NULL", "nan") else bare[0], bare.end()
        members.append((key, value))
    return dict(members) if closing == "}" else [value for _, value in members], at + 1


def _matched(pattern: re.Pattern[str], text: str, at: int) -> re.Match[str]:
    if not (found := pattern.match(text, at)):
        raise ValueError(text)
    return found
