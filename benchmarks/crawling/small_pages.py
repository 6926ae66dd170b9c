"""One large directory and many companies' own sites, in pages of a few KB.

Another process serves them on loopback as a proxy, so that each site has a name of its own. The
businesses are invented and the towns real. The directory also lists those that have a site.
"""

import asyncio
import multiprocessing
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from aiohttp import web

from benchmarks.crawling.generated_site import SYLLABLES
from whodoes.demo import build_site
from whodoes.geo import Circle
from whodoes.geo.gazetteer import gazetteer

DIRECTORY = "directory.example"
CARDS = 3
COMPANY_PAGES = ("", "about", "services", "contact")
NAME_MARK, PHONE_MARK = "zorn", "+614915"
"""Each name, host and street has the first, and each of the first 100,000 phones the second."""

_STATES = {"02": ("NSW", 2000), "07": ("VIC", 3000), "04": ("QLD", 4000)}  # by GeoNames' code
_KINDS = ("Pty Ltd", "Group", "& Sons", "Services", "Co", "Partners")
_CLAIMS = ("ISO 9001 certified.", "Established in 1987.", "Open Mon-Fri 8am-5pm.", "")


class Business(NamedTuple):
    name: str
    host: str
    offer: str
    contacts: str


class Pages:
    def __init__(self, listings: int) -> None:
        self._listings = listings
        self._offers = [business.description for business in build_site().businesses]
        towns = gazetteer().largest_in(Circle(-30, 147, 1500), 3000)
        self._towns = [
            f"{town.name} {_STATES[town.state][0]} {_STATES[town.state][1] + town.id % 900}"
            for town in towns
            if town.country == "AU" and town.state in _STATES
        ]

    def listing(self, number: int) -> str:
        cards = "".join(
            f'<div class="card"><h3>{each.name}</h3><p class="about">{each.offer}</p>'
            f'{each.contacts}<a href="http://{each.host}/">Website</a></div>'
            for each in map(self._business, range(CARDS * number, CARDS * (number + 1)))
        )
        below = range(4 * number + 1, min(4 * number + 5, self._listings))
        links = {"/": "Home"} | {f"/list/{n}": f"Members in {_word(n)}" for n in below}
        body = f"<h1>Business directory</h1><div>{cards}</div>"
        return _page("Business directory", links, body, "An invented directory")

    def company(self, number: int, page: str) -> str:
        own = self._business(number)
        body = {
            "": f"<h1>{own.name}</h1><p>Welcome. {own.offer}</p>",
            "about": "<h1>About us</h1><p>We are a family business, and proud of our team.</p>",
            "services": f"<h1>Our services</h1><p>{own.offer}</p><p>Ask us for a quote.</p>",
            "contact": f"<h1>Contact us</h1>{own.contacts}<p>info@{own.host}</p>",
        }[page]
        links = {f"/{path}": path.title() or "Home" for path in COMPANY_PAGES}
        title = f"{page.title()} | {own.name}" if page else own.name
        return _page(title, links, body, f"<p>© 2026 {own.name}</p>{own.contacts}")

    def _business(self, number: int) -> Business:
        chance, word = random.Random(number), _word(number)
        town = self._towns[int(len(self._towns) * chance.random() ** 2)]  # most are in large ones
        street = f"{chance.randint(1, 400)} {NAME_MARK.title()}{chance.choice(SYLLABLES)} Road"
        phone = f"0{int(PHONE_MARK[3:]) * 10**5 + number}"
        return Business(
            f"{word}{NAME_MARK} {chance.choice(_KINDS)}",
            host(number),
            f"{chance.choice(self._offers)} Ask for {word}. {chance.choice(_CLAIMS)}",
            f'<p class="address">{street}, {town}</p>'
            f'<p class="phone">Phone {phone[:4]} {phone[4:7]} {phone[7:]}</p>',
        )


def host(number: int) -> str:
    return f"{_word(number).lower()}{NAME_MARK}.example"


def _word(number: int) -> str:
    size = len(SYLLABLES)
    return "".join(SYLLABLES[number // size**place % size] for place in range(3)).capitalize()


def _page(title: str, links: dict[str, str], body: str, footer: str) -> str:
    menu = "".join(f'<li><a href="{path}">{text}</a></li>' for path, text in links.items())
    style = "".join(f".u{n}{{margin:{n}px}}" for n in range(80))
    return (
        f'<!doctype html><html lang="en-AU"><head><title>{title}</title><style>{style}</style>'
        f"</head><body><header><nav><ul>{menu}</ul></nav></header><main>{body}</main>"
        f"<footer>{footer}</footer></body></html>"
    )


async def _serve(listener: socket.socket, listings: int, companies: int) -> None:
    pages, numbers = Pages(listings), {host(number): number for number in range(companies)}

    async def answer(request: web.BaseRequest) -> web.Response:
        path = request.path[1:]
        if request.host == DIRECTORY and (not path or path.startswith("list/")):
            html = pages.listing(int(path.removeprefix("list/") or 0))
        elif request.host in numbers and path in COMPANY_PAGES:
            html = pages.company(numbers[request.host], path)
        else:
            return web.Response(status=404)
        return web.Response(text=html, content_type="text/html")

    runner = web.ServerRunner(web.Server(answer, access_log=None))
    await runner.setup()
    await web.SockSite(runner, listener, backlog=1024).start()
    await asyncio.Event().wait()


def _run(*arguments) -> None:
    asyncio.run(_serve(*arguments))


@contextmanager
def small_pages(listings: int, companies: int) -> Iterator[tuple[list[str], str]]:
    """Serve a directory of so many pages, and so many companies. Give the seeds and the proxy."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = multiprocessing.Process(target=_run, args=(listener, listings, companies))
        server.start()
        try:
            seeds = [f"http://{name}/" for name in (DIRECTORY, *map(host, range(companies)))]
            yield seeds, f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.kill()
