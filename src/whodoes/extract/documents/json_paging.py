"""The next page of a paged API, and how many results it has in all."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from yarl import URL

from whodoes.extract.lexicon import squeezed
from whodoes.urls import resolve

# Keys are compared in lower case and without punctuation, with the key above them in front.
_LINK = re.compile(r"next(?:page)?(?:url|uri|link|href|path)?(?:href|url)?$|nextrecordsurl$")
_TOKENS = {
    "nextpagetoken": "pageToken",
    "nexttoken": "nextToken",
    "nextcursor": "cursor",
    "cursornext": "cursor",
    "cursorsnext": "cursor",
    "nextoffset": "offset",
}
_PAGE = re.compile(r"(?:current)?page(?:n(?:o|um|umber)|index|current)?$")
_PAGES = re.compile(r"(?:pages|pagecount|pagescount|lastpage)$")
_TOTAL = re.compile(
    r"(?:total(?:count|results?|records?|items|elements|hits|entries|rows)?(?:value)?"
    r"|numfound|nbhits|numbermatched|recordstotal|^count|odatacount)$"
)
_MORE = re.compile(r"(?:has(?:more|next(?:page)?)|exceededtransferlimit)$")
_PAGE_PARAMETER = re.compile(r"(?:current)?page(?:n(?:o|r|um|umber)|index)?|p|pg|paged|seite")
_OFFSET_PARAMETER = re.compile(r"(?:result|page)?offset|start(?:index)?|skip|from")
_OFFSETS = ("offset", "skip", "start", "startIndex", "startAt")
_MAX_DEPTH = 4


class Paging:
    """What stands beside the list in a reply from `url`, which gave `count` results."""

    def __init__(self, envelope: Mapping[str, Any], url: str, count: int) -> None:
        self._values = dict(_leaves(envelope, "", 0))
        self._url, self._count = url, count

    @property
    def total(self) -> int | None:
        total = self._number(_TOTAL)
        return total if total and total >= self._count else None

    @property
    def next_url(self) -> str | None:
        if not (self._count and resolve(self._url, "")):
            return None
        found = self._linked() or self._counted()
        return found if found != self._url else None

    def _linked(self) -> str | None:
        for key, value in self._values.items():
            if not (value and isinstance(value, str)):
                continue
            if _LINK.search(key) and value.startswith(("http", "/", "?", "./")):
                return resolve(self._url, value)
            if name := next((_TOKENS[end] for end in _TOKENS if key.endswith(end)), None):
                return self._with(self._parameter(re.compile(f".*{name.lower()}")) or name, value)
            if key.endswith(("nextpage", "next")) and value.isdecimal() and value != "0":
                return self._with(self._parameter(_PAGE_PARAMETER) or "page", value)
        return None

    def _counted(self) -> str | None:
        """Go by page numbers or offsets, unless the reply says that it is the last."""
        ends = (v for k, v in self._values.items() if _MORE.search(k) or _LINK.search(k))
        if (has_more := next(ends, "unsaid")) in (False, None, ""):
            return None
        query, total = URL(self._url).query, self.total
        if (name := self._parameter(_OFFSET_PARAMETER)) and _is_number(query[name]):
            offset = int(query[name]) + self._count
            goes_on = has_more is True or offset < (total or 0)
            return self._with(name, offset) if goes_on else None
        if self._values.get("exceededtransferlimit"):  # ArcGIS
            return self._with("resultOffset", self._count)
        name, page, pages = (
            self._parameter(_PAGE_PARAMETER),
            self._number(_PAGE),
            self._number(_PAGES),
        )
        if name and _is_number(query[name]):
            page = int(query[name])
        page = 1 if page is None and pages else page
        if page is None:
            return self._after_first() if has_more is True or self._count < (total or 0) else None
        goes_on = page < pages if pages else page * self._count < (total or 0) > self._count
        return self._with(name or "page", page + 1) if goes_on or has_more is True else None

    def _after_first(self) -> str | None:
        """The URL of a first page needs no offset, so take its name from the reply."""
        zeros = [key for key, value in self._values.items() if value == "0"]
        name = next((x for x in _OFFSETS for key in zeros if key.endswith(x.lower())), None)
        return self._with(name, self._count) if name else None

    def _number(self, key: re.Pattern[str]) -> int | None:
        fitting = (
            v for k, v in self._values.items() if key.search(k) and not k.endswith("perpage")
        )
        return next((int(value) for value in fitting if _is_number(value)), None)

    def _parameter(self, pattern: re.Pattern[str]) -> str | None:
        return next((x for x in URL(self._url).query if pattern.fullmatch(squeezed(x))), None)

    def _with(self, name: str, value: str | int) -> str | None:
        return resolve(self._url, str(URL(self._url).update_query({name: value})))


def _is_number(value: object) -> bool:
    return isinstance(value, str) and value.isdecimal() and len(value) < 10


def _leaves(value: Mapping[str, Any], above: str, depth: int) -> Iterator[tuple[str, Any]]:
    for key, inner in value.items():
        name = squeezed(key[:40])
        if isinstance(inner, dict):
            yield from _leaves(inner, name, depth + 1) if depth < _MAX_DEPTH else ()
        elif not isinstance(inner, list):
            yield above + name, inner
        elif name in ("links", "link"):
            for link in inner:
                if isinstance(link, dict) and "next" in (link.get("rel"), link.get("relation")):
                    yield "next", link.get("href") or link.get("url")
