"""Records and concepts as the JSON that the catalog stores. Empty fields are left out."""

from collections.abc import Mapping
from typing import Any

from whodoes.model import Address, Concept, Operation, Record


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
