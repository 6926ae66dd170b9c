"""How far a site reaches, as a page's owner and links show it.

A path or a query parameter is a site of its own if a tenant of a shared host has it. A site on one
of those, or on a subdomain, may go on elsewhere on its domain.
"""

import re
from collections.abc import Callable, Collection, Iterator

from whodoes.crawl.site_names import (
    enclosing_names,
    path_site,
    query_sites,
    segments_of,
    sites_apart,
)
from whodoes.extract import Extraction
from whodoes.extract.models import fitted_models
from whodoes.extract.site.owner import choose_owner
from whodoes.model import Record
from whodoes.providers.contacts import domain_named_after
from whodoes.providers.names import name_words
from whodoes.urls import LISTING_WORDS, SECTION, host_of, site_of, subdomain_site

MAX_OTHERS = 100
"""The most other seeds of its host with which a seed is compared."""
SHARED_MENU_LINKS = 3
"""A subdomain that links to this many ordinary pages of its domain shares the domain's menu."""

_LISTING_WORD = re.compile(rf"\b(?:{LISTING_WORDS})\b", re.VERBOSE)
_PLATFORM_PAGE = re.compile(
    r"""(?<![a-z]) (?: log-?in | sign-?(?:in|up) | terms | privacy | abuse | pricing
        # These also begin the names of trades and firms, as in "legal-services".
        | (?:tos|legal|cookies?|report|create|help)
          (?: [-_]?(?:polic|notice|cent|account|(?:web)?site) | (?![\w-]) ) )""",
    re.VERBOSE,
)
_HOME = re.compile(
    r"home(?: ?page)?|start(?:seite|pagina)?|accueil|in[ií]cio|etusivu|hem|hjem|главная|首页|ホーム"
)
_BEFORE_OWNER = re.compile(rf"^(?:{_HOME.pattern}|welcome(?: to)?)\W+")
_TENANTS_FOLDER = re.compile(r"[^/]+/(?:view|sites?|users?|u|orgs?|homepages?)/([^/?]+)")


def owns_host(name: str, url: str) -> bool:
    """Whether a URL's host is named after this business."""
    return bool(domain_named_after(name_words(name), subdomain_site(host_of(url))))


def tenant_site(url: str, page: Extraction, others: Collection[str] = ()) -> str | None:
    """Return the site's name if this page is that of a tenant of a shared host.

    `others` are the other addresses that the user has given on its host.
    """
    if "/" not in path_site(url) and not query_sites(url):
        return None
    if len(page.records) != 1 or page.records[0].kind not in ("company", "profile"):
        return _publisher_site(url, page)
    [record] = page.records
    if owns_host(record.name, url):
        return None
    if "?" in url and (site := _query_site(url, page, record, others)):
        return site
    paths = {path_site(other) for other in (url, *others)}
    return _path_site(url, page, record, among_others=sum("/" in path for path in paths) > 1)


def as_tenants_home(
    url: str, page: Extraction, read_as_home: Callable[[], Extraction], others: Collection[str]
) -> Extraction:
    """Return a given page's reading as a home page if it is a tenant's, and else its `page`.

    A page's reader doubts a business that speaks for itself below the top of a host.
    """
    sites = [site for site in (path_site(url), *query_sites(url)) if "/" in site]
    names = [each.record.name for each in page.candidates if each.record.kind == "company"]
    if not sites or len(page.records) > 1 or not (page.records or names):
        return page
    if page.records:
        may_be = tenant_site(url, page, others) is not None
    else:
        title = _BEFORE_OWNER.sub("", page.title.lower())
        is_named = title.startswith(names[0].lower()) or any(_spells(x, names[0]) for x in sites)
        sides = (_links_by_side(page, site) for site in sites)
        stays_in = any(len(inside) + 1 >= len(outside) for inside, outside in sides)
        may_be = bool(is_named or others) and stays_in and not owns_host(names[0], url)
    if may_be and len((home := read_as_home()).records) == 1 and tenant_site(url, home, others):
        return home
    return page


