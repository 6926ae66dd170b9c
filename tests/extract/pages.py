"""Made-up businesses, and the many ways in which sites lay them out."""

# ruff: noqa: E501

import json
from dataclasses import asdict, dataclass

from whodoes.extract import extract

URL = "https://www.guide.example/l/17"


@dataclass(frozen=True)
class Business:
    name: str
    street: str
    town: str
    phone: str
    about: str

    @property
    def slug(self):
        return (
            "".join(c for c in self.name.lower() if c.isascii() and c.isalpha()) or self.phone[-4:]
        )


def businesses(table):
    return [Business(*row.strip().split("|")) for row in table.strip().splitlines()]


US = businesses("""
Harbor Freightways Inc.|12 Dock Street|Portland, ME 04101|(207) 555-0141|Refrigerated trucking between the ports of New England.
Blue Heron|480 Congress St, Suite 2|Portland, ME 04101|(207) 555-0152|Same-day parcels by cargo bike across the peninsula.
Okafor & Daughters|7 Mill Road|Saco, ME 04072|(207) 555-0163|Piano and safe moving, with storage by the week.
Northlight|PO Box 88|Bangor, ME 04402|(207) 555-0174|Customs clearance for timber and seafood exporters.
Tidewater Cranes|2210 Route 1|Scarborough, ME 04074|(207) 555-0185|Mobile cranes for hire, with operators and riggers.
Juniper Lane Packing|95 Elm Avenue|Biddeford, ME 04005|(207) 555-0196|Export crates built to measure for art and machines.
""")

ABROAD = {
    "de": businesses("""
    Holzwerk Brandt GmbH|Lindenstraße 4|80331 München|089 2345671|Wir fertigen Treppen und Türen aus heimischem Holz.
    Malerei Vogt|Am Anger 12|86150 Augsburg|0821 345672|Fassaden und Innenräume, sauber und pünktlich gestrichen.
    Sonnenhof|Hauptstr. 7a|83022 Rosenheim|08031 / 45673|Gemüse und Obst aus eigenem Anbau, jede Woche geliefert.
    """),
    "fr": businesses("""
    Menuiserie Caradec|14 rue des Lilas|35000 Rennes|02 99 12 34 51|Escaliers et parquets posés dans toute la Bretagne.
    Les Toits Bleus|3, avenue de la Gare|56000 Vannes|02 97 12 34 52|Couverture en ardoise et pose de gouttières.
    Kerbrat et Fils|ZA du Moulin|29000 Quimper|02.98.12.34.53|Terrassement et assainissement pour les particuliers.
    """),
    "pl": businesses("""
    Stalmet Sp. z o.o.|ul. Długa 15|31-147 Kraków|12 345 67 81|Konstrukcje stalowe oraz cięcie laserowe na zamówienie.
    Drewnex|Polna 8|33-100 Tarnów|14 621 67 82|Palety i skrzynie drewniane dla przemysłu spożywczego.
    Biały Młyn|al. Wolności 2|33-300 Nowy Sącz|18 443 67 83|Mąka żytnia i pszenna prosto z naszego młyna.
    """),
    "br": businesses("""
    Transportes Aurora Ltda|Rua das Flores, 120 - Centro|Campinas - SP, 13010-100|(19) 3234-5671|Cargas fracionadas para todo o interior paulista.
    Vidraçaria Sol|Av. Brasil, 45|Santos - SP, 11010-200|(13) 3234-5672|Vidros temperados e espelhos feitos sob medida.
    Casa Ipê|Travessa Azul, 9|Sorocaba - SP, 18010-300|(15) 3234-5673|Móveis planejados de madeira para casas e lojas.
    """),
    "ru": businesses("""
    ООО «Северсталь-Дом»|ул. Ленина, д. 5|г. Тверь|+7 (4822) 12-34-51|Строим каркасные дома и бани под ключ за месяц.
    Ромашка|пр. Мира, 17|г. Тверь|8 (4822) 12-34-52|Доставка цветов и оформление залов по всему городу.
    Техносвет|Заводской пер., 3|г. Торжок|+7 910 123-45-53|Монтаж освещения на складах и в торговых центрах.
    """),
    "jp": businesses("""
    株式会社青葉運送|東京都港区芝浦1-2-3|青葉ビル2階|03-3456-7891|精密機器の輸送と据付を全国で承っております。お気軽にご相談ください。
    有限会社みなと塗装|神奈川県横浜市中区本町4-5|みなと館|045-345-7892|外壁と屋根の塗装を自社の職人が丁寧に仕上げます。見積は無料です。
    さくら工房|千葉県船橋市本町6-7-8|さくら荘|047-345-7893|木製家具の製作と修理を行っている小さな工房です。見学もできます。
    """),
    "uk": businesses("""
    Fenwick Joinery Ltd|Unit 4, Mill Yard|Hexham NE46 1AB|01434 600121|Sash windows made and restored by hand.
    The Copper Kettle|18 Market Place|Alnwick NE66 1HS|01665 600122|Outside catering for weddings and shoots.
    Hadrian Hire|Low Farm|Corbridge NE45 5AA|07700 900123|Diggers and dumpers delivered to your site.
    """),
}

