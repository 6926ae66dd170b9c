"""Records and concepts as the JSON that the catalog stores. Empty fields are left out."""

import json
from collections.abc import Mapping
from typing import Any

import orjson

from whodoes.model import Address, Concept, Operation, Record


def to_json(value: object) -> str:
    try:
        return orjson.dumps(value).decode()
    except TypeError:  # it is ten times as quick, but takes no half of a surrogate pair
        return json.dumps(value)


def from_json(text: str | bytes) -> Any:
    try:
        return orjson.loads(text)
    except ValueError:
        return json.loads(text)


def dump(value: Record | Address | Operation | Concept) -> dict[str, Any]:
    fields = {name: field for name in value.__slots__ if (field := getattr(value, name))}
    if "address" in fields:
        fields["address"] = dump(fields["address"])
    if "operations" in fields:
        fields["operations"] = list(map(dump, fields["operations"]))
    return fields


def load_record(fields: Mapping[str, Any]) -> Record:
    values = _with_tuples(fields)
    if "address" in values:
        values["address"] = Address(**values["address"])
    if "operations" in values:
        values["operations"] = tuple(Operation(**_with_tuples(o)) for o in values["operations"])
    return Record(values.pop("name", ""), **values)


def load_concept(fields: Mapping[str, Any]) -> Concept:
    return Concept(**_with_tuples(fields))


def _with_tuples(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()
    }
