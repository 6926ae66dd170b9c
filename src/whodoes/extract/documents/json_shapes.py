"""The ways in which JSON holds a list: in an array, filed by key, in a string, or by columns."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from whodoes.extract.documents.flat_rows import WRAPPERS
from whodoes.extract.documents.json_stream import DECODER, EACH, JsonPath

MAX_DEPTH = 16
"""How deep a list is looked for."""
ANY = "*"
"""Stands in a path for any of an object's keys."""
_KEY_COLUMN = "(label)"
"""Holds the key under which an item is filed, if the keys are words and not ids."""
_WRAPPED = re.compile(r'\[\s*[\[{]|\{\s*"')


def piece_path(path: JsonPath, value: Any) -> JsonPath:
    """The objects in a very large object are filed under their ids."""
    return (*path[:-1], ANY) if path and path[-1] != EACH and isinstance(value, dict) else path


def children(path: JsonPath, value: Any) -> Iterator[tuple[JsonPath, Any]]:
    if len(path) >= MAX_DEPTH:
        return
    if isinstance(value, str) and _WRAPPED.match(value):  # as ASP.NET wraps it
        with suppress(ValueError, RecursionError):
            yield (*path, ""), DECODER.decode(value)
    elif isinstance(value, list):
        inner_path = (*path, EACH)
        yield from ((inner_path, each) for each in value if isinstance(each, dict | list))
    elif isinstance(value, dict):
        if rows := transposed(value):
            yield (*path, ""), rows
            return
        is_index = _is_index(value)
        are_names = is_index and any(" " in key for key in islice(value, 10))
        for key, inner in value.items():
            if are_names and isinstance(inner, dict):
                yield (*path, ANY), {**inner, _KEY_COLUMN: key}
            elif key != "geometry":
                yield (*path, ANY if is_index else key), inner


def _is_index(value: Mapping[str, Any]) -> bool:
    """Whether an object's keys are ids or groups, so that its values are all alike."""
    items = list(islice(value.items(), 10))
    numbered = [x for key, x in items if key.isdigit() and x]  # PHP may put a status beside them
    values = numbered if numbered[1:] else [x for _, x in items]
    firsts: list[Any] = [next(iter(x), {}) if isinstance(x, list) else x for x in values]
    if not all(isinstance(each, dict) for each in firsts):
        return False
    shapes = [each.keys() for each in firsts if each]
    return len(shapes) > 1 and all(2 * len(x & shapes[0]) > len(x | shapes[0]) for x in shapes)


def transposed(value: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return the rows of a table that is stored by columns, as pandas does by default."""
    if len(value) > 1 and all(map(_is_column, value.values())):
        is_even = len({len(column) for column in value.values()}) == 1
        rows = zip(*value.values(), strict=True) if is_even else ()
        return [dict(zip(value, row, strict=True)) for row in rows]
    if len(value) < 2 or not all(x and isinstance(x, dict) for x in value.values()):
        return []
    first = next(iter(value.values()))
    top = next(iter(first))  # not "0" once the rows have been filtered
    if not top.isdigit() or isinstance(first[top], dict) or all(map(str.isdigit, value)):
        return []
    if any(top not in x or len(x) != len(first) for x in value.values()):
        return []
    return [{key: column.get(row) for key, column in value.items()} for row in first]


def _is_column(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 1 and not isinstance(value[0], dict | list)


def keys_of(item: Mapping[str, Any]) -> set[str]:
    wrapped = (item[key] for key in WRAPPERS.intersection(item) if isinstance(item[key], dict))
    return set(item).union(*wrapped)