_HEADER = """<header><a href="/" class="logo">Pine Coast Guide</a><nav><ul>
<li><a href="/">Home</a><li><a href="/all">Browse</a><li><a href="/about">About</a>
<li><a href="/contact">Contact</a></ul></nav></header>"""
_FOOTER = """<footer><p>© 2024 Pine Coast Guide<p>1 Press Row, Augusta, ME 04330
<p>Phone: (207) 555-0100</footer>"""


def page(content, title="Pine Coast Guide", head=""):
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head>"
        f"<body>{_HEADER}<div>{content}</div>{_FOOTER}</body></html>"
    )


def read(html, url=URL, **options):
    return extract(html.encode(), url, **options)


def names(html, url=URL, **options):
    return [record.name for record in read(html, url, **options).records]


def script(data, kind="application/ld+json"):
    return f'<script type="{kind}">{json.dumps(data)}</script>'


def layout(row, around="{}"):
    """Return a function that lays out businesses, each as `row`."""

    def fill(listed):
        rows = (row.format(**asdict(b), slug=b.slug, n=n) for n, b in enumerate(listed, 1))
        return around.format("".join(rows))

    return fill


CARD = layout(
    '<div class="item"><h3><a href="/b/{slug}">{name}</a></h3><p>{about}</p>'
    '<p>{street}, {town}</p><p>{phone}</p><a href="/b/{slug}">Read more</a></div>'
)

