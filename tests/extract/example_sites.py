"""Invented whole sites, built from a seed: companies, directories and publishers."""

# ruff: noqa: E501

import random
from dataclasses import dataclass, field, replace

from tests.extract.directories import PEOPLE
from tests.extract.pages import ABROAD, CARD, FULL, SPARSE, US, Business, layout


@dataclass
class ExampleSite:
    kind: str
    origin: str
    pages: dict[str, str]
    listed: list[str] = field(default_factory=list)
    owner: dict | None = None
    """The name, phones, emails and address of the company whose site it is."""


_COMPANIES = [
    ("Tamarack Roofing", "We repair and replace roofs for homes and schools.", ["Slate Roofs", "Flat Roofing Systems", "Gutter Cleaning", "Storm Damage Repair", "Chimney Services"]),
    ("Quillon Drilling Ltd", "We provide core and water drilling for mines and farms.", ["Diamond Core Drilling", "Water Wells", "Geotechnical Services", "Pump Testing", "Borehole Surveys"]),
    ("Marlow Dental", "Our practice offers gentle dental care for the whole family.", ["Teeth Whitening", "Dental Implants", "Root Canal Therapy", "Emergency Dentistry", "Clear Aligners"]),
    ("Osprey Haulage", "We deliver pallets overnight, and offer storage to our customers.", ["Pallet Distribution", "Contract Logistics", "Express Freight Services", "Bonded Warehousing", "Container Transport"]),
    ("Voss & Reed LLP", "We are solicitors who provide advice to small firms and families.", ["Employment Law", "Wills & Probate", "Commercial Property", "Dispute Resolution", "Family Services"]),
    ("Lumen Pumps Inc.", "We make and supply pumps for farms and boats.", ["AquaLift 300", "Bilge Master", "SolarFlow Pro", "Slurry Systems", "DeepWell XL"]),
]  # fmt: skip
_CLIENTS = ["Northgate Steel Ltd", "Pinnacle Foods Inc.", "Orchard Homes", "Vantage Energy", "Bramble Hotels Group", "Corvid Mining Corp."]  # fmt: skip
_PROJECTS = ["Eagle Ridge Mine", "Harbour Point Apartments", "St Anne's School", "Westfield Medical Center", "Copper Lake Project"]  # fmt: skip
_BADGES = [
    "Trade Safe",
    "Master Builders Association",
    "ISO 9001",
    "Better Work Council",
    "Green Mark",
]
_ROLES = ["Managing Director", "Office Manager", "Senior Engineer", "Sales Manager", "Estimator"]
_TILES = [
    "<div class=tile><h3>{name}</h3><p>{about}</p></div>",
    "<section><h2>{name}</h2><p>{about} Call us on {phone}.</p></section>",
    "<div class=col><a href='/w/{slug}'><img src=a.jpg alt=''><h4>{name}</h4></a><p>{about}</p><a href='/w/{slug}'>Read more</a></div>",
]
_LOGOS = [SPARSE["logos"], SPARSE["plain list"], SPARSE["linked list"], layout("<div><img src=l.png alt='{name}'></div>")]  # fmt: skip
_STAFF = [
    "<div class=person><h3>{name}</h3><p>{about}</p><p>{phone}</p><a href='mailto:{slug}@DOMAIN'>Email</a></div>",
    "<p><b>{name}</b>, {about}<br>Direct line: {phone}<br>{slug}@DOMAIN</p>",
]
_OUTSIDERS = [
    ("Regulator", "State Licensing Board", "5 Capitol Street, Augusta, ME 04330", "(207) 555-0181", "desk@licensing.example"),
    ("Web design", "Pixel Finch LLC", "70 Canal Road, Lewiston, ME 04240", "(207) 555-0182", "hello@pixelfinch.example"),
    ("Our insurers", "Granite Mutual Inc.", "9 Ledge Avenue, Concord, NH 03301", "(603) 555-0183", "claims@granitemutual.example"),
]  # fmt: skip


