"""Records and concepts as the JSON that the catalog stores. Empty fields are left out."""

import json
from collections.abc import Mapping
from typing import Any

from whodoes.model import FIELDS, Address, Concept, Office, Operation, Record, is_empty

_ADDRESSES = [name for name, spec in FIELDS.items() if spec.kind == "address"]
_OFFICES = [name for name, spec in FIELDS.items() if spec.kind == "office"]
_OPERATIONS = [name for name, spec in FIELDS.items() if spec.kind == "operation"]

# Not a faster library: those refuse lone surrogates, which format 1 catalogs may hold.
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def to_json(value: object) -> str:
    """No database takes a lone surrogate as text, so that alone is written as a JSON escape."""
    return _ENCODER.encode(value).encode(errors="backslashreplace").decode()


def from_json(text: str | bytes) -> Any:
    return json.loads(text)


def dump(value: Record | Address | Office | Operation | Concept) -> dict[str, Any]:
    fields = {
        name: field for name in value.__slots__ if not is_empty(field := getattr(value, name))
    }
    for name in fields.keys() & _ADDRESSES:
        fields[name] = dump(fields[name])
    for name in fields.keys() & [*_OFFICES, *_OPERATIONS]:
        fields[name] = list(map(dump, fields[name]))
    return fields


def load_record(fields: Mapping[str, Any]) -> Record:
    values = _with_tuples(fields)
    for name in values.keys() & _ADDRESSES:
        values[name] = Address(**values[name])
    for name in values.keys() & _OPERATIONS:
        values[name] = tuple(Operation(**_with_tuples(each)) for each in values[name])
    for name in values.keys() & _OFFICES:
        offices = values[name]
        values[name] = tuple(
            Office(Address(**x["address"]), tuple(x.get("phones", ()))) for x in offices
        )
    return Record(values.pop("name", ""), **values)


def load_concept(fields: Mapping[str, Any]) -> Concept:
    return Concept(**_with_tuples(fields))


def _with_tuples(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()
    }
