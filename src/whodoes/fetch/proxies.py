"""Which proxy, if any, a request goes through."""

import urllib.request
from ipaddress import ip_address

from yarl import URL

from whodoes.errors import UsageError
from whodoes.fetch.settings import proxy_url


class Proxies:
    """The proxy that the user gave, or else those of the environment."""

    def __init__(self, given: str | None) -> None:
        self._given = proxy_url(given) if given else None
        self._environment = urllib.request.getproxies_environment()

    def for_url(self, url: URL) -> URL | None:
        if self._given:
            return self._given
        key = url.scheme if url.scheme in self._environment else "all"
        if key not in self._environment or urllib.request.proxy_bypass(url.raw_authority):
            return None
        try:
            proxy = proxy_url(self._environment[key])
        except UsageError as error:
            if _is_loopback(url):
                return None
            raise UsageError(f"{key.upper()}_PROXY cannot be used. {error}") from None
        # A proxy on another machine cannot reach this one's loopback.
        return None if _is_loopback(url) and not _is_loopback(proxy) else proxy


def _is_loopback(url: URL) -> bool:
    try:
        return ip_address(url.host or "").is_loopback
    except ValueError:
        return url.host == "localhost"
