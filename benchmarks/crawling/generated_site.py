"""Generated directories for the crawl benchmarks, served on loopback by another process.

A page has about 80 KB, 20 businesses that no other page has, 150 links and no structured data.
"""

import asyncio
import multiprocessing
import random
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from aiohttp import web

from whodoes.demo import build_site

RECORDS, LINKS = 20, 150

SYLLABLES = [a + b for a in "bcdfghklmnprstvw" for b in ("an", "el", "or", "ing", "ay", "ot")]
_KINDS = ("Pty Ltd", "Group", "& Sons", "Services", "Co", "Partners")
_STREETS = ("Street", "Road", "Avenue", "Drive", "Lane")
_TOWNS = ("Fable Bay NSW 2992", "Mockingvale NSW 2998", "Sample Creek NSW 2993")
_STYLE = "".join(f".u{n}{{margin:{n}px;padding:{n % 7}px;color:#{n:06x}}}" for n in range(600))
_SCRIPT = "".join(f"function f{n}(a,b){{return a*{n}+b.length}};" for n in range(560))
_ICON = '<svg viewBox="0 0 24 24" class="icon"><path d="' + "M4 4h16v16H4z " * 12 + '"/></svg>'


class Directory:
    def __init__(self, size: int) -> None:
        self._size = size
        self._offers = [business.description for business in build_site().businesses]

    def page(self, host: int, number: int) -> str:
        chance = random.Random(host * 10**9 + number)
        first = (host * self._size + number) * RECORDS
        cards = "".join(self._card(chance, first + place) for place in range(RECORDS))
        menu = [(n % self._size, f"Section {SYLLABLES[n]}") for n in range(90)]
        more = [(chance.randrange(self._size), f"More in {_word(chance)}") for _ in range(39)]
        return (
            f'<!doctype html><html lang="en-AU"><head><title>Business directory, page {number}'
            f"</title><style>{_STYLE}</style><script>{_SCRIPT}</script></head><body>"
            f"<header><nav>{_list(menu)}</nav></header><main><h1>Business directory</h1>"
            f'<div class="results">{cards}</div>'
            f'<a class="next" href="/list/{(number + 1) % self._size}">Next</a></main>'
            f"<aside>{_list(more)}</aside><footer>An invented directory</footer></body></html>"
        )

    def _card(self, chance: random.Random, number: int) -> str:
        brand = _word(chance), _word(chance)
        street = f"{chance.randint(1, 400)} {_word(chance)} {chance.choice(_STREETS)}"
        town = chance.choice(_TOWNS)
        return (
            f'<div class="card u1 u2"><div class="top"><h3 class="name">{" ".join(brand)} '
            f'{chance.choice(_KINDS)}</h3></div><div class="body">'
            f'<p class="about">{chance.choice(self._offers)} Based in {_word(chance)}.</p>'
            f'<p class="row">{_ICON}<span class="address">{street}, {town}</span></p>'
            f'<p class="row">{_ICON}<span class="phone">(02) 9{number // 10**4 % 1000:03} '
            f'{number % 10**4:04}</span></p><p class="row">{_ICON}<a class="site" '
            f'href="https://www.{"".join(brand).lower()}.example/">Website</a></p></div></div>'
        )


def _word(chance: random.Random) -> str:
    return "".join(chance.sample(SYLLABLES, 2)).capitalize()


def _list(links: list[tuple[int, str]]) -> str:
    items = (f'<li class="u3"><a href="/list/{to}">{text}</a></li>' for to, text in links)
    return f"<ul>{''.join(items)}</ul>"


async def _serve(listeners: list[socket.socket], size: int, latency: float) -> None:
    directory = Directory(size)
    hosts = {listener.getsockname()[1]: host for host, listener in enumerate(listeners)}

    async def page(request: web.Request) -> web.Response:
        await asyncio.sleep(latency)
        html = directory.page(hosts[request.url.port], int(request.match_info["number"]))
        return web.Response(text=html, content_type="text/html")

    app = web.Application()
    app.router.add_get("/list/{number}", page)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    for listener in listeners:
        await web.SockSite(runner, listener).start()
    await asyncio.Event().wait()


def _run(*arguments) -> None:
    asyncio.run(_serve(*arguments))


@contextmanager
def directories(hosts: int, size: int, latency: float = 0) -> Iterator[list[str]]:
    """Serve `size` pages on each of several ports, and give their first pages' URLs."""
    with ExitStack() as stack:
        listeners = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(hosts)
        ]
        server = multiprocessing.Process(target=_run, args=(listeners, size, latency), daemon=True)
        server.start()
        stack.callback(server.kill)
        yield [f"http://127.0.0.1:{listener.getsockname()[1]}/list/0" for listener in listeners]
