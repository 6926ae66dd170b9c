"""A directory for the soak. It grows until it is closed, and fails in seeded ways."""

import gzip
import random
import socket
import struct
import time
from collections import Counter

from tests.support.directory import card, listing, name
from tests.support.server import Reply, Site, redirect
from whodoes.demo import build_site

RECORDS = 10
TIMEOUT = 3
"""A stall lasts longer than this many seconds."""

_AHEAD = 30
_FAULTS = ("500", "503", "429", "reset", "silence", "stall", "cut", "cut chunks", "cut gzip")
_SYLLABLES = ("bar", "del", "fin", "gor", "hal", "kem", "lun", "mor", "pel", "tan")
_OFFERS = [business.description for business in build_site().businesses]


class FaultyDirectory:
    """Each page repeats the last business of the page before, which must not be stored twice."""

    def __init__(self, place: int, seed: int) -> None:
        self.faults = Counter()
        self.is_open = True
        self._first = place * 10**6
        self._seed = f"{seed} {place}"
        self._last_page = 0
        self._asked = Counter()
        self._served = set()
        self.server = Site({"*": self._answer, "/sitemap.xml": Reply("not found", 404)})
        self.seed_url = f"{self.server.origin}/list/0"

    def pages(self) -> list[str]:
        return [f"{self.server.origin}/list/{page}" for page in range(self._last_page + 1)]

    def businesses(self) -> list[tuple[str, str]]:
        """Return each one's name, and the last eight digits of its phone."""
        numbers = range(self._first, self._first + (self._last_page + 1) * RECORDS + 1)
        return [(name(number), f"9{number:07}") for number in numbers]

    def _answer(self, handler):
        path = handler.path
        _, folder, page = path.split("/")
        chance = random.Random(f"{self._seed} {path}")
        # Three failures in a row put a page off until the next run.
        failures = chance.choices(range(4), (94, 4, 1.5, 0.5))[0]
        faults = chance.choices(_FAULTS, k=failures)[self._asked[path] :]
        self._asked[path] += 1
        if faults:
            self.faults[faults[0]] += 1
            return _fail(handler, faults[0], self._page(int(page)).encode())
        if folder == "moved":
            self.faults["redirect"] += 1
            return redirect(f"/list/{page}", chance.choice((301, 302, 307, 308)))
        self._served.add(page)
        return self._page(int(page))

    def _page(self, page: int) -> str:
        if self.is_open:
            self._last_page = max(self._last_page, page + 1, len(self._served) + _AHEAD)
        chance = random.Random(f"{self._seed} {page}")
        first = self._first + page * RECORDS
        near = (max(0, page + chance.randint(-100, _AHEAD)) for _ in range(20))
        links = [_path(other) for other in near if other <= self._last_page]
        onward = _path(page + 1) if page < self._last_page else None
        return listing(map(_card, range(first, first + RECORDS + 1)), links, next_url=onward)


def _path(page: int) -> str:
    return f"/{'moved' if page % 20 == 7 else 'list'}/{page}"


def _card(number: int) -> str:
    offer = f"{random.Random(number).choice(_OFFERS)} Depot D{number:x}Z."
    street = "".join(_SYLLABLES[int(digit)] for digit in str(number // 900)).capitalize()
    address = f"{number % 900 + 1} {street} Street, Fable Bay NSW 2992"
    phone = f"(02) 9{number // 10**4:03} {number % 10**4:04}"
    return card(number, offer, phone=phone, address=address)


def _fail(handler, fault: str, body: bytes) -> Reply | None:
    if fault.isdigit():
        return Reply("Try later", int(fault), {} if fault == "500" else {"Retry-After": "2"})
    framing = b"Content-Length: %d\r\n\r\n" % len(body)
    if fault == "cut chunks":
        framing = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n" % len(body)
    elif fault == "cut gzip":
        framing, body = b"Content-Encoding: gzip\r\nConnection: close\r\n\r\n", gzip.compress(body)
    if fault != "silence":
        head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
        handler.wfile.write(head + framing + body[: len(body) // 2])
    if fault in ("silence", "stall"):
        time.sleep(TIMEOUT + 2)
    elif fault == "reset":
        handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        handler.connection.close()
    return None
