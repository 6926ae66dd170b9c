"""The API's operations as a page, read from the OpenAPI document."""

from collections import defaultdict
from typing import Any

from fastapi import Request, Response

from whodoes.web.access.guard import needs, page_router
from whodoes.web.rendering import render

router = page_router()


@router.get("/reference")
@needs("viewer")
def reference_page(request: Request) -> Response:
    document = request.app.openapi()
    groups = defaultdict(list)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            inputs = _inputs(operation, document["components"]["schemas"])
            groups[operation["tags"][0]].append((method.upper(), path, operation, inputs))
    return render(request, "reference.html", groups=groups)


def _inputs(operation: dict[str, Any], schemas: dict[str, Any]) -> list[tuple[str, str, str]]:
    """Return the name, place and description of each."""
    inputs = [(p["name"], p["in"], _about(p["schema"])) for p in operation.get("parameters", ())]
    for body in list(operation.get("requestBody", {}).get("content", {}).values())[:1]:
        schema = schemas.get(body["schema"].get("$ref", "").rpartition("/")[2], body["schema"])
        members = schema.get("properties", {})
        inputs += [(name, "body", _about(member)) for name, member in members.items()]
    return inputs


def _about(schema: dict[str, Any]) -> str:
    choices = ", ".join(map(str, schema.get("enum", ())))
    return f"{schema.get('description', '')} {choices and f'One of: {choices}.'}".strip()
