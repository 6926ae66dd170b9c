"""Parsing JSON and YAML, with limits on nesting and on the expansion of aliases."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from whodoes.errors import FileError
from whodoes.ontology.rdf_syntax import MAX_NESTING, json_depth

MAX_ALIASED = 10_000_000
"""The characters that a YAML file's aliases may stand for."""
_NULL = "tag:yaml.org,2002:null"


class _Loader(yaml.CSafeLoader):
    """Leaves scalars but null as strings, so that a parameter called "no" keeps its name."""

    yaml_implicit_resolvers: Any = {  # noqa: RUF012
        "<": [("tag:yaml.org,2002:merge", re.compile("<<$"))],
        **{start: [(_NULL, re.compile("(?:~|null|Null|NULL)$"))] for start in "~nN"},
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        for key, _ in node.value:
            if key.tag == _NULL:  # a property may be called null
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


def load_json(text: str, path: Path) -> Any:
    if json_depth(text) > MAX_NESTING:
        raise _too_deep(path)
    try:
        return json.loads(text, strict=False, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise FileError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}.") from error


def load_yaml(text: str, path: Path) -> Any:
    try:
        _check_size(text, path)
        return next(yaml.load_all(text, _Loader), None)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise FileError(f"{path}{line}: not valid YAML: {error.problem}.") from error
    except (yaml.YAMLError, ValueError, KeyError, RecursionError) as error:  # as for `!!int x`
        raise FileError(f"{path}: not valid YAML: {' '.join(str(error).split())}.") from error


def _check_size(text: str, path: Path) -> None:
    """Go by the parser's events, because building a deep tree would overflow the C stack."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    size = aliased = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = size - start
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 1
            size += sizes[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            size += sizes.get(event.anchor, 1)
            aliased += sizes.get(event.anchor, 1)
        if len(opened) > MAX_NESTING:
            raise _too_deep(path)
        if aliased > MAX_ALIASED:
            raise FileError(
                f"{path} has aliases that stand for over {MAX_ALIASED:,} characters. Use $ref."
            )


def _too_deep(path: Path) -> FileError:
    return FileError(f"{path} is nested over {MAX_NESTING} deep. Flatten it.")
