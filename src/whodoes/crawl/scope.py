"""The scope of a crawl: which URLs it may request, decided from the URL alone."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address, ip_network

from whodoes.catalog.forgotten import Forgotten
from whodoes.crawl.ids import is_forgotten
from whodoes.crawl.member_lists import is_document
from whodoes.crawl.settings import CrawlSettings
from whodoes.crawl.site_names import default_site, enclosing_names
from whodoes.crawl.states import Refusal
from whodoes.errors import UsageError
from whodoes.model import Link
from whodoes.urls import origin_of, resolve, site_of

MAX_URL_LENGTH = 2000
MAX_SEGMENTS = 25
MAX_SEGMENT_REPEATS = 3

_NO_PAGE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|css|js|woff2?|ttf|eot|mp[34]|m4[av]|wav|ogg|"
    r"webm|mov|avi|wmv|docx?|pptx?|od[tp]|rtf|zip|rar|7z|t?gz|bz2|xz|tar|exe|msi|dmg|"
    r"apk|iso|ics)$",
    re.IGNORECASE,
)
_FILE_NAME = re.compile(r"\.(?:php\d?|s?html?|aspx?|jsp|cfm|cgi|xml|json|pdf)$")
_HOST_FIRST = re.compile(
    r"(?:https?://)?(?:\*\.)?((?:[\w-]+\.)+[\w-]+|localhost|\[[0-9a-f:.]+\])(:\d+)?(/.*)?", re.I
)


class Pattern:
    """A host with an optional path, a network, or text to find in the path and query.

    `*` stands for anything, and a final `$` for the end.
    """

    def __init__(self, text: str) -> None:
        if not text.strip():
            raise UsageError("A pattern is empty. Give a host, a path or a part of a URL.")
        self.text = text
        self.network = None
        with suppress(ValueError):
            self.network = ip_network(text.strip("[]"), strict=False)
        self._host = self._port = ""
        self._path = "/"
        if found := _HOST_FIRST.fullmatch(text):
            url = resolve("http://host/", f"http://{found[1]}{found[3] or ''}")
            if url:
                self._host, self._path = _split(url)
                self._port = found[2] or ""

    def names_host(self, authority: str) -> bool:
        """Whether the pattern covers this host. `*` covers every host."""
        host, port = re.split(r"(?=:\d+$)|$", authority, maxsplit=1)
        if self.network:
            with suppress(ValueError):
                return ip_address(host.strip("[]")) in self.network
        named = bool(self._host) and f".{host}".endswith(f".{self._host}")
        return self.text == "*" or (named and self._port in ("", port))

    def matches_host_and_path(self, url: str) -> bool:
        """Whether the pattern covers this URL's host and matches its path."""
        authority, path = _split(url)
        return self.names_host(authority) and (
            bool(self.network) or _wildcard_match(self._path, path)
        )

    def matches(self, url: str) -> bool:
        """Whether the pattern matches by host and path, or as text in the path and query."""
        start = "" if self.text.startswith("/") else "*"
        return self.matches_host_and_path(url) or _wildcard_match(start + self.text, _split(url)[1])

    def matches_link(self, link: Link) -> bool:
        """Whether the pattern matches a link's URL or, ignoring case, its anchor text."""
        return self.matches(link.url) or _wildcard_match(
            f"*{self.text}".casefold(), link.anchor.casefold()
        )

    def on_host(self, host: str) -> str:
        """Return a pattern that matches the same on this host alone, unless it names its own."""
        if self.network or (self._host and not _FILE_NAME.search(self._host)):
            return self.text
        text = self.text.removeprefix("*") or "/"
        return f"{host}{text}" if self.text.startswith("/") or text == "/" else f"{host}/*{text}"

    @property
    def address(self) -> str | None:
        """The IP address or network that the pattern names, for the address guard to allow."""
        with suppress(ValueError):
            return str(self.network or ip_address(self._host.strip("[]")))
        return None


def _split(url: str) -> tuple[str, str]:
    _, _, authority, path = url.split("/", 3)
    return authority, f"/{path}"


