"""Limits on what a request may hold."""

import json
import re

from fastapi import HTTPException, Request
from starlette.datastructures import FormData
from starlette.types import Message

MAX_BODY = 2**20
"""In bytes, for a route that takes no files."""

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def limited(request: Request, most: int) -> Request:
    """Return the request with a body that ends at the limit, whatever length it declares."""
    refusal = HTTPException(413, f"That is too large: the limit is {most / 2**20:.3g} MB.")
    if int(request.headers.get("content-length", 0)) > most:
        raise refusal
    size = 0

    async def receive() -> Message:
        nonlocal size
        message = await request.receive()
        if (size := size + len(message.get("body", b""))) > most:
            raise refusal
        return message

    return Request(request.scope, receive)


async def check_text(request: Request, form: FormData) -> None:
    """Refuse NUL and half characters, which databases cannot store."""
    values: list[object] = [request.scope["path"]]
    values += [value for _, value in (*request.query_params.multi_items(), *form.multi_items())]
    if request.headers.get("content-type", "").partition(";")[0].strip().lower().endswith("json"):
        try:
            values.append(json.loads(await request.body() or "null"))
        except (ValueError, RecursionError) as error:
            raise HTTPException(400, "The body is not valid JSON.") from error
    while values:
        match values.pop():
            case str(text) if _UNSTORABLE.search(text):
                raise HTTPException(400, "The request holds a character that is not text.")
            case list(items):
                values += items
            case dict(members):
                values += [*members, *members.values()]
