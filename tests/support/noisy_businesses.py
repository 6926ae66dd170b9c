"""Invented businesses, each advertised on several sites as directories really mangle them.

Names and streets come from small pools, so strangers often share a name, even in one town. Beside
independent firms there are the cases that tempt a wrong merge or hide a right one: see `KINDS`.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

from whodoes.model import Address, Record

KINDS = {
    "independent": 800,
    "branches": 80,  # one business in 2 to 4 towns
    "chain": 2,  # one business in 6 to 15 towns
    "franchise": 4,  # 5 to 20 businesses under one brand, with its website and national number
    "call centre": 5,  # 3 to 25 businesses behind one number, and at times one booking site
    "shared office": 8,  # 3 to 15 businesses at one address, some behind its reception's phone
    "family": 20,  # 2 businesses of one surname at one address
}
SITES = 12

_SYLLABLES = [
    "bar",
    "ken",
    "mor",
    "lin",
    "dal",
    "wes",
    "ton",
    "ash",
    "ford",
    "ley",
    "ham",
    "ber",
    "cor",
    "nel",
    "ric",
    "ston",
    "mac",
    "gil",
    "är",
    "né",
]
_BRANDS = [
    "ace",
    "apex",
    "metro",
    "city",
    "express",
    "star",
    "allied",
    "united",
    "coastal",
    "premier",
    "rapid",
    "northern",
]
_TRADES = [
    *[
        "transport",
        "freight",
        "haulage",
        "logistics",
        "couriers",
        "removals",
        "towing",
        "plumbing",
        "dental",
    ],
    *("freight services", "crane hire", "storage and distribution", "international shipping"),
]
_LEGAL = ["Pty Ltd", "Pty. Ltd.", "P/L", "Ltd", "Limited", "Inc.", "LLC", "& Co", "GmbH"]
_SHORT = {"Services": "Svcs", "International": "Int'l", "Brothers": "Bros.", "and": "&"}
_WAYS = {"Street": "St", "Road": "Rd", "Avenue": "Ave", "Drive": "Dr", "Highway": "Hwy"}
_TAGLINES = [" - Fast & Reliable", " | 24/7 Service", " (Head Office)", " Group", " Australia"]
_MAIL_HOSTS = ["gmail.com", "outlook.com", "bigpond.example", "valleynet.example", "ozmail.example"]


@dataclass(frozen=True)
class Premises:
    unit: int | None
    number: int
    street: str
    town: str
    postcode: str
    phone: str


@dataclass(frozen=True)
class Business:
    kind: str
    name: str
    places: tuple[Premises, ...]
    website: str | None
    email: str
    other_phone: str
    """A mobile, a national number, a call centre or a reception."""
    other_phone_rate: float = 0.2
    town_in_name_rate: float = 0.02


class World:
    def __init__(self, seed: int, towns: int = 150) -> None:
        self.draw = random.Random(seed)
        self.towns = [(self._word(3), str(2000 + n)) for n in range(towns)]
        self.streets = ["High", "Main", "Station", *(self._word(2) for _ in range(60))]
        self._serial = count(1)

    def advertisements(self) -> Iterator[tuple[int, str, int, Record]]:
        """Yield, without end, a business's number and kind, a site's number and a record."""
        numbers = count()
        while True:
            [kind] = self.draw.choices(list(KINDS), list(KINDS.values()))
            for business in self._businesses(kind):
                number = next(numbers)
                for place in business.places:
                    [times] = self.draw.choices([1, 2, 3, 4, 5], [40, 25, 17, 10, 8])
                    for site in self.draw.sample(range(SITES), times):
                        yield number, kind, site, self._advertise(business, place, site)

    def _businesses(self, kind: str) -> list[Business]:
        draw, first = self.draw, self._business(kind)
        if kind in ("branches", "chain"):
            more = draw.randint(1, 3) if kind == "branches" else draw.randint(5, 14)
            places = (*first.places, *(self._premises() for _ in range(more)))
            domain = self._domain(first.name)
            own = {"website": f"https://www.{domain}/", "email": f"info@{domain}"}
            return [replace(first, places=places, town_in_name_rate=0.3, **own)]
        if kind == "franchise":
            domain = self._domain(first.name)
            return [self._franchisee(first, domain) for _ in range(draw.randint(5, 20))]
        if kind == "call centre":
            portal = f"https://{self._word(2).lower()}bookings.example/"
            clients = [self._business(kind) for _ in range(draw.randint(3, 25))]
            shared = {"other_phone": first.other_phone, "other_phone_rate": 0.7}
            return [replace(c, website=c.website or portal, **shared) for c in clients]
        if kind == "shared office":
            return [self._tenant(first) for _ in range(draw.randint(3, 15))]
        if kind == "family":
            surname, trades = self._word(2), draw.sample(_TRADES, 2)
            firms = [self._business(kind, f"{surname} {trade.title()}") for trade in trades]
            return [
                replace(f, places=(replace(first.places[0], phone=self._phone()),)) for f in firms
            ]
        return [first]

    def _franchisee(self, brand: Business, domain: str) -> Business:
        place = self._premises()
        town = _slug(place.town)
        own = self._domain(f"{brand.name} {town}")
        website, email = self.draw.choices(
            [
                (f"https://{own}/", f"info@{own}"),
                (f"https://www.{domain}/{town}", f"{town}@{domain}"),
                (f"https://www.{domain}/", f"{town}@{domain}"),
            ],
            [35, 45, 20],
        )[0]
        rates = {"other_phone_rate": 0.4, "town_in_name_rate": 0.85}
        return replace(brand, places=(place,), website=website, email=email, **rates)

    def _tenant(self, office: Business) -> Business:
        place = replace(office.places[0], unit=self.draw.randint(1, 30), phone=self._phone())
        reception = {"other_phone": office.other_phone, "other_phone_rate": 0.3}
        return replace(self._business(office.kind), places=(place,), **reception)

    def _business(self, kind: str, name: str | None = None) -> Business:
        draw = self.draw
        place, trade = self._premises(), draw.choice(_TRADES).title().replace("And", "and")
        starts = [
            self._word(2),
            self._word(3),
            f"{self._word(2)} Brothers",
            f"{self._word(2)}'s",
            f"{draw.choice('ABCDJMR')} & {draw.choice('ABCDJMR')}",
            draw.choice(_BRANDS).title(),
            f"{draw.choice(_BRANDS).title()} {self._word(2)}",
            place.town,
        ]
        name = name or f"{draw.choices(starts, [30, 20, 5, 8, 7, 10, 12, 8])[0]} {trade}"
        domain, handle = self._domain(name), f"{_slug(name)[:12]}{next(self._serial)}"
        hosted = [f"https://www.facebook.com/{handle}", f"https://{handle}.sitemaker.example/"]
        website = draw.choices([f"https://www.{domain}/", draw.choice(hosted), None], [65, 12, 23])[
            0
        ]
        has_mail = domain in (website or "") and draw.random() < 0.8
        email = f"info@{domain}" if has_mail else f"{handle}@{draw.choice(_MAIL_HOSTS)}"
        return Business(kind, name, (place,), website, email, self._phone())

    def _premises(self) -> Premises:
        draw = self.draw
        town, postcode = self.towns[int(len(self.towns) * draw.random() ** 2)]  # a few are large
        unit = draw.randint(1, 12) if draw.random() < 0.2 else None
        street = f"{draw.choice(self.streets)} {draw.choice(list(_WAYS))}"
        return Premises(unit, draw.randint(1, 300), street, town, postcode, self._phone())

    def _word(self, syllables: int) -> str:
        return "".join(self.draw.choices(_SYLLABLES, k=syllables)).title()

    def _phone(self) -> str:
        return f"+612{next(self._serial) * 7_654_321 % 10**8:08}"

    def _domain(self, name: str) -> str:
        initials = "".join(_slug(word)[:1] for word in name.split())
        stem = self.draw.choices([_slug(name), initials, _slug(self._word(3))], [80, 10, 10])[0]
        return f"{stem}{next(self._serial)}.example"

    def _advertise(self, business: Business, place: Premises, site: int) -> Record:
        chance = self.draw.random
        phones = [place.phone] * (chance() < 0.8)
        if chance() < business.other_phone_rate:
            phones = [business.other_phone, *phones[: chance() < 0.5]]
        website = business.website if chance() < 0.6 else None
        if website and website.count("/") == 3 and website.endswith("/") and chance() < 0.15:
            is_local = len(business.places) > 1
            website += f"locations/{_slug(place.town)}" if is_local else "contact"
        if website and chance() < 0.3:
            website = website.replace("https://www.", "http://")
        return Record(
            self._name(business, place),
            url=f"https://directory{site}.example/list",
            descriptions=("Pallets and parcels, across town or across the state, since 1987.",),
            address=self._address(place) if chance() < 0.9 else None,
            phones=tuple(map(self._dialled, phones)),
            emails=(business.email,) * (chance() < 0.35),
            website=website,
        )

    def _name(self, business: Business, place: Premises) -> str:
        draw, chance, name = self.draw, self.draw.random, business.name
        if chance() < 0.02:  # the company behind the trading name
            return f"{''.join(random.Random(name).choices(_SYLLABLES, k=2)).title()} Holdings Ltd"
        if chance() < 0.05 and name.count(" ") > 1:
            name = name.rpartition(" ")[0]
        if chance() < 0.4:
            name = " ".join(_SHORT.get(word, word) for word in name.split()).replace("'s", "s")
        if chance() < 0.08:
            name = self._typo(name)
        if chance() < 0.35:
            name += f" {draw.choice(_LEGAL)}"
        if chance() < business.town_in_name_rate:
            name += draw.choice([" {}", " - {}", " ({})"]).format(place.town)
        elif chance() < 0.05:
            name += draw.choice(_TAGLINES)
        if chance() < 0.3:
            name = name.replace("ä", "a").replace("é", "e")
        name = f"The {name}" if chance() < 0.03 else name
        return name.upper() if chance() < 0.1 else name

    def _address(self, place: Premises) -> Address:
        chance = self.draw.random
        word, way = place.street.split()
        word = self._typo(word) if chance() < 0.04 else word
        street = f"{place.number} {word} {_WAYS[way] if chance() < 0.5 else way}, "
        if place.unit and chance() < 0.7:
            street = self.draw.choice(["Unit {}, ", "{}/", "Suite {} "]).format(place.unit) + street
        street = self.draw.choices([street, "", f"PO Box {place.number + 7}, "], [83, 13, 4])[0]
        postcode = place.postcode if chance() < 0.75 else None
        text = f"{street}{place.town} NSW {postcode or ''}".strip()
        return Address(text, place.town, "NSW", postcode) if chance() < 0.85 else Address(text)

    def _dialled(self, phone: str) -> str:
        if self.draw.random() < 0.02:
            phone = phone[:-2] + phone[:-3:-1]
        return f"(02) {phone[4:8]} {phone[8:]}" if self.draw.random() < 0.15 else phone

    def _typo(self, text: str) -> str:
        at = self.draw.randrange(len(text) - 1)
        slips = ["", text[at] * 2, self.draw.choice("aeinrst")]
        swapped = text[:at] + text[at + 1] + text[at] + text[at + 2 :]
        return self.draw.choice([swapped, *(text[:at] + slip + text[at + 1 :] for slip in slips)])


def _slug(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower().replace("ä", "a").replace("é", "e")))
