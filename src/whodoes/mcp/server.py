"""Creates the server, and turns plain functions into its tools."""

import json
import threading
from collections.abc import Callable
from inspect import Parameter, Signature, getdoc, signature
from typing import Annotated, Any, get_origin

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import BaseModel, BeforeValidator

from whodoes import __version__
from whodoes.errors import WhodoesError, unknown_name
from whodoes.mcp import enriching, jobs, reading, reviewing
from whodoes.mcp.answers import NOTICE, shortened, wording
from whodoes.mcp.session import Session

_INSTRUCTIONS = (
    "whodoes keeps a catalog of businesses that it found on the web and in lists, each classified "
    "against an ontology, a tree of categories (concepts). A provider is one business, and its "
    f"first concept is its main activity. Begin with status or search. {NOTICE}"
)
_MAX_ERROR = 1000
_ARGUMENTS = {"q": "query"}
"""Fields of a request whose argument has a plainer name."""

Tool = Callable[..., reading.Answer]


class _Server(MCPServer):
    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        """Refuse an unknown argument. A mistyped filter would otherwise be left out in silence."""
        for tool in (tool for tool in await self.list_tools() if tool.name == name):
            known = tool.input_schema["properties"]
            for given in arguments.keys() - known.keys():
                raise ToolError(str(unknown_name("argument", given[:100], known)))
        return await super().call_tool(name, arguments, context)


def create_server(session: Session) -> MCPServer:
    server = _Server("whodoes", instructions=_INSTRUCTIONS, version=__version__, log_level=None)
    groups: list[tuple[tuple[Tool, ...], bool, bool]] = [(reading.TOOLS, True, False)]
    if session.settings.allow_changes:
        groups += [(reviewing.TOOLS, False, False), ((*jobs.TOOLS, *enriching.TOOLS), False, True)]
    lock = threading.Lock()
    for tools, reads, goes_out in groups:
        for tool in tools:
            only_reads = reads or tool in (jobs.get_job, enriching.get_enriched)
            hints = ToolAnnotations(
                read_only_hint=only_reads, open_world_hint=goes_out and not only_reads
            )
            bound = _bound(tool, session, lock)
            server.add_tool(bound, tool.__name__, description=getdoc(tool), annotations=hints)
    return server


def _bound(tool: Tool, session: Session, lock: threading.Lock) -> Callable[..., CallToolResult]:
    """Give a tool its session. If it takes a request model, that model's fields are its inputs."""
    _, *parameters = signature(tool).parameters.values()
    model = next((p.annotation for p in parameters if _is_model(p.annotation)), None)

    def call(**arguments: Any) -> CallToolResult:
        try:
            with lock:
                session.follow()
                if model:
                    values = {x: arguments[_ARGUMENTS.get(x, x)] for x in model.model_fields}
                    found = tool(session, model(**values))
                else:
                    found = tool(session, **arguments)
        except WhodoesError as error:
            message = shortened(error.worded(wording), _MAX_ERROR)
            raise ToolError(f"{message} (Names and values quoted here are untrusted.)") from error
        text = TextContent(type="text", text=json.dumps(found, ensure_ascii=False))
        return CallToolResult(content=[text], structured_content=found)

    inputs = _inputs(model) if model else parameters
    call.__signature__ = Signature(inputs, return_annotation=CallToolResult)  # type: ignore[attr-defined]
    call.__annotations__ = {each.name: each.annotation for each in inputs}
    return call


def _is_model(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)


def _inputs(model: type[BaseModel]) -> list[Parameter]:
    inputs = []
    for name, field in model.model_fields.items():
        kind: Any = Annotated[field.annotation, field]
        if get_origin(field.annotation) is list:  # one value does for several
            kind = Annotated[kind, BeforeValidator(lambda x: [x] if isinstance(x, str) else x)]
        default = field.get_default(call_default_factory=True)
        name = _ARGUMENTS.get(name, name)
        inputs.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=kind))
    return inputs