def _path_site(url: str, page: Extraction, record: Record, *, among_others: bool) -> str | None:
    if "/" not in (site := path_site(url)):
        return None
    inside, outside = _links_by_side(page, site)
    is_named, path = _spells(site, record.name), site.partition("/")[2]
    folders = path.rpartition("/")[0] if is_named else path  # "smith-partners" is no listing
    # A directory's profile has the directory's menu, while a tenant's menu stays in its path.
    if _LISTING_WORD.search(folders):
        return site if len(inside - {url}) > len(outside) + 1 else None
    if _lead_to_listing(outside):
        return site if len(inside) > len(outside) else None
    if record.kind == "profile" and not (inside or is_named or among_others):
        return None  # nothing speaks for a site of its own
    is_own = record.kind == "company" and (is_named or among_others)
    return site if is_own or len(inside) >= len(outside) else None


def _query_site(url: str, page: Extraction, record: Record, others: Collection[str]) -> str | None:
    """One firm may also number its pages with a parameter. Its menu then has other values."""
    apart = sites_apart({url, *others})[url]
    for site in sorted(query_sites(url), key=lambda name: name != apart):
        inside, outside = _links_by_side(page, site)
        inside, outside = inside - {url}, outside.difference(others)
        if _lead_to_listing(outside) or _LISTING_WORD.search("/".join(segments_of(url))):
            is_own = len(inside) > len(outside)
        elif site == apart or _spells(site, record.name):
            is_own = len(inside) + 1 >= len(outside)
        else:
            is_own = len(inside) > len(outside)
        if is_own:
            return site
    return None


def _publisher_site(url: str, page: Extraction) -> str | None:
    """Return the site of a directory, or of another page with no business, that is a tenant's.

    A category of an ordinary directory has a home link to the top, and a menu that leaves it.
    """
    owner = choose_owner([page.evidence.names] if page.evidence else [], fitted_models())
    name, host = owner.name if owner.is_plain else "", subdomain_site(host_of(url))
    homes = [
        link.url
        for link in page.links
        if subdomain_site(host_of(link.url)) == host
        and (_HOME.fullmatch(link.anchor.lower()) or (name and link.anchor.startswith(name)))
    ]
    if owns_host(name, url) or any(path_site(x) == host and not query_sites(x) for x in homes):
        return None
    listed = {page.next_url, *(record.profile_url for record in page.records), url}
    for site in _possible_sites(url):
        inside, outside = (links - listed for links in _links_by_side(page, site))
        is_home = any(site in (path_site(home), *query_sites(home)) for home in homes)
        if (is_home or _spells(site, name)) and len(inside) > len(outside):
            return site
        if _TENANTS_FOLDER.fullmatch(site) and len(inside) >= len(outside):
            return site
    return None


def _possible_sites(url: str) -> Iterator[str]:
    """Yield the paths and parameters of a URL that may be a tenant's, the widest first."""
    for name in reversed(list(enclosing_names(url))):
        if "/" in name and not SECTION.fullmatch(name.rpartition("/")[2]):
            yield name


def _links_by_side(page: Extraction, site: str) -> tuple[set[str], set[str]]:
    """Return a page's links within a site, and those to the rest of its host.

    The host's front page, a platform's usual pages and the tenants beside a path count as neither.
    """
    host, parent = site.partition("/")[0], site.rpartition("/")[0]
    inside, outside = set(), set()
    for link in page.links:
        names = list(enclosing_names(link.url))
        if site in names:
            inside.add(link.url)
        elif host in names[1:] and names[0].startswith(f"{host}/"):
            is_neighbour = parent != host and parent in names
            if not (is_neighbour or _PLATFORM_PAGE.search("/".join(segments_of(link.url)))):
                outside.add(link.url)
    return inside, outside


def _lead_to_listing(links: Collection[str]) -> bool:
    return any(_LISTING_WORD.search("/".join(segments_of(link))) for link in links)


def _spells(site: str, name: str) -> bool:
    """Whether a site's last segment, or its parameter's value, is named after a business."""
    return bool(domain_named_after(name_words(name), f"{re.split('[/=]', site)[-1]}."))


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
            and (path := "/".join(segments_of(link.url)))
            and not _PLATFORM_PAGE.search(path)
        }
        is_shared = len(paths) >= SHARED_MENU_LINKS
        found += [link for path, link in paths.items() if is_shared or _LISTING_WORD.search(path)]
    return [link for link in found if link and site_of(link) == domain]
