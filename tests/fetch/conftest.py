import asyncio

import pytest

from whodoes.extract import is_worth_downloading
from whodoes.fetch.addresses import AddressGuard
from whodoes.fetch.http import HttpFetcher
from whodoes.fetch.response import FetchError, Request
from whodoes.fetch.settings import FetchSettings


@pytest.fixture
def fetch_all():
    """Make requests in turn with one fetcher, and return each one's response or error.

    The first URL is the seed unless `seeds` is given. `hosts` stands in for DNS.
    """

    def run(*requests, seeds=None, hosts=None, **settings):
        requests = [
            Request(r, screen=is_worth_downloading) if isinstance(r, str) else r for r in requests
        ]
        seeds = [requests[0].url] if seeds is None else seeds

        async def look_up(host):
            return (hosts or {}).get(host, [])

        async def crawl():
            guard = AddressGuard(seeds, resolver=look_up)
            async with HttpFetcher(FetchSettings(**settings), seeds, guard) as fetcher:
                return [await outcome(fetcher.fetch(request)) for request in requests]

        return asyncio.run(crawl())

    return run


@pytest.fixture
def fetch(fetch_all):
    return lambda request, **options: fetch_all(request, **options)[0]


async def outcome(fetching):
    try:
        return await fetching
    except FetchError as error:
        return error
