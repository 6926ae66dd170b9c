"""Media types, and the text of bytes that came from the web."""

import re

from w3lib.encoding import html_to_unicode

UTF_8 = "text/plain; charset=utf-8"
"""The content type for formats that prescribe UTF-8. A byte order mark overrules it."""

_MEDIA_TYPE = re.compile(r"\s*([\w.+-]{1,60}/[\w.+-]{1,90})", re.ASCII)


def decode(body: bytes, content_type: str | None = None, url: str | None = None) -> str:
    """Decode as a browser does. The domain of `url` helps where no encoding is declared."""
    # w3lib 2.6 panics on a body that breaks off at exactly this point.
    body = body[:-5] if body[-5:].lower() == b"<meta" else body
    return html_to_unicode(content_type, body, url=url)[1]


def media_type(content_type: str | None) -> str:
    """Return the type without its parameters, or "" when it is missing or meaningless."""
    match = _MEDIA_TYPE.match(content_type or "")
    return match[1].lower() if match and "unknown" not in match[1] else ""
