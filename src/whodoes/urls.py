"""URLs as browsers read them (the WHATWG standard), and the sites that they belong to."""

from functools import cache, lru_cache
from typing import Any

from ada_url import URL, HostType, join_url


def resolve(base: str, href: str) -> str | None:
    """Return the absolute HTTP(S) URL that `href` names, without its fragment, or None."""
    try:
        url: str = join_url(base, href)
    except ValueError:
        return None
    return url.partition("#")[0] if url.startswith(("http://", "https://")) else None


def origin_of(url: str) -> str:
    """Return the scheme, host and port of a resolved URL, as in "https://example.com:8443"."""
    scheme, _, authority = url.split("/", 3)[:3]
    return f"{scheme}//{authority.rpartition('@')[2]}"


def host_of(url: str) -> str:
    """Return the host of a resolved URL, with its port unless that is the usual one."""
    return url.split("/", 3)[2].rpartition("@")[2]


def site_of(url: str) -> str:
    """Return the registrable domain of a resolved URL; for an IP address, that and the port."""
    return _site_of_origin(origin_of(url))


@lru_cache(maxsize=10_000)
def _site_of_origin(origin: str) -> str:
    url = URL(origin)
    if url.host_type != HostType.DEFAULT:
        return str(url.host)
    return str(_public_suffixes().privatesuffix(url.hostname) or url.host)


@cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
