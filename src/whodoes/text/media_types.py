"""Media types."""

import re

UTF_8 = "text/plain; charset=utf-8"
"""The content type for formats that prescribe UTF-8. A byte order mark overrules it."""

_MEDIA_TYPE = re.compile(r"\s*([\w.+-]{1,60}/[\w.+-]{1,90})", re.ASCII)


def media_type(content_type: str | None) -> str:
    """Return the type without its parameters, or "" when it is missing or meaningless."""
    match = _MEDIA_TYPE.match(content_type or "")
    return match[1].lower() if match and "unknown" not in match[1] else ""
