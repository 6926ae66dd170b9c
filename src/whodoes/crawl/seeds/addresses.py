"""Web addresses as people type and paste them."""

import re

from whodoes.crawl.scope import MAX_URL_LENGTH
from whodoes.urls import resolve

_IPV4 = r"(?:(?:0|[1-9]\d{0,2})\.){3}(?:0|[1-9]\d{0,2})"
_LOCAL = re.compile(rf"(?:localhost|{_IPV4}|\[[\da-f.]*:[\da-f:.]+\])(?::\d+)?(?:[/?].*)?", re.I)
_DOMAIN = re.compile(r"(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)\.?(?::\d+)?(?:[/?#].*)?")
_WITH_SCHEME = re.compile(r"https?://(?:[^/\s]*@)?(?:[\w.-]+|\[\S+\])(?::\d*)?(?:[/?#].*)?", re.I)
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
# A comma may be part of a path, so it is a gap only before what plainly begins an address.
_GAP = re.compile(r'[\s<>"“”]+|\]\(|[,;|](?=https?://|www\.)', re.IGNORECASE)


def parse_address(text: str) -> str | None:
    """Return the URL that a person means, who may have left out the scheme."""
    text = _INVISIBLE.sub("", text).strip().strip("<>")[: MAX_URL_LENGTH + 1]
    if _LOCAL.fullmatch(text):
        text = f"http://{text}"
    elif _DOMAIN.fullmatch(text):
        text = f"https://{text}"
    if len(text) > MAX_URL_LENGTH or not _WITH_SCHEME.fullmatch(text):
        return None
    return resolve("http://unused/", text)


def addresses_among(text: str) -> list[str]:
    """Find the addresses in words such as "Ace (ace.example), see www.ace.example/movers"."""
    found = []
    for word in _GAP.split(text):
        for part in [word] if "/" in word else re.split("[,;|]", word):
            bare = part.lstrip("(*'").rstrip(",;:*'")
            if "/" not in bare.rpartition("//")[2] or bare.endswith(")."):
                bare = bare.rstrip(".")  # but a path may end in "Inc."
            if bare.count(")") > bare.count("("):
                bare = bare.removesuffix(")")
            found.append(parse_address(bare))
    return list(filter(None, found))
