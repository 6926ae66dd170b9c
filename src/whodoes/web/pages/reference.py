"""The API's reference as a page, read from the OpenAPI document."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fastapi import Request, Response

from whodoes.web.access.guard import needs, page_router
from whodoes.web.rendering import render

router = page_router()

Schema = dict[str, Any]
TypeName = list[tuple[str, bool]]
"""The pieces of a type's name, and whether each is a schema that has a part of the page."""

_LIMITS = {
    "minimum": "At least {}.",
    "exclusiveMinimum": "More than {}.",
    "maximum": "At most {}.",
    "exclusiveMaximum": "Less than {}.",
    "maxLength": "Up to {} characters.",
    "minItems": "{} or more items.",
    "maxItems": "Up to {} items.",
}
_ID_BOUND = 2**53


@dataclass(frozen=True, slots=True)
class Member:
    """A parameter, or a key of a body or of an answer."""

    name: str
    type: TypeName
    about: str
    place: str = ""
    is_required: bool = False


@dataclass(frozen=True, slots=True)
class Answer:
    status: str
    media_types: list[str]
    type: TypeName
    members: list[Member]


@dataclass(frozen=True, slots=True)
class Operation:
    method: str
    path: str
    description: str
    role: str
    inputs: list[Member]
    answers: list[Answer]


@router.get("/reference")
@needs("viewer")
def reference_page(request: Request) -> Response:
    document = request.app.openapi()
    reader, groups = _Reader(document["components"]["schemas"]), defaultdict(list)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            groups[operation["tags"][0]].append(reader.operation(method, path, operation))
    return render(request, "reference.html", groups=groups, types=sorted(reader.linked_types()))


class _Reader:
    def __init__(self, schemas: dict[str, Schema]) -> None:
        self._schemas = schemas
        self._linked: list[str] = []

    def operation(self, method: str, path: str, operation: Schema) -> Operation:
        inputs = [
            self._member(each["name"], each["schema"], each["in"], each["required"])
            for each in operation.get("parameters", ())
        ]
        for media_type, body in operation.get("requestBody", {}).get("content", {}).items():
            inputs += self._members(body["schema"], "JSON" if "json" in media_type else "form")
        answers = []
        for status, answer in operation["responses"].items():
            if status.startswith("2"):  # the page's introduction describes refusals
                content = answer.get("content", {})
                schema = content.get("application/json", {}).get("schema", {})
                members = self._members(schema)
                name = self._type(schema) if schema and not members else []
                answers.append(Answer(status, list(content), name, members))
        about = operation.get("description", "")
        return Operation(method.upper(), path, about, operation["x-role"], inputs, answers)

    def linked_types(self) -> Iterator[tuple[str, str, list[Member]]]:
        """Yield each schema that has been named, with its description and its keys."""
        for name in self._linked:  # which grows as they name others
            schema = self._schemas[name]
            yield name, schema.get("description", ""), self._members(schema)

    def _members(self, schema: Schema, place: str = "") -> list[Member]:
        schema = self._resolved(schema)
        required = schema.get("required", ()) if place else ()
        members = schema.get("properties", {}).items()
        return [self._member(name, each, place, name in required) for name, each in members]

    def _member(self, name: str, schema: Schema, place: str, is_required: bool) -> Member:
        label = "" if place == "path" else schema.get("title", "")
        is_telling = label.casefold() != name.replace("_", " ")
        about = [schema.get("description") or f"{label}." * bool(label and is_telling)]
        about += dict.fromkeys(self._rules(schema))
        if schema.get("default", "") not in ("", []):
            about.append(f"Default: {json.dumps(schema['default'])}.")
        text = " ".join(filter(None, about)).replace("`", "")
        return Member(name, self._type(schema), text, place, is_required)

    def _rules(self, schema: Schema) -> Iterator[str]:
        """Yield the allowed values and the limits."""
        schema = self._resolved(schema)
        if choices := schema.get("enum", [schema["const"]] if "const" in schema else ()):
            yield f"One of: {', '.join(map(str, choices))}."
        for key, wording in _LIMITS.items():
            if schema.get(key, _ID_BOUND) < _ID_BOUND:
                yield wording.format(f"{schema[key]:,}".removesuffix(".0"))
        for part in (*schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
            yield from self._rules(part)

    def _type(self, schema: Schema) -> TypeName:
        resolved = self._resolved(schema)
        if "$ref" in schema and "properties" in resolved:
            if (name := _name_of(schema)) not in self._linked:
                self._linked.append(name)
            return [(name, True)]
        for key, joint in (("anyOf", " or "), ("prefixItems", ", ")):
            if key in resolved:
                parts = (((joint, False), *self._type(each)) for each in resolved[key])
                return [piece for part in parts for piece in part][1:]
        if resolved.get("items"):
            return [("list of ", False), *self._type(resolved["items"])]
        if isinstance(values := resolved.get("additionalProperties"), dict) and values:
            return [("object of ", False), *self._type(values)]
        is_file = "contentMediaType" in resolved or resolved.get("format") == "binary"
        return [("file" if is_file else resolved.get("type", "any"), False)]

    def _resolved(self, schema: Schema) -> Schema:
        return self._schemas[_name_of(schema)] if "$ref" in schema else schema


def _name_of(reference: Schema) -> str:
    return str(reference["$ref"]).rpartition("/")[2]