# Each of these shows a name, an address, a phone and a description.
FULL = {
    "cards": CARD,
    "hashed classes": layout(
        '<div class="css-1x{n}9f"><div class="a8Kq"><span class="zz1">Featured</span></div>'
        '<div class="q0Pw"><div class="t7">{name}</div><div class="r2"><span>4.5</span>'
        '<span>(12 reviews)</span></div><div class="m3">{about}</div><div class="u4">'
        '<span>{street}</span><span class="y">{town}</span></div><div class="k5">{phone}</div>'
        '<div class="h6">Open until 5:00 pm</div><button>Get a quote</button></div></div>'
    ),
    "table with headers": layout(
        "<tr><td>{n}<td>{name}<td>{street}<td>{town}<td>{phone}<td>{about}",
        "<table><tr><th>No.<th>Company<th>Address<th>City<th>Phone<th>Description{}</table>",
    ),
    "table without headers": layout(
        "<tr><td>{name}<td>{about}<td>{street}<br>{town}<td>{phone}", "<table>{}</table>"
    ),
    "sibling rows": layout(
        "<tr><td colspan=2><b>{name}</b><tr><td>{street}<td>{phone}<tr><td>{town}<td>"
        "<tr><td colspan=2>{about}<tr><td>&nbsp;",
        "<table>{}</table>",
    ),
    "a table for each": layout(
        "<table><tr><th>Name<td>{name}<tr><th>Address<td>{street}, {town}"
        "<tr><th>Tel<td>{phone}<tr><th>Description<td>{about}</table>"
    ),
    "headings and paragraphs": layout(
        "<h2>{n}. {name}</h2><figure><img src=x.jpg alt='A shop front'></figure><p>{about}</p>"
        "<p><strong>Address:</strong> {street}, {town}<br><strong>Phone:</strong> {phone}</p>"
    ),
    "bare paragraphs": layout("<p>{name}<br>{street}<br>{town}<br>{phone}<br>{about}</p>"),
    "a paragraph a line": layout(
        "<p><strong>{name}</strong></p><p>{about}</p><p>{street}</p><p>{town}</p><p>{phone}</p>"
    ),
    "plain paragraphs a line": layout(
        "<p>{name}</p><p>{about}</p><p>{street}</p><p>{town}</p><p>Tel. {phone}</p>"
    ),
    "line breaks alone": layout("{name}<br>{about}<br>{street}<br>{town}<br>{phone}<br><br>"),
    "one line each": layout(
        "<li><b>{name}</b> – {street}, {town} – {phone}<br>{about}", "<ul>{}</ul>"
    ),
    "definition list": layout(
        "<dt>{name}<dd>{about}<dd>{street}, {town}<dd>T: {phone}", "<dl>{}</dl>"
    ),
    "accordion": layout(
        "<details><summary>{name}</summary><div><p>{about}</p><address>{street}<br>{town}"
        '</address><a href="tel:{phone}">Call</a></div></details>'
    ),
    "page builder": layout(
        '<section class="el-section"><div class="el-col"><div class="el-widget"><div><img alt="">'
        '</div></div><div class="el-widget"><div><h4 class="el-title">{name}</h4></div></div>'
        '<div class="el-widget"><div><p>{about}</p></div></div><div class="el-widget"><ul>'
        '<li><span><i class="fa fa-map-marker"></i></span><span class="t">{street}, {town}</span>'
        '<li><span><i class="fa fa-phone"></i></span><span class="t">{phone}</span></ul></div>'
        "</div></section>"
    ),
    "one link around all": layout(
        '<a class="tile" href="/b/{slug}"><span class="a">{name}</span><span class="b">{about}'
        '</span><span class="c">{street}, {town}</span><span class="d">{phone}</span></a>'
    ),
    "name after its category": layout(
        '<article><header><small>Trade</small><div class="x">{name}</div></header><p>{about}</p>'
        "<footer><span>{street}, {town}</span> · <span>{phone}</span></footer></article>"
    ),
    "printed twice": lambda listed: (
        f'<div class="wide">{CARD(listed)}</div><section>{CARD(listed)}</section>'
    ),
    "in sections": lambda listed: "".join(
        f"<section><h2>{heading}</h2>{CARD(part)}</section>"
        for heading, part in (("North", listed[:1]), ("South", listed[1:4]), ("West", listed[4:]))
    ),
}

# These show little more than a name, under a heading that says what they are.
SPARSE = {
    "plain list": layout("<li>{name}", "<ul>{}</ul>"),
    "linked list": layout('<li><a href="https://{slug}.example">{name}</a>', "<ul>{}</ul>"),
    "profile links": layout('<li><a href="/exhibitor/{slug}">{name}</a>', "<ul>{}</ul>"),
    "logos": layout('<a href="https://{slug}.example"><img src=l.png alt="{name} logo"></a>'),
    "booths": layout("<tr><td>B{n}0<td>{name}", "<table><tr><th>Booth<th>Exhibitor{}</table>"),
    "name and town": layout("<div><h5>{name}</h5><small>{town}</small></div>"),
    "name and colon": layout("<p>{name}: {about}</p>"),
    "names between breaks": layout("{name}<br>", "<p>{}</p>"),
    "article": layout("<h2>{n}. {name}</h2><p>{about} We tried them twice, and liked it.</p>"),
    "tiles": layout(
        '<div><img src=l.png><h4>{name}</h4><p>{about}</p><a href="/e/{n}">Details</a></div>'
    ),
    "headed by a product": layout(
        '<div><h3><a href="/p/{n}">Steel Pallet Cage {n}00 kg</a></h3><p>$4{n} / piece</p>'
        '<div class="s"><a href="/company/{slug}">{name}</a></div><p>{town}</p></div>'
    ),
}

_SIX = range(1, 7)
_PEOPLE = ["Ada Marsh", "Ben Oduya", "Cleo Varga", "Dev Rao", "Eva Lund", "Finn Doyle"]


