"""Response headers: joining repeated ones, and parsing Retry-After, Refresh and X-Robots-Tag."""

import math
import re
import string
import time
from collections.abc import Iterable
from datetime import UTC
from email.utils import parsedate_to_datetime
from urllib.parse import quote

from whodoes.fetch.response import Response
from whodoes.fetch.settings import AGENT
from whodoes.urls import resolve

_SECONDS = re.compile(r"[0-9]{1,15}(\.[0-9]*)?")
# "googlebot: noindex" names a crawler; "max-snippet: 20" is a directive with a value.
_AGENT_PREFIX = re.compile(r"\s*(?!max-|unavailable_after)([a-z*][\w./*-]*)\s*:", re.IGNORECASE)
_REFRESH = re.compile(
    r"""\s*(\d{0,9})[\d.]*[\s;,]+(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.IGNORECASE
)
_NEXT_LINK = re.compile(r'<([^<>]*)>[^<,]*;\s*rel="?next\b', re.IGNORECASE)
_SINGLE_VALUED = (
    "content-length",
    "content-type",
    "date",
    "etag",
    "last-modified",
    "location",
    "refresh",
    "retry-after",
)


def join_headers(lines: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    """Turn header lines into `Response.headers`, without cookies, which may be credentials."""
    values: dict[str, list[str]] = {}
    for raw_name, raw in lines:
        name = raw_name.decode("latin-1").lower()
        text = (
            quote(raw, string.punctuation) if name == "location" else raw.decode(errors="replace")
        )
        values.setdefault(name, []).append(text)
    values.pop("set-cookie", None)
    # Once joined, a line for everyone would seem to belong to the crawler named before it.
    values.get("x-robots-tag", []).sort(key=lambda line: bool(_AGENT_PREFIX.match(line)))
    return {
        name: texts[-1] if name in _SINGLE_VALUED else ", ".join(texts)
        for name, texts in values.items()
    }


def retry_after(response: Response) -> float | None:
    """Return the seconds that `Retry-After` asks us to wait."""
    value = response.headers.get("retry-after", "").strip()
    if _SECONDS.fullmatch(value):
        return float(value)
    if (until := _timestamp(value)) is None:
        return None
    # Either clock may be wrong, so take the longer of the two waits.
    now = time.time()
    return max(0.0, until - min(now, _timestamp(response.headers.get("date", "")) or now))


def refresh_target(response: Response, within: float = math.inf) -> str | None:
    """Return the other URL to which a `Refresh` header leads (HTML, "declarative refresh").

    It must do so `within` so many seconds.
    """
    found = _REFRESH.match(response.headers.get("refresh", ""))
    if not found or int(found[1] or 0) > within:
        return None
    target = resolve(response.url, found[found.lastindex or 0].strip())
    return target if target != response.url else None


def next_link(response: Response) -> str | None:
    """Return the next page that a Link header names (RFC 8288)."""
    found = _NEXT_LINK.search(response.headers.get("link", ""))
    return resolve(response.url, found[1]) if found else None


def robots_directives(response: Response) -> frozenset[str]:
    """Return the directives of `X-Robots-Tag` that address every crawler or this one."""
    directives: set[str] = set()
    ours = True
    for item in response.headers.get("x-robots-tag", "").lower().split(","):
        if agent := _AGENT_PREFIX.match(item):
            ours = agent[1].partition("/")[0] in (AGENT, "robots", "*")
            item = item[agent.end() :]
        if ours and ":" not in item:
            directives.update(item.replace(";", " ").split())
    if "none" in directives:
        directives |= {"noindex", "nofollow"}
    return frozenset(directives)


def _timestamp(date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(date)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