def company_site(seed):
    """A company with services, staff, clients, projects and offices. Every fourth lists dealers."""
    chance = random.Random(seed)
    name, about, offers = _COMPANIES[seed % len(_COMPANIES)]
    domain = "".join(name.lower().split()[:2]).replace("&", "") + ".example"
    phone, email, address = (
        "(207) 555-0110",
        f"office@{domain}",
        "31 Foundry Road, Auburn, ME 04210",
    )
    offices = [
        Business("Head Office", "31 Foundry Road", "Auburn, ME 04210", phone, "Open on weekdays."),
        Business(chance.choice(["Bangor", f"{name} Bangor"]), "8 Union Street", "Bangor, ME 04401", "(207) 555-0120", "Open on weekdays."),
        Business(chance.choice(["Dover Depot", f"{name} Dover"]), "260 Central Avenue", "Dover, NH 03820", "(603) 555-0130", "Open on weekdays."),
    ]  # fmt: skip

    def things(names, text, **contacts):
        return [replace(US[at], name=each, about=text.format(each.lower()), **contacts) for at, each in enumerate(names)]  # fmt: skip

    services = layout(chance.choice(_TILES))(things(offers, "Ask our team about {}.", phone=phone))
    offices = offices[: chance.choice([1, 3])]
    staff = [replace(US[at], name=person, about=_ROLES[at]) for at, person in enumerate(PEOPLE)]
    outsiders = "".join(chance.choice(["<h2>{}</h2><p>{}<br>{}<br>Phone: {}<br>{}</p>", "<p><b>{}:</b></p><p>{}, {}, {}, {}</p>"]).format(*each) for each in _OUTSIDERS)  # fmt: skip
    contents = {
        "/": ("Home", f"<h1>Welcome to {name}</h1><p>{about} Call {phone}.</p>{services}" + chance.choice(["", "<h2>Accreditations</h2>"]) + chance.choice([_LOGOS[0], _LOGOS[3]])(things(_BADGES, ""))),
        "/services": ("Services", f"<h1>What we do</h1>{services}"),
        "/contact": ("Contact", f"<h1>Contact us</h1><p>Write to {email}</p>" + chance.choice([*FULL.values()][:12])(offices)),
        "/team": ("People", f"<h1>{chance.choice(['Meet the team', 'Who we are'])}</h1>" + layout(chance.choice(_STAFF).replace("DOMAIN", domain))(staff)),
        "/clients": ("Clients", f"<h1>{chance.choice(['Our clients', 'Trusted by', 'Our brands', 'They chose us'])}</h1>" + chance.choice(_LOGOS)(things(_CLIENTS, ""))),
        "/work": ("Work", f"<h1>{chance.choice(['Projects', 'Portfolio', 'Recent jobs'])}</h1>" + layout("<div><h3>{name}</h3><p>{town}</p><p>{about}</p></div>")(things(_PROJECTS, "We finished {} on time."))),
        "/work/1": (_PROJECTS[1], f"<h1>{_PROJECTS[1]}</h1><p>Client: {_CLIENTS[2]}</p><p>Location: 14 Quay Street, Bath, ME 04530</p><p>Our crew spent six weeks on this site.</p>"),
        "/services/1": (offers[1], f"<h1>{offers[1]}</h1><p>{about} Call {phone} for a quote.</p>"),
        "/imprint": ("Imprint", f"<h1>Imprint</h1><p>{name}<br>{address}<br>Phone: {phone}<br>{email}</p>{outsiders}"),
    }  # fmt: skip
    has_dealers = seed % 4 == 1
    if has_dealers:
        heading = chance.choice(["Find a dealer", "Stockists", "Approved installers"])
        contents["/dealers"] = heading, f"<h1>{heading}</h1>" + chance.choice([*FULL.values()])(US)
    footer = chance.choice(
        [f"© {name}", f"© 2024 {name}. All rights reserved.<p>{address}<p>{phone}"]
    )
    pages = _framed(name, contents, footer)
    phones = [office.phone for office in offices]
    owner = {"name": name, "phones": phones, "emails": [email], "address": address}
    listed = [dealer.name for dealer in US] if has_dealers else []
    return ExampleSite("both" if listed else "company", f"https://{domain}", pages, listed, owner)


_PROFILES = [
    "<h1>{name}</h1><p>{about}</p><dl><dt>Address<dd>{street}, {town}<dt>Phone<dd>{phone}</dl><a href='https://{slug}.example'>Website</a>",
    "<h1>{name}</h1><p>{about}</p><p>{street}, {town}</p><p>{phone}</p>",
    "<h1>Member details</h1><h2>{name}</h2><table><tr><th>Address<td>{street}<br>{town}<tr><th>Tel<td>{phone}</table><p>{about}</p>",
    "<div class=big>{name}</div><div>{about}</div><aside><h4>Contact</h4><p>{phone}<br>info@{slug}.example</p></aside>",
    "<h1>{name} - {town}</h1><p>{about}</p><h3>Opening hours</h3><p>Monday 9am - 5pm<p>Tuesday 9am - 5pm<h3>Find us</h3><p>{street}, {town}<p><a href='tel:{phone}'>Call</a>",
    "<article><h2>{name}</h2><p>{about}</p><p><a href='https://{slug}.example'>www.{slug}.example</a></p></article>",
    "<h1>{name}</h1><p>{about}</p><p>Phone: {phone}</p>",
    "<h1>{name}</h1><p>4.5 stars, 31 reviews</p><button>Book now</button><p>{about}</p><h2>Reviews</h2><p>I loved it and will be back next week for more.<h2>Location</h2><p>{street}, {town}</p>",
    "<a href='/list'>Back to search</a><h3>{name}</h3><p>{street}<br>{town}<br>Phone: {phone}<br>Contact: Ada Marsh<br><a href='http://www.{slug}.example'>www.{slug}.example</a></p><p>{about}</p>",
]


