"""The inputs of routes: their types and limits, and their list in the OpenAPI document."""

from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field

MAX_TEXT, MAX_ITEMS = 10_000, 100

Id = Annotated[int, Field(ge=1, lt=2**53)]
Ids = Annotated[list[Id], Field(max_length=MAX_ITEMS)]
Text = Annotated[str, Field(max_length=MAX_TEXT)]
Texts = Annotated[list[Text], Field(max_length=MAX_ITEMS)]
Name = Annotated[str, Field(max_length=500)]
"""Of a concept, a field or a site."""


class Strict(BaseModel, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True):
    """A JSON body. A mistyped member is refused, where ignoring it could do harm."""


class OperationInput(NamedTuple):
    name: str
    place: str
    """One of "path", "query" and "body"."""
    schema: dict[str, Any]


def operation_inputs(document: dict[str, Any], operation: dict[str, Any]) -> list[OperationInput]:
    """Return the parameters of an OpenAPI operation, then the members of its body."""
    parameters, schemas = operation.get("parameters", ()), document["components"]["schemas"]
    inputs = [OperationInput(each["name"], each["in"], each["schema"]) for each in parameters]
    for body in list(operation.get("requestBody", {}).get("content", {}).values())[:1]:
        schema = schemas.get(body["schema"].get("$ref", "").rpartition("/")[2], body["schema"])
        members = schema.get("properties", {})
        inputs += [OperationInput(name, "body", member) for name, member in members.items()]
    return inputs
