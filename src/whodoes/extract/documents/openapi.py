"""OpenAPI 2 (Swagger) and 3, in JSON or YAML. Any value may be missing or of the wrong type."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any
from urllib.parse import unquote

from whodoes.errors import FileError
from whodoes.extract.documents.services import (
    MAX_OPERATIONS,
    MAX_PARAMETERS,
    identifier,
    parameter,
    parameters,
    prose,
    service_record,
)
from whodoes.extract.documents.signatures import (
    JSON_OPENING,
    OPENAPI_MARKERS,
    has_json_key,
    has_yaml_key,
)
from whodoes.extract.documents.trees import load_json, load_yaml
from whodoes.extract.reader import DocumentHead, RawDocument, Reader
from whodoes.extract.values.cues import EMAIL
from whodoes.extract.values.wording import MAX_TAGS
from whodoes.model import Operation, Record
from whodoes.urls import resolve

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_MAX_HOPS = 10
_MAX_SCHEMAS = 30
"""The schemas that are looked at for one body, which also ends any cycle."""
_MAX_SUMMARY = 300

Node = dict[Any, Any]


def _recognise(head: DocumentHead) -> bool | None:
    has_key = has_json_key if JSON_OPENING.match(head.text) else has_yaml_key
    return has_key(head, OPENAPI_MARKERS)


def _read(document: RawDocument) -> Iterator[Record]:
    text, path = document.text, document.name
    root = _node((load_json if text.lstrip().startswith(("{", "[")) else load_yaml)(text, path))
    if root.keys().isdisjoint(("info", "paths")):
        raise FileError(f"{path} has neither `info` nor `paths`. Give a whole OpenAPI document.")
    info = _node(root.get("info"))
    operations = list(islice(_Api(root).operations(), MAX_OPERATIONS))
    notes = [prose(info.get("summary")), prose(info.get("description"))]
    record = service_record(identifier(info.get("title")) or path.stem, notes, operations)
    tags = (identifier(_node(tag).get("name")) for tag in _list(root.get("tags")))
    yield replace(
        record,
        tags=tuple(dict.fromkeys(filter(None, tags)))[:MAX_TAGS],
        emails=tuple(EMAIL.findall(identifier(_node(info.get("contact")).get("email")).lower())),
        website=_website(root),
    )


def _website(root: Node) -> str | None:
    scheme = identifier(next(iter(_list(root.get("schemes"))), None)) or "https"
    host = identifier(root.get("host"))
    written = (
        _node(_node(root.get("info")).get("contact")).get("url"),
        *(_node(server).get("url") for server in _list(root.get("servers"))),
        host and f"{scheme}://{host}{identifier(root.get('basePath'))}",
        _node(root.get("externalDocs")).get("url"),
    )
    fixed = (url for url in map(identifier, written) if url and "{" not in url)
    return next(filter(None, (resolve(url, "") for url in fixed)), None)


class _Api:
    def __init__(self, root: Node) -> None:
        self._root = root

    def operations(self) -> Iterator[Operation]:
        for route, item in chain(
            *(_node(self._root.get(k)).items() for k in ("paths", "webhooks"))
        ):
            item = self._follow(item)
            for method in _METHODS:
                if isinstance(node := item.get(method), dict) and not str(route).startswith("x-"):
                    notes = (prose(node.get(k), _MAX_SUMMARY) for k in ("summary", "description"))
                    yield Operation(
                        identifier(node.get("operationId") or f"{method.upper()} {route}"),
                        next(filter(None, notes), None),
                        parameters(self._inputs(item, node)),
                        parameters(self._outputs(node)),
                    )

    def _inputs(self, item: Node, operation: Node) -> Iterator[str]:
        for given in (*_list(item.get("parameters")), *_list(operation.get("parameters"))):
            node = self._follow(given)
            if node.get("in") == "body":
                yield from self._fields(node) or [parameter(node.get("name"))]
            elif node.get("in") not in ("header", "cookie"):  # keys and tracing, not the subject
                yield parameter(node.get("name") or _referent(given))
        yield from self._fields(self._follow(operation.get("requestBody")))

    def _outputs(self, operation: Node) -> list[str]:
        responses = dict(islice(_node(operation.get("responses")).items(), MAX_PARAMETERS))
        good = [node for code, node in responses.items() if str(code).startswith("2")]
        found = (self._fields(self._follow(node)) for node in good or [responses.get("default")])
        return next(filter(None, found), [])

    def _fields(self, body: Node) -> list[str]:
        """Return the properties of a request's or a response's body, or else its type's name."""
        media = _node(next(iter(_node(body.get("content")).values()), body))
        queue, found, names = deque([media.get("schema")]), [], []
        for _ in range(_MAX_SCHEMAS):
            if not queue:
                break
            names.append(_referent(queue[0]))
            schema = self._follow(queue.popleft())
            for name, field in islice(_node(schema.get("properties")).items(), MAX_PARAMETERS):
                type_name = _referent(field) or _referent(_node(field).get("items"))
                found.append(parameter(name, type_name))
            queue += [schema["items"]] if "items" in schema else []
            queue += (
                part for key in ("allOf", "oneOf", "anyOf") for part in _list(schema.get(key))
            )
        return found or [name for name in names if name][:1]

    def _follow(self, value: object) -> Node:
        """Resolve a `$ref` within the file. One that leaves it, dangles or loops gives nothing."""
        for _ in range(_MAX_HOPS):
            if not isinstance(reference := _node(value).get("$ref"), str):
                return _node(value)
            if not reference.startswith("#/"):
                break
            value = self._root
            for step in unquote(reference[2:1000]).split("/"):
                if isinstance(value, list):
                    value = value[int(step)] if step.isdecimal() and int(step) < len(value) else {}
                else:
                    value = _node(value).get(step.replace("~1", "/").replace("~0", "~"))
        return {}


def _referent(value: object) -> str:
    """Return the name that a `$ref` ends in, which is known even where its file is not."""
    name = identifier(_node(value).get("$ref")).rpartition("/")[2]
    return name.removesuffix(".json").removesuffix(".yaml").removesuffix(".yml")


def _node(value: object) -> Node:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value[:MAX_PARAMETERS] if isinstance(value, list) else []


READER = Reader(
    label="OpenAPI",
    media_types=(
        "application/openapi",
        "application/openapi+json",
        "application/openapi+yaml",
        "application/vnd.oai.openapi",
        "application/vnd.oai.openapi+json",
    ),
    recognise=_recognise,
    read=_read,
)
