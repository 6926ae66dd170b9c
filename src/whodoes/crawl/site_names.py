"""Which site a URL belongs to. A site is what one owner publishes: a domain, a subdomain or a path.

Builders and association platforms give each tenant a subdomain or a path, and no list knows them
all. So a subdomain counts as a site unless its label names a section, and a path counts as one if
its page is a business's own home page.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from whodoes.extract import Extraction
from whodoes.model import Record
from whodoes.providers.contacts import domain_named_after
from whodoes.providers.names import name_words
from whodoes.urls import LISTING_WORDS, SECTION, host_of, origin_of, site_of, subdomain_site

MAX_PATH_DEPTH = 4
"""The most path segments in a site's name."""
SHARED_MENU_LINKS = 3
"""A subdomain that links to this many ordinary pages of its domain shares the domain's menu."""

_LISTING_WORD = re.compile(rf"\b(?:{LISTING_WORDS})\b", re.VERBOSE)
_PLATFORM_PAGE = re.compile(
    r"log-?in|sign-?(?:in|up)|terms|tos\b|privacy|legal|cookie|abuse|report|pricing|create|help"
)
_TENANT_PATH = re.compile(
    r"sites\.google\.com/(?:view|site)/[^/]+|(?:linktr\.ee|about\.me)/[^/]+|[^/]+/~[^/]+"
)


def default_site(url: str) -> str:
    """Return the name of a URL's site, as far as the URL alone shows it."""
    host = subdomain_site(host_of(url))
    if "~" in url or host.endswith(("google.com", "linktr.ee", "about.me")):
        tenant = _TENANT_PATH.match("/".join([host, *_segments(url)]))
        return tenant[0] if tenant else host
    return host


def path_site(url: str) -> str:
    """Return the name of the site that has this URL as its home, contact or about page."""
    segments = _segments(url)
    while segments and (SECTION.fullmatch(segments[-1]) or not segments[-1]):
        segments.pop()
    return "/".join([subdomain_site(host_of(url)), *segments[:MAX_PATH_DEPTH]])


def folder_of(url: str) -> str:
    """Return the name of the folder that holds a page, or of the page if it is at the top."""
    segments = _segments(url)
    return "/".join([subdomain_site(host_of(url)), *(segments[:-1] or segments)[:MAX_PATH_DEPTH]])


def enclosing_names(url: str) -> Iterator[str]:
    """Yield every name that a site with this URL could have, the narrowest first."""
    host, segments = subdomain_site(host_of(url)), _segments(url)[:MAX_PATH_DEPTH]
    for length in range(len(segments), -1, -1):
        yield "/".join([host, *segments[:length]])
    while host.count(".") > 1:
        yield (host := host.partition(".")[2])


def _segments(url: str) -> list[str]:
    return [part for part in url.partition("?")[0].lower().split("/")[3:] if part]


def owns_host(name: str, url: str) -> bool:
    """Whether a URL's host is named after this business."""
    return bool(domain_named_after(name_words(name), subdomain_site(host_of(url))))


def tenant_site(url: str, page: Extraction, *, among_others: bool = False) -> str | None:
    """Return the site's name if this is the page of a business that has a path on a shared host.

    `among_others` says that the user has also given other paths beside this one.
    """
    site = path_site(url)
    if "/" not in site or len(page.records) != 1:
        return None
    [record] = page.records
    if record.kind not in ("company", "profile") or owns_host(record.name, url):
        return None
    host, parent = site.partition("/")[0], site.rpartition("/")[0]
    inside, outside = set(), set()
    for link in page.links:
        names = list(enclosing_names(link.url))
        if site in names:
            inside.add(link.url)
        elif host in names[1:] and names[0].startswith(f"{host}/"):
            is_neighbour = parent != host and parent in names
            if not (is_neighbour or _PLATFORM_PAGE.search(names[0].removeprefix(host))):
                outside.add(link.url)
    # A directory's profile has the directory's menu, while a tenant's menu stays in its path.
    if _LISTING_WORD.search(site.removeprefix(host)):
        return site if len(inside - {url}) > len(outside) + 1 else None
    if any(_LISTING_WORD.search("/".join(_segments(link))) for link in outside):
        return site if len(inside) > len(outside) else None
    is_named = domain_named_after(name_words(record.name), f"{site.rpartition('/')[2]}.")
    if record.kind == "profile" and not (inside or is_named or among_others):
        return None  # nothing speaks for a site of its own
    is_own = record.kind == "company" and (is_named or among_others)
    return site if is_own or len(inside) >= len(outside) else None


def with_own_website(record: Record, url: str, site: str) -> Record:
    """Give a tenant its path as its website. A page's reader knows only the host."""
    if record.kind != "company" or "/" not in site:
        return record
    segments = [part for part in url.partition("?")[0].split("/")[3:] if part]
    path = "/".join(segments[: site.count("/")])
    is_whole = len(segments) == site.count("/") and not url.endswith("/")
    return replace(record, website=f"{origin_of(url)}/{path}{'' if is_whole else '/'}")


def continuations(url: str, page: Extraction) -> list[str]:
    """Return the links that show a site to go on elsewhere on its domain.

    These are a listing's profiles and next page, and the pages of a menu shared with the domain.
    """
    domain = site_of(url)
    found = [record.profile_url for record in page.records if record.kind == "card"]
    found += [page.next_url] if found else []
    if subdomain_site(host_of(url)) != domain:
        paths = {
            path: link.url
            for link in page.links
            if subdomain_site(host_of(link.url)) == domain
            and (path := "/".join(_segments(link.url)))
            and not _PLATFORM_PAGE.search(path)
        }
        is_shared = len(paths) >= SHARED_MENU_LINKS
        found += [link for path, link in paths.items() if is_shared or _LISTING_WORD.search(path)]
    return [link for link in found if link and site_of(link) == domain]
