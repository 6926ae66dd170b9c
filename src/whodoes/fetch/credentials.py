"""The user's headers, passwords and cookies, and the origins to which they may be sent."""

from base64 import b64encode
from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import unquote_to_bytes

import ada_url
from aiohttp import CookieJar
from yarl import URL

from whodoes.urls import origin_of, site_of

_MAX_COOKIE_SITES = 2000


class Credentials:
    """The user's headers and the seeds' passwords, for the seeds' origins; each site's cookies."""

    def __init__(self, seeds: Iterable[str], headers: Mapping[str, str]) -> None:
        self._headers: dict[str, dict[str, str]] = {}
        for seed in map(ada_url.URL, seeds):
            own = {name.lower(): value for name, value in headers.items()}
            if seed.username or seed.password:
                login = unquote_to_bytes(f"{seed.username}:{seed.password}")
                own["authorization"] = f"Basic {b64encode(login).decode()}"
            for origin in (seed.origin, f"https://{seed.host}"):
                self._headers.setdefault(origin, {}).update(own)
        # A jar for each site, so that no site can set or crowd out another's cookies.
        self._jars: OrderedDict[str, CookieJar] = OrderedDict()

    def headers_for(self, url: URL, asked_by: str | None = None) -> dict[str, str]:
        """`asked_by` is the origin of the page whose script makes the request."""
        site = site_of(origin := origin_of(str(url)))
        if asked_by and site_of(asked_by) != site:
            return {}  # or any rendered page could act as the user on a seed's site
        headers = dict(self._headers.get(origin, {}))
        if jar := self._jars.get(site):
            self._jars.move_to_end(site)
            given = [pair.strip() for pair in headers.get("cookie", "").split(";") if pair.strip()]
            if kept := jar.filter_cookies(url):
                pairs = [pair for pair in given if pair.partition("=")[0] not in kept]
                pairs += [f"{name}={cookie.coded_value}" for name, cookie in kept.items()]
                headers["cookie"] = "; ".join(pairs)
        return headers

    def keep_cookies(self, url: URL, set_cookie: Sequence[str]) -> None:
        # A cookie that could not be sent back would make every later request fail.
        if not (lines := [line for line in set_cookie if line.isprintable()]):
            return
        if (site := site_of(str(url))) not in self._jars:
            # "Unsafe" only means that hosts given as IP addresses may set cookies too.
            self._jars[site] = CookieJar(unsafe=True, quote_cookie=False)
            if len(self._jars) > _MAX_COOKIE_SITES:
                self._jars.popitem(last=False)
        self._jars[site].update_cookies_from_headers(lines, url)
