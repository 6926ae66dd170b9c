"""Fetching one page outside a crawl, under robots.txt."""

from whodoes.errors import CrawlError
from whodoes.fetch.addresses import AddressGuard
from whodoes.fetch.headers import refresh_target
from whodoes.fetch.http import HttpFetcher
from whodoes.fetch.response import FetchError, Request, Response, Screen
from whodoes.fetch.robots import MAX_REDIRECTS, Robots, RobotsUnavailable, read_robots
from whodoes.fetch.settings import FetchSettings
from whodoes.urls import origin_of

_ADVICE = "Check the address, or save the page from a browser and give the file."


async def fetch_page(url: str, screen: Screen) -> Response:
    """Follow redirects to a page, obeying robots.txt at each step, or raise `CrawlError`."""
    robots: dict[str, Robots] = {}
    async with HttpFetcher(FetchSettings(), [url], AddressGuard([url])) as fetcher:
        for _ in range(1 + MAX_REDIRECTS):
            origin = origin_of(url)
            try:
                if origin not in robots:
                    robots[origin] = Robots(await read_robots(fetcher.fetch, origin))
                if not robots[origin].allows(url):
                    raise CrawlError(
                        f"The robots.txt of {origin} forbids this page. Ask its owner."
                    )
                response = await fetcher.fetch(Request(url, screen=screen))
            except (FetchError, RobotsUnavailable) as error:
                raise CrawlError(f"Cannot fetch from {origin}: {error}. {_ADVICE}") from error
            is_page = 200 <= response.status < 300
            target = refresh_target(response) if is_page else response.target
            if is_page and not target:
                return response
            if not target:
                raise CrawlError(f"{origin} answered {response.status}. {_ADVICE}")
            url = target
    raise CrawlError(f"{origin} redirects more than {MAX_REDIRECTS} times. {_ADVICE}")
