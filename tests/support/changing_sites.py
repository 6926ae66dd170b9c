"""A directory and a company's own site that change at random, and know what is true of them."""

from dataclasses import dataclass, field
from itertools import count

from tests.support.server import Reply, redirect

_SURNAMES = """
    Abernethy Blakemore Carmody Dunleavy Ellwood Fairbairn Galbraith Hargreaves Ingleby Jarrold
    Kilbride Lindqvist Maddern Northcott Oakeshott Pemberton Quigley Rothwell Stanhope Thackeray
    Underhill Vickery Wetherall Yardley Zielinski Ashdown Bramwell Cresswell Dimmock Everingham
    Fenwick Goodacre Hollis Illingworth Jessop Kendrick Loxton Merriman Nettleton Ormsby Prentice
    Radcliffe Sheridan Tolhurst Upjohn Varley Whitlock Youngman Applegate Birtles Cottrell Delaney
    Eastlake Farquhar Gilchrist Haddock Isherwood Jolliffe Kavanagh Lockyer Mulvaney Naismith
"""
_TRADES = {
    "Freight": "Refrigerated freight and chilled trucking",
    "Removals": "Furniture removals and household moving",
    "Towing": "Vehicle towing with our own tow trucks",
    "Plumbing": "Blocked drains, hot water systems and leaking taps",
}
_CUSTOMERS = ["farms", "shops", "families", "builders", "schools", "hotels", "clinics", "wineries"]
_STREETS = ["Wharf Street", "Kiln Road", "Station Street", "Mill Lane", "Quarry Road"]
_HOME = '<a href="/">Home</a>'
_CARDS = [
    (
        "<div>{}</div>",
        '<div class="card"><h3>{title}</h3><p class="about">{b.text}</p>'
        '<p class="where">{b.address}</p><p class="phone">{b.phone}</p></div>',
    ),
    (
        '<ul class="results">{}</ul>',
        '<li class="member"><h2>{title}</h2><address>{b.address}</address>'
        "<span>Phone: {b.phone}</span><p>{b.text}</p></li>",
    ),
    (
        "<section>{}</section>",
        "<article><header><h4>{title}</h4></header><div>{b.text}</div>"
        '<footer><div class="tel">Tel. {b.phone}</div><div>{b.address}</div></footer></article>',
    ),
]


def _page(title, body, header="", footer=""):
    return (
        f'<!doctype html><html lang="en-AU"><head><title>{title}</title></head><body>'
        f"<header>{header}</header><main>{body}</main><footer>{footer}</footer></body></html>"
    )


_ADVERTS = "".join(
    f'<div class="card"><h3><a href="/ad/{word}">{word} deals</a></h3><p>Best offers.</p></div>'
    for word in ("Insurance", "Flight", "Hosting", "Credit")
)
OUTAGES = {
    "maintenance": _page("Maintenance", f"<h1>Down for maintenance</h1><p>Back soon.</p>{_HOME}"),
    "login": _page("Log in", f'<form><input name="user"><input type="password"></form>{_HOME}'),
    "rate limit": _page("Slow down", f"<p>Zu viele Anfragen. Bitte warten Sie.</p>{_HOME}"),
    "parked": _page("Buy this domain", f"<h1>This domain is for sale</h1>{_ADVERTS}"),
    "blank": "",
    "403": Reply("Forbidden", 403),
    "404": Reply("Not found", 404),
    "503": Reply("Unavailable", 503),
    "dropped connection": lambda _: None,
    "redirect": redirect("/down"),
}
_REMOVED = {
    "404": Reply("Not found", 404),
    "410": Reply("Gone", 410),
    "redirect": redirect("/", 301),
    "not found with 200": _page("Not found", f"<h1>Listing not found</h1>{_HOME}"),
}


@dataclass(eq=False)
class Business:
    number: int
    name: str
    text: str
    phone: str
    address: str
    names: set[str] = field(default_factory=set)
    """All that it has had."""

    def __repr__(self):
        return self.name


class Businesses:
    """Invents businesses and their changes. No two share a surname, a phone or an address."""

    def __init__(self, random):
        self.all = []
        self._random = random
        self._surnames = _SURNAMES.split()
        random.shuffle(self._surnames)
        self._numbers = count(11)

    def new(self):
        trade = self._random.choice(list(_TRADES))
        customers = " and ".join(self._random.sample(_CUSTOMERS, 2))
        text = f"{_TRADES[trade]} for {customers}, since {1950 + len(self.all)}."
        name = f"{self._surnames.pop()} {trade} Pty Ltd"
        self.all.append(Business(len(self.all), name, text, self._phone(), self._address(), {name}))
        return self.all[-1]

    def named(self, name):
        return next((each for each in self.all if name in each.names), None)

    def change(self, business):
        surname, trade, *rest = business.name.split()
        match self._random.choice(["legal form", "longer name", "new name", "phone", "address"]):
            case "legal form":
                business.name = f"{surname} {trade}{'' if rest else ' Pty Ltd'}"
            case "longer name":
                business.name = f"{surname} {trade} {'Services' if 'Group' in rest else 'Group'}"
            case "new name":
                business.name = f"{self._surnames.pop()} {trade}"
            case "phone":
                business.phone = self._phone()
            case "address":
                business.address = self._address()
        business.names.add(business.name)

    def _phone(self):
        return f"(02) 5550 {next(self._numbers) * 37 + 1000}"

    def _address(self):
        return f"{next(self._numbers)} {self._random.choice(_STREETS)}, Fable Bay NSW 2992"


