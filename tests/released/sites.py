"""The invented sites from which the sample catalog is crawled."""

import asyncio
import re

from tests.support.directory import COLD, PLUMBING, card, listing, name, page
from tests.support.server import Reply
from whodoes.fetch.response import Request, Response
from whodoes.fetch.warc import ArchivingFetcher
from whodoes.urls import origin_of

FIRST, SECOND, THIRD, GONE, GUILD, FIRM = (
    f"https://{host}.example/"
    for host in ("directory", "members", "register", "gone", "guild", "quokkaline")
)
LIVE = "http://live.example/"
FIRM_NAME = "Quokkaline Freight Pty Ltd"
RULES = f'[[site]]\nurl = "{GUILD}*"\n\n[site.custom]\n"Fleet size" = "p.fleet"\n'

_HEADERS = {"etag": '"1"', "last-modified": "Mon, 05 Jan 2026 09:00:00 GMT"}


def chilled(number, **fields):
    return card(number, f"Refrigerated freight. Frozen food haulage. Depot {number}.", **fields)


def moving(number, **fields):
    return card(number, f"Furniture removals and household moving with {number} vans.", **fields)


def _directories(later):
    """Later, one business has a new phone, two have left and one has joined."""
    changing = [chilled(3, phone="(02) 5550 9999"), chilled(7)] if later else map(chilled, (3, 4))
    plumbers = [card(n, f"{PLUMBING} Van {n}.") for n in range(20, 24)]
    fridges = card(5, "Repairs to refrigerated display cabinets in shops.")
    menu = ["/movers", "/trades", "/old", "/missing", "/private/", "https://elsewhere.example/"]
    return {
        f"{FIRST}robots.txt": "User-agent: *\nDisallow: /private/\n",
        FIRST: listing([*map(chilled, (0, 1, 2, 6)), fridges, *changing], menu),
        f"{FIRST}movers": listing(moving(n, profile=f"/{n}") for n in range(10, 16 - later)),
        **{f"{FIRST}{n}": _profile(n) for n in range(10, 16)},
        f"{FIRST}trades": listing([*plumbers, *(card(n, "Gondola rides") for n in (24, 25))]),
        f"{FIRST}old": (301, {"location": "/movers"}),
        f"{FIRST}missing": (404, {}),
        SECOND: listing([chilled(0), chilled(1), moving(10), moving(30)], ["/old"]),
        f"{SECOND}old": (301, {"location": "/new"}),
        f"{SECOND}new": page("We have moved."),
        GONE: listing(map(moving, range(40, 43))),
    }


def _register():
    """A site that is large enough to be left half read."""
    trades = ("refrigerated-freight", "coal-mining")
    menu = "".join(
        f'<p><a href="/{trade}/{n}">{trade.replace("-", " ").capitalize()} {n}</a></p>'
        for n in range(8)
        for trade in trades
    )
    pages = {THIRD: page(menu)}
    for n in range(8):
        pages[f"{THIRD}{trades[0]}/{n}"] = listing(chilled(50 + 3 * n + k) for k in range(3))
        coal = (card(80 + 3 * n + k, f"Underground coal mining at pit {k}.") for k in range(3))
        pages[f"{THIRD}{trades[1]}/{n}"] = listing(coal)
    return pages


def _profile(number):
    return page(
        f"<h1>{name(number)}</h1><p>Furniture removals and household moving with {number} vans.</p>"
        f"<p>{number + 1} Wharf Street, Fable Bay NSW 2992</p><p>Phone: (02) 5550 {number:04}</p>"
        f'<p class="fleet">{number} vans</p>',
        title=name(number),
    )


def _guild(later):
    """Later, the second page is barred, one of its members is on the first under a new name, and a
    profile has lost its text.
    """
    first = [moving(n, profile=f"/member/{n}") for n in (110, 111, 112)]
    pages = {f"{GUILD}member/{n}": _profile(n) for n in (110, 111, 112)}
    pages[f"{GUILD}2"] = listing(map(moving, (113, 114, 115)))
    if later:
        first.append(moving(113, name="Polar Logistics", profile="/member/113"))
        pages[f"{GUILD}2"] = 403, {}
        pages[f"{GUILD}member/111"] = re.sub("<p>Furn.*?</p>|<p>Phone.*?</p>", "", _profile(111))
    total = "<p>Showing 1 - 3 of 6 results</p>"
    pages[GUILD] = listing([total, *first], ["/app", "/terms"], next_url="/2")
    pages[f"{GUILD}app"] = '<html><body><div id="root"></div><script src="/app.js"></script>'
    pages[f"{GUILD}terms"] = page("Terms", head='<meta name="robots" content="noindex">')
    return pages


def _firm():
    """A company's own site, with two offices, also served with "www"."""
    twin = FIRM.replace("//", "//www.")
    menu = (
        f'<a href="/contact">Contact</a> <a href="/cold">Cold storage</a> <a href="{twin}">Home</a>'
    )

    def own(body):
        return (
            f'<html lang="en-AU"><title>{FIRM_NAME}</title><header><nav>{menu}</nav></header>'
            f"<main>{body}</main><footer><p>© 2026 {FIRM_NAME}. ABN 51 824 753 556</p>"
            '<a href="https://www.facebook.com/quokkaline.example">Facebook</a></footer>'
        )

    home = own(
        f"<h1>{FIRM_NAME}</h1><p>We offer {COLD} Established in 1987.</p>"
        "<p>We are ISO 9001 certified.</p>"
    )
    contact = own(
        "<h1>Contact us</h1><h2>Head office</h2><p>4 Kiln Road, Geelong VIC 3220</p>"
        "<p>Phone: (03) 5550 4001</p><p>Email: office@quokkaline.example</p>"
        "<h2>Ballarat depot</h2><p>9 Mill Lane, Ballarat VIC 3350</p><p>Phone: (03) 5550 4002</p>"
        "<p>Opening hours: Monday to Friday 8am - 5pm</p>"
    )
    storage = own("<h1>Cold storage</h1><p>Pallets are kept chilled or frozen for you.</p>")
    pages = {"": home, "contact": contact, "cold": storage}
    return {host + path: text for host in (FIRM, twin) for path, text in pages.items()}


def live_site():
    """What no archive replays: a cookie, and a server that asks the crawler to stay away."""
    busy = LIVE.replace("//", "//busy.")
    return {
        LIVE: Reply(page("Welcome", ["/a", busy]), headers={"Set-Cookie": "session=1"}),
        f"{LIVE}a": page("Welcome", ["/b"]),
        busy: Reply("Busy", 503, {"Retry-After": "86400"}),
    }


class _Sites:
    def __init__(self, pages):
        self.pages = pages

    async def fetch(self, request):
        found = self.pages.get(request.url, (404, {}))
        if isinstance(found, tuple):
            return Response(request.url, *found)
        kind = "text/plain" if request.url.endswith(".txt") else "text/html"
        extra = _HEADERS if request.url == FIRM else {}
        return Response(request.url, 200, {"content-type": kind, **extra}, found.encode())


def write_archive(path, *, later):
    pages = _directories(later) | _register() | _guild(later) | _firm()

    async def write():
        robots = (f"{origin_of(url)}/robots.txt" for url in pages)
        async with ArchivingFetcher(_Sites(pages), path) as fetcher:
            for url in dict.fromkeys([*pages, *robots]):
                await fetcher.fetch(Request(url))

    asyncio.run(write())
    return path
