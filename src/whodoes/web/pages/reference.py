"""The API's operations as a page, read from the OpenAPI document."""

from collections import defaultdict
from typing import Any

from fastapi import Request, Response

from whodoes.web.access.guard import needs, page_router
from whodoes.web.inputs import operation_inputs
from whodoes.web.rendering import render

router = page_router()


@router.get("/reference")
@needs("viewer")
def reference_page(request: Request) -> Response:
    document = request.app.openapi()
    groups = defaultdict(list)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            inputs = [
                (name, place, _about(schema))
                for name, place, schema in operation_inputs(document, operation)
            ]
            groups[operation["tags"][0]].append((method.upper(), path, operation, inputs))
    return render(request, "reference.html", groups=groups)


def _about(schema: dict[str, Any]) -> str:
    choices = ", ".join(map(str, schema.get("enum", ())))
    return f"{schema.get('description', '')} {choices and f'One of: {choices}.'}".strip()
