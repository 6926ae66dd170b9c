"""The names of sites. A site is what one owner publishes: a domain, a subdomain or a path.

Platforms give each tenant a subdomain, a path or a query parameter, and no list knows them all. So
a subdomain counts as a site unless its label names a section, and `site_extent` tells the others
from their pages. A site of a parameter is named as in "host.example/?firm=12".
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

from whodoes.model import Record
from whodoes.urls import HOSTED_SITE, SECTION, host_of, origin_of, subdomain_site

MAX_PATH_DEPTH = 4
"""The most path segments in a site's name."""

_NO_TENANT_KEY = re.compile(
    r"""l(?:ang(?:uage)?|ng|ocale)? | hl | p(?:g|age[a-z_]*)? | start | offset | sort | order
    | q | s | cat(?:egory)? | tab | view | option | task | action | itemid | ref | source | from
    | utm_.*""",
    re.VERBOSE,
)
_TENANT_PATH = re.compile(rf"{HOSTED_SITE.pattern}|(?:linktr\.ee|about\.me)/[^/]+|[^/]+/~[^/]+")


def default_site(url: str) -> str:
    """Return the name of a URL's site, as far as the URL alone shows it."""
    host = subdomain_site(host_of(url))
    if "~" in url or host.endswith(("google.com", "linktr.ee", "about.me")):
        tenant = _TENANT_PATH.match("/".join([host, *segments_of(url)]))
        return tenant[0] if tenant else host
    return host


def path_site(url: str) -> str:
    """Return the name of the site that has this URL as its home, contact or about page."""
    segments = segments_of(url)
    while segments and (SECTION.fullmatch(segments[-1]) or not segments[-1]):
        segments.pop()
    return "/".join([subdomain_site(host_of(url)), *segments[:MAX_PATH_DEPTH]])


def folder_site(url: str) -> str:
    """Return the name of the folder that holds a page, or of the page if it is at the top."""
    segments = segments_of(url)
    return "/".join([subdomain_site(host_of(url)), *(segments[:-1] or segments)[:MAX_PATH_DEPTH]])


def query_sites(url: str) -> list[str]:
    """Return a name for each parameter of a URL that may select a tenant, and not a page."""
    if "?" not in url:
        return []
    pairs = (pair.partition("=") for pair in url.lower().partition("?")[2].split("&"))
    return [
        f"{subdomain_site(host_of(url))}/?{key}={value}"
        for key, _, value in pairs
        if value and not (_NO_TENANT_KEY.fullmatch(key) or SECTION.fullmatch(value))
    ]


def sites_apart(urls: Collection[str]) -> dict[str, str]:
    """Name the sites of different owners' URLs: by their paths, or else by their parameters."""
    names = {url: path_site(url) for url in urls}
    uses = Counter(name for url in names for name in (names[url], *query_sites(url)))
    return {
        url: next((name for name in (path, *query_sites(url)) if uses[name] == 1), path)
        for url, path in names.items()
    }


def enclosing_names(url: str) -> Iterator[str]:
    """Yield every name that a site with this URL could have, the narrowest first."""
    yield from query_sites(url)
    host, segments = subdomain_site(host_of(url)), segments_of(url)[:MAX_PATH_DEPTH]
    for length in range(len(segments), -1, -1):
        yield "/".join([host, *segments[:length]])
    while host.count(".") > 1:
        yield (host := host.partition(".")[2])


def segments_of(url: str) -> list[str]:
    return [part for part in url.partition("?")[0].lower().split("/")[3:] if part]


def with_own_website(record: Record, url: str, site: str) -> Record:
    """Give a tenant its path or parameter as its website. A page's reader knows only the host."""
    if record.kind != "company" or "/" not in site:
        return record
    if "?" in site:
        page, _, query = url.partition("?")
        own = (pair for pair in query.split("&") if site.endswith(f"?{pair.lower()}"))
        return replace(record, website=f"{page}?{next(own, query)}")
    segments = [part for part in url.partition("?")[0].split("/")[3:] if part]
    path = "/".join(segments[: site.count("/")])
    is_whole = len(segments) == site.count("/") and not url.endswith("/")
    return replace(record, website=f"{origin_of(url)}/{path}{'' if is_whole else '/'}")
