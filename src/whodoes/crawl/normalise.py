"""URL normalisation, for deduplication. These functions take absolute URLs."""

import re
import string

from whodoes.catalog.digests import key_of
from whodoes.urls import without_credentials, without_tracking

_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/;]*|/\(S\(\w{24}\)\)", re.I)
_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")


def clean(url: str) -> str:
    """Return the URL to request: without credentials, tracking and session parameters."""
    url = without_credentials(url)
    if "?" not in url and ";" not in url and "(" not in url:
        return url
    base, mark, query = without_tracking(url).partition("?")
    return _SESSION_IN_PATH.sub("", base) + mark + query


def url_key(url: str) -> int:
    """Return a digest that ignores tracking parameters, parameter order and percent-encoding.

    The URL itself is requested as the site wrote it, since servers may care about both.
    """
    url = clean(url)
    if "%" in url:
        url = _ESCAPE.sub(_normalise_escape, url)
    if "&" in url:
        base, mark, query = url.partition("?")
        url = base + mark + "&".join(sorted(query.split("&"), key=lambda p: p.partition("=")[0]))
    return key_of(url)


def _normalise_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16))
    return character if character in _UNRESERVED else escape[0].upper()
