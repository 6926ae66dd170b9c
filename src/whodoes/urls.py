"""URLs as browsers read them (the WHATWG standard), and the sites that they belong to."""

import re
from functools import cache, lru_cache
from typing import Any

from ada_url import join_url

# URLs that are already in normal form, and need no parsing.
_PLAIN_PATH = re.compile(r"/(?!/)(?:[\w/~-]++|(?<!/)\.)*+(?:\?[\w=&%+.,/~-]++)?", re.ASCII)
_PLAIN = re.compile(rf"https?://(?:(?!xn--)[a-z\d-]+\.)+[a-z]+({_PLAIN_PATH.pattern})?", re.ASCII)

_LANGUAGE = """(?: ar|at|au|be|bg|br|ca|ch|cn|cs|cz|da|de|dk|el|en|es|et|eu|fi|fr|gb|he|hi|hr|hu|id
    |ie|in|it|ja|jp|ko|kr|lt|lv|mx|nb|nl|no|nz|pl|pt|ro|ru|se|sk|sl|sv|th|tr|tw|uk|us|vi|vn|za|zh
    ) (?:[-_][a-z]{2})?"""
LISTING_WORDS = """members?(?:hip)? | (?:member|business)?-?director(?:y|ies)
    | listings? | profiles?
    | find(?:er|-.+|a.+)? | search | list | regist(?:er|ry) | companies | business(?:es)? | firms
    | suppliers? | vendors? | providers? | partners? | dealers? | exhibitors? | catalog(?:ue)?
    | categor(?:y|ies) | mitglieder | verzeichnis | firmen | suche | annuaire | membres | adherents
    | directorio | socios | empresas | associados | soci | aziende | leden"""
SECTION = re.compile(
    rf"""(?: {_LANGUAGE} | {LISTING_WORDS} | www | web | m | mobile | amp | secure | app | api | my
    | portal | shop | store | blog | news | events? | jobs | careers | support | help | docs | info
    | forum | community | static | cdn | media | files | services? | products? | locations?
    | home | index | default | welcome | start | about(?:-?us)? | contacts?(?:-?us)? | team
    | kontakt | impressum | imprint | ueber-uns | contacto | contatti | page
    ) \d* (?:\.\w+)?""",
    re.VERBOSE,
)
"""A subdomain's label, or a path's segment, that names a part of a site and not its owner."""

_TRACKING_PARAMETER = re.compile(
    r"""(?: utm_\w+ | (?:g|d|fb|ms|y|tw|tt)clk?id | [gw]braid | gad_source | srsltid | igshid
          | mc_[ce]id | _g[al] | _hs(?:enc|mi) | mkt_tok | (?:pk|mtm)_(?:campaign|source|medium|kwd)
          | (?:j|php|asp)?sess(?:ion)?_?id | aspsessionid\w+ | cfid | cftoken | oscsid | zenid
        ) (?:=.*)?
        # These names also mean "supplier id" and the like, so the value must look like a token.
      | (?:sid|session) = (?=.*\d)(?=.*[a-z]) [a-z0-9]{20,}""",
    re.VERBOSE | re.IGNORECASE,
)

HOSTED_SITE = re.compile(r"sites\.google\.com/(?:view|site)/[^/?]+")
"""One owner's site under a builder's own host, without the scheme."""

# Site builders that the public suffix list lacks. Those that are missing here still get their own
# sites in a crawl; this list also lets a page's reader tell their tenants' links apart.
_BUILDERS = frozenset({
    "wordpress.com", "weebly.com", "squarespace.com", "wildapricot.org", "jimdo.com",
    "jimdofree.com", "jimdosite.com", "godaddysites.com", "business.site", "site123.me",
    "mystrikingly.com", "webnode.com", "webnode.page", "tumblr.com", "substack.com", "webs.com",
    "clubexpress.com", "memberclicks.net", "over-blog.com", "tilda.ws",
})  # fmt: skip


def resolve(base: str, href: str) -> str | None:
    """Return the absolute HTTP(S) URL that `href` names, without its fragment, or None."""
    if plain := _PLAIN.fullmatch(href):
        return href if plain[1] else f"{href}/"
    try:
        url: str = join_url(base, href)
    except ValueError:
        return None
    return url.partition("#")[0] if url.startswith(("http://", "https://")) else None


def resolve_rooted(origin: str, href: str) -> str | None:
    """Resolve a link that starts at the root, or is absolute. `origin` is in normal form."""
    return origin + href if _PLAIN_PATH.fullmatch(href) else resolve(origin, href)


def origin_of(url: str) -> str:
    """Return the scheme, host and port of a resolved URL, as in "https://example.com:8443"."""
    scheme, _, authority = url.split("/", 3)[:3]
    return f"{scheme}//{authority.rpartition('@')[2]}"


def host_of(url: str) -> str:
    """Return the host of a resolved URL, with its port unless that is the usual one."""
    return url.split("/", 3)[2].rpartition("@")[2]


def without_tracking(url: str) -> str:
    """Return a URL without the parameters that name a campaign, a click or a session."""
    base, _, query = url.partition("?")
    kept = "&".join(x for x in query.split("&") if x and not _TRACKING_PARAMETER.fullmatch(x))
    return f"{base}?{kept}" if kept else base


def without_credentials(url: str) -> str:
    """Return a resolved URL without its user name and password."""
    return f"{origin_of(url)}/{url.split('/', 3)[3]}" if "@" in url else url


def is_language(segment: str) -> bool:
    """Whether a path's segment names a language, as "de" and "en-gb" do."""
    return bool(re.fullmatch(_LANGUAGE, segment, re.VERBOSE))


def is_builder(domain: str) -> bool:
    """Whether a domain is known to give its subdomains to other owners."""
    return domain in _BUILDERS


def site_of(url: str) -> str:
    """Return the registrable domain of a resolved URL; for an IP address, that and the port.

    A known builder's subdomain counts as a domain. A catalog's sites may be narrower than this.
    """
    return _site_of_host(host_of(url))


@lru_cache(maxsize=5_000)
def _site_of_host(host: str) -> str:
    name = host.partition(":")[0]
    if name.startswith("[") or name.rpartition(".")[2].isdigit():
        return host
    domain = str(_public_suffixes("xn--" in name).privatesuffix(name) or host)
    if domain in _BUILDERS and name not in (domain, f"www.{domain}"):
        return f"{name.removesuffix(f'.{domain}').rpartition('.')[2]}.{domain}"
    return domain


@lru_cache(maxsize=5_000)
def subdomain_site(host: str) -> str:
    """Return a host without the leading labels that name sections, such as "shop" or "de"."""
    domain = site_of(f"http://{host}/")
    if domain == host:
        return host
    labels = host.partition(":")[0].removesuffix(".").removesuffix(domain).split(".")[:-1]
    while labels and SECTION.fullmatch(labels[0]):
        del labels[0]
    return ".".join([*labels, domain])


@cache
def _public_suffixes(in_punycode: bool) -> Any:
    """Encoding the list takes most of the time to load it, and few hosts need that."""
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_encoded_idn=in_punycode)
