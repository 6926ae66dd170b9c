"""What the fetcher's checks cost beside a bare aiohttp session, on a server in another process."""

import asyncio
import gzip
import multiprocessing
import socket
import time

import aiohttp
from aiohttp import web

from benchmarks.common import parser
from whodoes.fetch.addresses import AddressGuard
from whodoes.fetch.http import HttpFetcher
from whodoes.fetch.response import Request
from whodoes.fetch.settings import FetchSettings

ROUNDS, REQUESTS = 5, 500
PAGE = "".join(f"<li><a href=/firm/{n}>Haulier {n}</a> tippers for hire" for n in range(1500))


def serve(listener: socket.socket) -> None:
    packed = gzip.compress(PAGE.encode())

    async def page(request: web.Request) -> web.Response:
        return web.Response(
            body=packed, content_type="text/html", headers={"Content-Encoding": "gzip"}
        )

    app = web.Application()
    app.router.add_get("/", page)
    web.run_app(app, sock=listener, print=None)


async def measure(url: str) -> None:
    async with (
        aiohttp.ClientSession() as session,
        HttpFetcher(FetchSettings(), [url], AddressGuard([url])) as fetcher,
    ):

        async def bare() -> bytes:
            async with session.get(url) as response:
                return await response.read()

        async def ours() -> bytes:
            return (await fetcher.fetch(Request(url))).body

        best = {bare: float("inf"), ours: float("inf")}
        for get in [bare, ours] * ROUNDS:
            started = time.process_time()
            for _ in range(REQUESTS):
                assert len(await get()) == len(PAGE)
            best[get] = min(best[get], (time.process_time() - started) / REQUESTS * 1000)
    print(f"A page of {len(PAGE) // 1000} KB, sent as gzip:")
    print(f"aiohttp {best[bare]:.2f} ms, HttpFetcher {best[ours]:.2f} ms")
    print(f"ratio {best[ours] / best[bare]:.2f}")


if __name__ == "__main__":
    parser(__doc__).parse_args()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = multiprocessing.Process(target=serve, args=(listener,), daemon=True)
        server.start()
        asyncio.run(measure(f"http://127.0.0.1:{listener.getsockname()[1]}/"))
