"""Responses that the browser saves as a file."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from tempfile import TemporaryFile
from typing import Any, BinaryIO

from fastapi import Response
from fastapi.responses import StreamingResponse
from starlette.background import BackgroundTask


def download(name: str, media_type: str, content: bytes | Callable[[BinaryIO], object]) -> Response:
    """Send `content`, which is bytes or a function that writes them.

    It is complete before its first byte is sent, so a fault cannot cut it short, and a slow reader
    holds no transaction open.
    """
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    if isinstance(content, bytes):
        return Response(content, 200, headers, media_type)
    with ExitStack() as stack:
        file: Any = stack.enter_context(TemporaryFile())
        content(file)
        headers["Content-Length"] = str(file.tell())
        file.seek(0)
        closing = BackgroundTask(stack.pop_all().close)
    chunks = iter(partial(file.read, 2**18), b"")
    return StreamingResponse(chunks, 200, headers, media_type, closing)


def downloading(media_types: Iterable[str]) -> dict[str, Any]:
    """Return the options that describe a download route in the OpenAPI document."""
    content: dict[str, Any] = {media_type: {} for media_type in media_types}
    return {"response_class": Response, "responses": {200: {"content": content}}}
