"""Invented lines that hold more than a name, and lists that only look like businesses."""

# ruff: noqa: E501

from tests.extract.pages import page

PEOPLE = ["Ada Marsh", "John Oduya", "Maria Varga", "Dev Rao", "Eva Lund"]
HEADLINES = [
    "Steel Group Wins Rail Contract",
    "Acme Ltd Announces New Depot",
    "Ferry Fares Rise",
    "How To Choose A Moving Company",
    "Harbor Logistics Expands North",
]
TOWNS = ["Portland", "Bangor", "Augusta", "Boston", "Salem"]


def lookalike(row, texts, heading):
    rows = "".join(row.format(text=text, n=n) for n, text in enumerate(texts, 1))
    return page(f"<h1>{heading}</h1><div>{rows}</div>", "Pine Coast Business Directory")


NAMED_AMONG_WORDS = [
    "<p>{name} {phone}",
    "<p>{name} ........ {phone}",
    "<p>{name} / Saco, ME",
    "<p>Saco, ME – {name}",
    "<p><a href='https://{slug}.example'>{name}, Saco</a>",
    "<div><a href='/c/{n}'>Bakery</a><div><a href='/{slug}'>{name}</a></div>{town}</div>",
    "<div><h3>{name}</h3><p>Ada Marsh<p>President<p>a@{slug}.example</div>",
]

NOT_BUSINESSES = [
    ("<p>{text}", PEOPLE, "Members"),
    ("<div><h3><a href=/members/{n}>{text}</a></h3><p>Saco, ME</div>", PEOPLE, "Our members"),
    ("<li><b><a href=/members/{n}>{text}</a></b><p>Bangor, ME", PEOPLE, "Member list"),
    ("<div><h3>{text}</h3><p>The company provides services to {n}0 towns.</div>", HEADLINES, "Companies"),
    ("<div><h3><a href=/companies/{n}>{text} ({n})</a></h3><p>Maine</div>", TOWNS, "Companies"),
    ("<div><h3><a href=/d/{n}>{text} Stays</a></h3><p>Maine<p>{n}819 Hotels</div>", TOWNS, "Hotels"),
    ("<div><h3><a href=/p/{n}>Plumbers in {text}</a></h3><p>Compare {n} services.</div>", TOWNS, "Plumbers"),
]  # fmt: skip

ARTICLES = [
    (HEADLINES[0], "<p>Work starts in May.<p>4 Mill Road, Saco, ME 04072"),
    ("Moving In Winter", "<p>By Ada Marsh<p>For advice on any day of the week, call (207) 555-0199."),
    ("Moving In Winter", "<p>Pack early.<aside><p>1 Press Row, Augusta, ME 04330<p>(207) 555-0100</aside>"),
]  # fmt: skip


def article(title, body):
    return page(f"<h1>{title}</h1>{body}", f"{title} | Pine Coast Business Directory")