def _wildcard_match(pattern: str, path: str) -> bool:
    """Match a wildcard pattern against the start of a path, without backtracking."""
    first, *parts = (pattern[:-1] + "\n" if pattern.endswith("$") else pattern).split("*")
    path, position = path + "\n", len(first)
    for part in parts:
        if (found := path.find(part, position)) < 0:
            return False
        position = found + len(part)
    return path.startswith(first)


class Scope:
    """The seeds' sites, widened by `allow` and narrowed by `deny`. The longer pattern wins."""

    def __init__(self, settings: CrawlSettings, forgotten: Forgotten) -> None:
        self.sites: set[str] = set()
        self.domains: set[str] = set()
        """The sites that were entered by their own name, and so take in their subdomains."""
        self.assigned: dict[str, str] = {}
        """The site of each subdomain or path that the catalog assigns to one."""
        self.allow = [Pattern(text) for text in settings.allow]
        self._deny = [Pattern(text) for text in settings.deny]
        self.max_depth = settings.max_depth
        self.sitemaps = settings.sitemaps
        self._forgotten = forgotten

    def refusal(
        self, url: str, depth: int, *, sitemap: bool = False, as_list: bool = False
    ) -> Refusal | None:
        """Return why a URL may not be requested, if it may not.

        A PDF, a workbook or a vCard is requested only `as_list`: as a list of businesses.
        """
        if self.is_forgotten(url):
            return Refusal.FORGOTTEN
        if not self.contains(url) and not any(
            pattern.matches_host_and_path(url) for pattern in self.allow
        ):
            return Refusal.OUTSIDE
        if len(url) > MAX_URL_LENGTH:
            return Refusal.TOO_LONG
        if depth == 0:  # a seed is exempt from the rules below
            return None
        if self.denies(url) or (sitemap and not self.sitemaps):
            return Refusal.DENIED
        if not sitemap and (refusal := _shape_refusal(url, as_list)):
            return refusal
        if self.max_depth is not None and depth > self.max_depth:
            return Refusal.TOO_DEEP
        return None

    def is_forgotten(self, url: str) -> bool:
        return is_forgotten(self._forgotten, url)

    def part_of(self, url: str) -> str:
        """Return the narrowest domain, subdomain or path that decides a URL's site."""
        default = default_site(url)
        if not self.assigned:
            return default
        return next(n for n in enclosing_names(url) if n in self.assigned or n == default)

    def contains(self, url: str) -> bool:
        """Whether a URL lies in one of the seeds' sites."""
        part = self.part_of(url)
        return (
            self.assigned.get(part, part) in self.sites
            or site_of(url) in self.domains
            or default_site(url) in self.domains
        )

    def allows(self, url: str) -> bool:
        """Whether an `allow` pattern matches this URL by its path, not just by its host."""
        return any(p.matches(url) and not p.matches(f"{origin_of(url)}/") for p in self.allow)

    def denies(self, url: str) -> bool:
        against = _longest_match(self._deny, url)
        return bool(against) and against >= _longest_match(self.allow, url)


def _longest_match(patterns: Iterable[Pattern], url: str) -> int:
    return max((len(pattern.text) for pattern in patterns if pattern.matches(url)), default=0)


def _shape_refusal(url: str, as_list: bool) -> Refusal | None:
    """Refuse URLs of media and other files, and very deep or repetitive paths."""
    path, _, query = _split(url)[1].partition("?")
    is_refused = not as_list if is_document(url) else not query and _NO_PAGE.search(path)
    if is_refused:
        return Refusal.NOT_A_PAGE
    segments = path.split("/")[1:]
    if len(segments) > MAX_SEGMENT_REPEATS:
        # Short segments repeat in ordinary URLs, as in the index /a/a/a/a or the date /01/01/01.
        repeats = Counter(segment for segment in segments if len(segment) > 2)
        if len(segments) > MAX_SEGMENTS or max(repeats.values(), default=0) > MAX_SEGMENT_REPEATS:
            return Refusal.REPEATING
    return None