class ChangingSite:
    def __init__(self, random, serve, members):
        self.members = members
        self.outage = None
        """Its kind, and the one path that it affects, or None for all."""
        self._random = random
        self._published = {}
        self._old_pages = random.choice([*_REMOVED, "stay online"])
        self.server = serve({})
        self.name = self.server.origin.partition("//")[2]
        self.redesign()

    def publish(self):
        pages = self._pages()
        for path in self._published.keys() - pages.keys():
            stays = self._old_pages == "stay online" and path.startswith("/member/")
            removed = _REMOVED.get(self._old_pages, _REMOVED["404"])
            pages[path] = self._published[path] if stays else removed
        self._published = pages
        self.server.pages = {**pages, "/down": OUTAGES["maintenance"]}
        if self.outage:
            kind, path = self.outage
            self.server.pages |= dict.fromkeys([path] if path else [*pages, "*"], OUTAGES[kind])

    def fail(self):
        path = self._random.choice(list(self._pages())) if self._random.random() < 0.5 else None
        self.outage = self._random.choice(list(OUTAGES)), path


class Directory(ChangingSite):
    def __init__(self, random, serve, members):
        self.has_profiles = random.random() < 0.6
        self._named_profiles = random.random() < 0.5
        super().__init__(random, serve, members)

    def __repr__(self):
        return f"directory({self._listing}, {self._size} a page, old pages: {self._old_pages})"

    def redesign(self):
        self._cards = self._random.choice(_CARDS)
        self._size = self._random.choice([3, 4, 5])
        self._listing = self._random.choice(["/", "/members", "/directory"])
        self._numbered_pager = self._random.random() < 0.5

    def profile_path(self, business):
        slug = business.name.lower().replace(" ", "-")
        return f"/member/{slug if self._named_profiles else business.number + 100}"

    def _pages(self):
        starts = range(0, len(self.members), self._size)
        paths = [self._listing + (f"?page={n + 1}" if n else "") for n in range(len(starts))]
        welcome = (
            "<h1>Fable Bay Trade Directory</h1><p>Find a local business among our members.</p>"
        )
        pages = {"/": self._framed("Home", welcome)}
        frame, card = self._cards
        for n, start in enumerate(starts):
            members = self.members[start : start + self._size]
            cards = "".join(card.format(b=each, title=self._title(each)) for each in members)
            links = [f'<a href="{path}">{at}</a>' for at, path in enumerate(paths, 1)]
            pager = links if self._numbered_pager else []
            pager += [f'<a rel="next" href="{path}">Next</a>' for path in paths[n + 1 : n + 2]]
            body = f'{frame.format(cards)}<nav class="pagination">{" ".join(pager)}</nav>'
            pages[paths[n]] = self._framed("Members", f"<h1>Business directory</h1>{body}")
        for each in self.members if self.has_profiles else ():
            body = f"<h1>{each.name}</h1><p>{each.text}</p><p>{each.address}</p>"
            body += f"<p>Phone: {each.phone}</p>"
            pages[self.profile_path(each)] = self._framed(each.name, body)
        return pages

    def _title(self, business):
        link = f'<a href="{self.profile_path(business)}">{business.name}</a>'
        return link if self.has_profiles else business.name

    def _framed(self, title, body):
        menu = f'<nav>{_HOME} <a href="{self._listing}">Member directory</a></nav>'
        site = "Fable Bay Trade Directory"
        return _page(f"{title} | {site}", body, menu, f"© 2026 {site}")


class CompanySite(ChangingSite):
    def __repr__(self):
        return f"company({self._about}, {self._contact}, old pages: {self._old_pages})"

    def redesign(self):
        self._about = self._random.choice(["/about", "/about-us"])
        self._contact = self._random.choice(["/contact", "/contact-us"])
        self._contacts_in_footer = self._random.random() < 0.5

    def _pages(self):
        [firm] = self.members
        header = (
            f'<a href="/"><img alt="{firm.name} logo" src="/logo.png"></a><nav>{_HOME} '
            f'<a href="{self._about}">About us</a> <a href="{self._contact}">Contact</a></nav>'
        )
        contacts = f"<p>{firm.address}</p><p>Phone {firm.phone}</p>"
        footer = f"{contacts * self._contacts_in_footer}<p>© 2026 {firm.name}</p>"
        home = f"<h1>Welcome to {firm.name}</h1><p>{firm.text} Call us on {firm.phone}.</p>"
        about = "<h1>About us</h1><p>We are a family business, and our team is fully insured.</p>"
        contact = f"<h1>Contact us</h1>{contacts}"
        return {
            "/": _page(firm.name, home, header, footer),
            self._about: _page(f"About us | {firm.name}", about, header, footer),
            self._contact: _page(f"Contact | {firm.name}", contact, header, footer),
        }
