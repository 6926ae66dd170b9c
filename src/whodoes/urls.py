"""URLs as browsers read them (the WHATWG standard), and the sites that they belong to."""

import re
from functools import cache, lru_cache
from typing import Any

from ada_url import join_url

# URLs that are already in normal form, and need no parsing.
_PLAIN_PATH = re.compile(r"/(?!/)(?:[\w/~-]++|(?<!/)\.)*+(?:\?[\w=&%+.,/~-]++)?", re.ASCII)
_PLAIN = re.compile(rf"https?://(?:(?!xn--)[a-z\d-]+\.)+[a-z]+({_PLAIN_PATH.pattern})?", re.ASCII)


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


def without_credentials(url: str) -> str:
    """Return a resolved URL without its user name and password."""
    return f"{origin_of(url)}/{url.split('/', 3)[3]}" if "@" in url else url


def site_of(url: str) -> str:
    """Return the registrable domain of a resolved URL; for an IP address, that and the port."""
    return _site_of_host(host_of(url))


@lru_cache(maxsize=5_000)
def _site_of_host(host: str) -> str:
    name = host.partition(":")[0]
    if name.startswith("[") or name.rpartition(".")[2].isdigit():
        return host
    return str(_public_suffixes("xn--" in name).privatesuffix(name) or host)


@cache
def _public_suffixes(in_punycode: bool) -> Any:
    """Encoding the list takes most of the time to load it, and few hosts need that."""
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_encoded_idn=in_punycode)
