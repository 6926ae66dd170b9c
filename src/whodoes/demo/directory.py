"""The invented businesses, read from the files in trades/ and given contact details.

A file is a run of categories, with a blank line between them:

    [Category title | layout]
    Name | leaf concept ids | description | extras

The concept ids belong to the built-in ontology that the file is named for. The extras are
optional and separated by semicolons: `sponsored`, `branch`, and `also CATEGORY TITLE`.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import count

TRADES = ("transport", "mining", "health", "other")
TOWNS = (
    "Port Placeholder",
    "Fable Bay",
    "Sample Creek",
    "Figment Ridge",
    "Notional Downs",
    "Yarn Crossing",
    "Makebelieve Heads",
    "Mockingvale",
)
STREETS = (
    "Kiln Road",
    "Wharf Street",
    "Banksia Avenue",
    "Foundry Lane",
    "Old Coast Rd",
    "Market St",
    "Enterprise Drive",
    "Saltbush Parade",
    "Windmill Way",
    "Tannery Close",
    "High Street",
)
HOURS = ("Mon–Fri 8am–5pm", "Mon–Sat 7am–6pm", "Weekdays 8.30–5.30", "Open seven days")
MAILBOXES = ("info", "hello", "office", "enquiries")


@dataclass(frozen=True)
class DemoBranch:
    """One place of business. Each gets an advertisement of its own."""

    street: str
    town: str
    postcode: str
    phone: str  # E.164

    @property
    def address(self) -> str:
        return f"{self.street}, {self.town} NSW {self.postcode}"


@dataclass(frozen=True)
class Business:
    """What is true of one business, wherever the site shows it."""

    name: str
    description: str
    trade: str  # one of TRADES
    concepts: tuple[str, ...]
    categories: tuple[str, ...]
    branches: tuple[DemoBranch, ...]  # the head office first
    email: str | None
    website: str | None
    hours: str
    sponsored: bool
    paths: tuple[str, ...] = ()

    @property
    def ontology(self) -> str | None:
        """The built-in ontology that `concepts` belong to."""
        return self.trade if self.concepts else None

    @property
    def address(self) -> str:
        """The address of the head office."""
        return self.branches[0].address

    @property
    def phones(self) -> tuple[str, ...]:
        return tuple(branch.phone for branch in self.branches)


@dataclass
class Category:
    title: str
    trade: str
    layout: str
    businesses: list[Business] = field(default_factory=list)


def read_categories() -> list[Category]:
    """Return every category with its businesses, some of which are in two."""
    categories: dict[str, Category] = {}
    businesses = []
    phones = _fictional_phones()
    for trade in TRADES:
        text = (files("whodoes.demo") / "trades" / f"{trade}.txt").read_text(encoding="utf-8")
        for block in text.split("\n\n"):
            heading, *lines = block.splitlines()
            title, layout = _split(heading.strip("[]"), "|")
            categories[title] = Category(title, trade, layout)
            businesses += [_read_business(line, categories[title], phones) for line in lines]
    for business in sorted(businesses, key=lambda business: business.name):
        for title in business.categories:
            categories[title].businesses.append(business)
    return list(categories.values())


def slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower().replace("'", "")))


def _read_business(line: str, category: Category, phones: Iterator[str]) -> Business:
    name, concepts, description, *rest = _split(line, "|")
    extras = _split("".join(rest), ";")
    also = [extra.removeprefix("also ") for extra in extras if extra.startswith("also ")]
    domain = slug(name.removesuffix(" Pty Ltd")).replace("-", "") + ".example"
    mailbox = MAILBOXES[_stable_random(name, "mailbox", len(MAILBOXES))]
    places = range(2 if "branch" in extras else 1)
    return Business(
        name=name,
        description=description,
        trade=category.trade,
        concepts=tuple(concepts.split()),
        categories=(category.title, *also),
        branches=tuple(_invent_branch(name, place, next(phones)) for place in places),
        email=f"{mailbox}@{domain}" if _stable_random(name, "has email", 6) else None,
        website=f"https://www.{domain}/" if _stable_random(name, "has website", 4) else None,
        hours=HOURS[_stable_random(name, "hours", len(HOURS))],
        sponsored="sponsored" in extras,
    )


def _invent_branch(name: str, place: int, phone: str) -> DemoBranch:
    town = (_stable_random(name, "town", len(TOWNS)) + place) % len(TOWNS)
    number = 1 + _stable_random(name, f"number {place}", 240)
    street = STREETS[_stable_random(name, f"street {place}", len(STREETS))]
    unit = _stable_random(name, f"unit {place}", 40)
    prefix = f"Unit {unit}, " if 1 <= unit <= 6 else ""
    return DemoBranch(f"{prefix}{number} {street}", TOWNS[town], str(2991 + town), phone)


def _fictional_phones() -> Iterator[str]:
    """Yield distinct numbers in (02) 5550 and (02) 7010, which Australia reserves for fiction."""
    for serial in count(1):
        exchange = "5550" if serial % 3 else "7010"
        yield f"+612{exchange}{serial * 3571 % 10_000:04}"  # coprime, so none comes up twice


def _stable_random(name: str, question: str, sides: int) -> int:
    """Return a pseudo-random number that, unlike those of `random`, is the same on every Python."""
    return int.from_bytes(hashlib.sha256(f"{name}: {question}".encode()).digest()) % sides


def _split(text: str, separator: str) -> list[str]:
    return [part.strip() for part in text.split(separator)]