def _repeat(row):
    return "".join(row.format(n=n, person=_PEOPLE[n - 1], b=US[n - 1]) for n in _SIX)


# Pages that repeat blocks and advertise no business: title and content.
NEGATIVES = {
    "news": ("Latest", _repeat(
        '<article><h2><a href="/2024/{n}">{b.name} opens its new depot after delays</a></h2>'
        "<p>March {n}, 2024 by {person}</p><p>{b.about}</p></article>")),
    "news in title case": ("Daily News", _repeat(
        '<div><h2><a href="https://paper{n}.example/a">Council Backs Ferry Plan Number {n}</a></h2>'
        "<span>{n} hours ago</span><p>{b.about}</p></div>")),
    "shop": ("Kettles", _repeat(
        '<div><a href="/p/{n}"><h3>Copper Kettle {n}L</h3></a><span>$4{n}.00</span>'
        "<button>Add to cart</button></div>")),
    "jobs": ("Results", _repeat(
        '<li><h3><a href="/j/{n}">Warehouse Manager {n}</a></h3><div class="company">{b.name}</div>'
        "<div>{b.town}</div><div>Full-time</div><div>{n} days ago</div>")),
    "property": ("Homes", _repeat(
        '<div><h3><a href="/h/{n}">Seaview Cottage {n}</a></h3><p>{b.street}, {b.town}</p>'
        "<p>$45{n},000</p><p>{n} beds, 2 baths</p><p>{b.name}</p><p>{b.phone}</p></div>")),
    "events": ("What is on", _repeat(
        '<div><h3><a href="/e/{n}">Harvest Fair {n}</a></h3><p>June {n}, 2024, 7:00 pm</p>'
        "<p>{b.name}</p><p>{b.street}, {b.town}</p><a href='https://t{n}.example'>Tickets</a></div>")),
    "reviews": ("What readers think", _repeat(
        "<div><b>{person}</b><span>Portland, ME</span><span>5 stars</span>"
        "<p>I was very happy with the way that they did the job.</p><i>0{n}/03/2024</i></div>")),
    "faq": ("Help", _repeat("<h3>How do I ship crate {n}?</h3><p>{b.about}</p>")),
    "forum": ("Garage talk", "<table>" + _repeat(
        '<tr><td><a href="/t/{n}">Winch Trouble {n}</a><td>by {person}<td>{n} replies'
        "<td>2024-03-0{n}") + "</table>"),
    "staff": ("Who is who", _repeat(
        "<div><h3>{person}</h3><p>Project Manager</p><p>{b.phone}</p>"
        '<a href="mailto:p{n}@guide.example">Email</a></div>')),
    "categories": ("Business directory", "<h1>Find local businesses</h1><ul>" + "".join(
        f'<li><a href="/c/{n}">{trade}</a>' for n, trade in enumerate(
            ["Freight Services", "Plumbing", "Moving Company", "Dental Clinics", "Auto Repair"] * 1
        )) + "</ul>"),
    "category tiles": ("Business directory", "<h1>Local businesses</h1>" + "".join(
        f'<div><h3><a href="/c/{n}">{trade}</a></h3><p>{n + 4} businesses</p></div>'
        for n, trade in enumerate(["Freight Services", "Plumbing", "Dental Clinics", "Insurance"]))),
    "a directory's contact page": ("Contact | Pine Coast Business Directory",
        "<h1>Contact us</h1><p>We are glad to hear from our readers.<p>Call (207) 555-0100"
        "<p>1 Press Row, Augusta, ME 04330"),
    "a directory's about page": ("About | Pine Coast Guide",
        "<h1>About</h1><p>We are a directory of the firms that provide services on the coast."
        '<p><a href="/add">Add your business</a>'),
    "a guide's home page": ("Pine Coast Guide", "<h1>Welcome</h1><ul>" + "".join(
        f'<li><a href="/c/{n}">{trade}</a>' for n, trade in enumerate(["Freight", "Health", "Mining"]))
        + "</ul>"),
    "nothing": ("Oops", "<h1>Page not found</h1>"),
}  # fmt: skip