def profile_pages():
    """Yield each layout of profile on its own, with its business's name."""
    for at, row in enumerate(_PROFILES):
        for each in (US[at % len(US)], [*ABROAD.values()][at % len(ABROAD)][at % 3]):
            site = ["Tablefind", "Coastal Makers Association", "Guide"][at % 3]
            title = each.name if at != len(_PROFILES) - 1 else "Search"
            yield _framed(site, {"/": (title, layout(row)([each]))}, f"© {site}")["/"], [each.name]


def directory_site(seed):
    """A listing with profiles, and the directory's own pages."""
    chance = random.Random(seed)
    name = ["Pine Coast Business Directory", "Tradeport", "Valley Traders Guide"][seed % 3]
    listed = US if seed % 2 else chance.choice([ABROAD["uk"], ABROAD["de"], ABROAD["fr"]])
    folder = chance.choice(["members", "b", "company", "x"])
    cards = chance.choice([CARD, SPARSE["profile links"], FULL["one link around all"]])(listed)
    contents = {
        "/": ("Home", "<h1>Find a local firm</h1><ul><li><a href='/list'>Builders</a><li><a href='/list'>Transport</a></ul>"),
        "/list": ("Members", f"<h1>{chance.choice(['Our members', 'Local businesses'])}</h1>{cards}"),
        "/about": ("About", "<h1>About us</h1><p>We help people to find firms that provide good services nearby.</p>"),
        "/contact": ("Contact", "<h1>Contact us</h1><p>Call (207) 555-0100<p>1 Press Row, Augusta, ME 04330"),
        "/news/1": ("Moving In Winter", "<h1>Moving In Winter</h1><p>By Ada Marsh<p>For advice on any day of the week, call (207) 555-0199."),
        "/a/2": ("Steel Group Wins Rail Contract", "<h1>Steel Group Wins Rail Contract</h1><p>Work starts in May.<p>4 Mill Road, Saco, ME 04072"),
    }  # fmt: skip
    for at, each in enumerate(listed[:3]):
        beside = chance.choice(["", "", f"<h2>Similar members</h2>{CARD(listed[at + 1 :])}"])
        path = f"/{folder}/{chance.choice([each.slug, at])}"
        contents[path] = each.name, layout(_PROFILES[seed % len(_PROFILES)])([each]) + beside
    pages = _framed(name, contents, f"© {name}")
    return ExampleSite("directory", "https://guide.example", pages, [each.name for each in listed])


def publisher_site(seed):
    """A personal blog, a project's manual or a recipe collection."""
    name, headings, text = [
        ("Notes From The Shed", ["Sharpening Chisels", "A Small Table", "Winter Projects"], "I spent my weekend on this, and I like how it came out."),
        ("Gridlark", ["Installation", "Quick Start", "Solver Options"], "We provide a small library for grids. <code>pip install gridlark</code>"),
        ("Crumb Club", ["Lemon Tart", "Rye Bread", "Bean Stew"], "Heat the oven, and mix the flour with the butter until it is smooth."),
    ][seed]  # fmt: skip
    contents = {
        f"/{at}": (each, f"<h1>{each}</h1><p>{text}</p>") for at, each in enumerate(headings)
    }
    posts = "".join(f"<div><h2><a href='{path}'>{each}</a></h2><p>{text}</p></div>" for path, (each, _) in contents.items())  # fmt: skip
    about = "About", f"<h1>About</h1><p>{text}</p><p>Write to me@post.example</p>"
    pages = _framed(name, {"/": ("Home", posts), "/about": about, **contents}, f"© {name}")
    return ExampleSite("none", "https://notes.example", pages)


def _framed(name, contents, footer):
    menu = "".join(f"<a href='{path}'>{title}</a>" for path, (title, _) in contents.items())
    return {
        path: f"<title>{title} | {name}</title><nav>{menu}</nav><main>{content}</main><footer>{footer}</footer>"
        for path, (title, content) in contents.items()
    }
