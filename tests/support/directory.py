"""Small directory pages with invented businesses."""

from html import escape

from whodoes.model import Concept
from whodoes.ontology import Ontology

TRADES = Ontology(
    "trades",
    [
        Concept("transport", "Transport"),
        Concept(
            "cold", "Refrigerated trucking", ("transport",), alt_labels=("refrigerated freight",)
        ),
        Concept(
            "moving",
            "Household removals",
            ("transport",),
            alt_labels=("furniture removals", "movers"),
        ),
        Concept("towing", "Vehicle towing", ("transport",), alt_labels=("tow trucks",)),
    ],
)
COLD = "Refrigerated freight and chilled trucking across the state."
MOVING = "Furniture removals and household moving."
PLUMBING = "Blocked drains, hot water systems and leaking taps."

_FIRST = [
    "Amber",
    "Basalt",
    "Cedar",
    "Delta",
    "Ember",
    "Fjord",
    "Garnet",
    "Heron",
    "Indigo",
    "Jasper",
    "Kestrel",
    "Larch",
]
_SECOND = [
    "Arch",
    "Bay",
    "Creek",
    "Dale",
    "Edge",
    "Ford",
    "Gate",
    "Hill",
    "Isle",
    "Junction",
    "Knoll",
    "Lane",
]


def name(number):
    rounds, number = divmod(number, 144)
    return f"{_FIRST[number % 12]} {_SECOND[number // 12]} {f'{rounds + 1} ' * bool(rounds)}Ltd"


def card(number, description=COLD, **fields):
    values = {
        "name": name(number),
        "phone": f"(02) 5550 {number:04}",
        "address": f"{number + 1} Wharf Street, Fable Bay NSW 2992",
    } | fields
    title = escape(values["name"])
    if "profile" in values:
        title = f'<a href="{values["profile"]}">{title}</a>'
    website = f'<a href="{values["website"]}">Website</a>' if "website" in values else ""
    return (
        f'<div class="card"><h3>{title}</h3><p class="about">{escape(description)}</p>'
        f'<p class="where">{values["address"]}</p><p class="phone">{values["phone"]}</p>'
        f"{website}</div>"
    )


def cold(*numbers):
    """Cards that each have their own words. A text that all cards repeat is no description."""
    return [card(n, f"Refrigerated freight and chilled trucking from depot {n}.") for n in numbers]


def page(body="", links=(), head="", title="Trade directory"):
    anchors = "".join(f'<li><a href="{href}">More</a></li>' for href in links)
    return (
        f'<!doctype html><html lang="en-AU"><head><title>{title}</title>{head}</head>'
        f"<body><main>{body}</main><nav><ul>{anchors}</ul></nav></body></html>"
    )


def listing(cards, links=(), head="", next_url=None):
    """A page of cards, given as numbers or as markup."""
    body = "".join(card(item) if isinstance(item, int) else item for item in cards)
    pager = f'<a rel="next" href="{next_url}">Next</a>' if next_url else ""
    return page(f"<h1>Business directory</h1><div>{body}</div>{pager}", links, head)


def write_ontology(path):
    from whodoes.ontology import serialize_ontology

    path.write_bytes(serialize_ontology(TRADES, "csv"))
    return path
