"""A generated directory of 40 trades, whose labels do not say what lies behind them.

The home page leads to 5 sectors, those to 20 groups, and those to each trade's listing, which has
a pager, a filter by town and a profile for each provider. The wanted trade has 3% of the pages.
Profiles also link to neighbours of any trade, and a magazine of 5% advertises nobody.

`opaque` takes all meaning out of the URLs. `decoy` adds 15% of articles in the very words of the
ontology, linked from every page, without one provider. `bare` leaves the services out of the
listings, so that only a profile tells the trade.
"""

import random
from dataclasses import dataclass
from hashlib import blake2s
from itertools import product

from whodoes.model import Concept
from whodoes.ontology import Ontology

# The directory's label, the trade, and its services.
_TRADES = """
Drips and gurgles | Plumbing | blocked drains, hot water systems, leaking taps
Sparks | Electricians | switchboard upgrades, house rewiring, lighting installation
Overhead | Roofing | roof repairs, gutter replacement, roof tiling
A fresh coat | Painting | interior painting, exterior house painting, wallpapering
Chips and shavings | Carpentry | timber decks, door hanging, custom cabinets
Green fingers | Landscaping | garden design, lawn mowing, hedge trimming
Unwanted guests | Pest control | termite treatment, rodent baiting, cockroach spraying
Spick and span | Cleaning | office cleaning, carpet cleaning, window washing
Shut out | Locksmiths | lock replacement, key cutting, safe opening
See through | Glazing | glass replacement, double glazing, shower screens
A new address | Removals | furniture removals, house moving, packing boxes
Keep it cool | Refrigerated transport | chilled freight, frozen food trucking, cold chain delivery
Stranded | Towing | tow trucks, vehicle recovery, roadside assistance
There by noon | Couriers | parcel delivery, express courier, document dispatch
Room to spare | Warehousing | pallet storage, order fulfilment, container unloading
Under the bonnet | Car repair | brake repairs, engine servicing, clutch replacement
All aboard | Coach hire | bus charter, minibus hire, coach tours
First time pass | Driving schools | driving lessons, learner driver training, licence tests
Open wide | Dentists | dental fillings, teeth whitening, root canal treatment
Back in action | Physiotherapy | sports injury therapy, joint rehabilitation, back pain treatment
Twenty twenty | Optometry | eye tests, contact lenses, prescription glasses
Four legs | Veterinary care | pet vaccination, animal surgery, dog desexing
A listening ear | Counselling | anxiety therapy, couples counselling, grief support
A cut above | Hairdressers | haircuts, hair colouring, bridal hair styling
No pain no gain | Gyms | personal training, fitness classes, weight training
In the black | Accounting | tax returns, bookkeeping, payroll services
Your day | Legal services | family law, conveyancing, wills and probate
Just in case | Insurance | home insurance, life insurance, liability cover
Sold | Estate agents | property sales, rental management, house appraisals
Off and on again | Computer support | laptop repair, network setup, data backup
Found online | Web design | website development, online shops, search engine optimisation
Hot off the press | Printing | business card printing, brochure printing, posters
Say cheese | Photography | wedding photography, portrait photos, product photography
Feed a crowd | Catering | buffet catering, corporate lunches, wedding banquets
Early risers | Bakeries | sourdough bread, birthday cakes, pastries
By the bunch | Florists | flower bouquets, floral arrangements, wreaths
Little ones | Child care | day nursery, preschool, after school care
Top marks | Tutoring | maths tutoring, exam preparation, English lessons
Last respects | Funeral services | cremation, burial arrangements, memorial ceremonies
Dig deep | Earthmoving | excavation, trenching, site levelling
"""
TRADES = [
    (label, trade, services.split(", "))
    for label, trade, services in (line.split(" | ") for line in _TRADES.strip().splitlines())
]
_SYLLABLES = "bar den fal gor hal kin lam mor nor pel ros tan ver wil".split()  # noqa: SIM905
_TOWNS = [f"{a}{b}".title() for a, b in product(_SYLLABLES[:6], ("ton", "ford"))]
_SECTORS = ["Everyday", "Essentials", "Local favourites", "Good to know", "Odds and ends"]
_GROUPS = list(map(" ".join, product(("Handy", "Trusted", "Popular", "More", "Other"),
                                     ("people", "names", "picks", "finds"))))  # fmt: skip
_BOASTS = ["Family owned.", "Free quotes.", "Open seven days.", "Twenty years in town.", ""]
_GOSSIP = """council festival weather harbour parade mayor library history summer market volunteers
    museum river bridge election concert picnic heritage school anniversary""".split()  # noqa: SIM905
_PER_PAGE, _WANTED, _MAGAZINE, _DECOY = 15, 0.03, 0.05, 0.15


@dataclass(frozen=True)
class Provider:
    number: int
    name: str
    town: str
    services: list[str]
    path: str


class Directory:
    """`pages` holds the HTML by path, and `shown` the wanted providers on each page."""

    def __init__(self, size=20_000, seed=0, *, opaque=False, decoy=False, bare=False):
        self._random, self._opaque, self._bare = random.Random(seed), opaque, bare
        self.pages, self.shown, self.profiles = {}, {}, set()
        trades = self._random.sample(TRADES, len(TRADES))
        _, self.trade, services = wanted = self._random.choice(trades)
        leaves = [Concept(service, service.capitalize(), ("root",)) for service in services]
        self.ontology = Ontology(self.trade, [Concept("root", self.trade), *leaves])
        self._menu = [("/", "Home"), ("/about", "About"), ("/magazine/0", "Magazine")]
        self._menu += [("/guides/0", f"{self.trade} guides")] * decoy
        self._page("/about", "About", "<p>We have listed local businesses since 1998.</p>")
        self._articles("magazine", int(size * _MAGAZINE), _GOSSIP)
        self._articles("guides", int(size * _DECOY * decoy), [self.trade, *services])

        weights = [self._random.uniform(0.5, 1.5) * (trade != wanted) for trade in trades]
        rest = (size * (1 - _WANTED) - len(self.pages) - 26) / sum(weights)
        self._everyone = []
        members = [self._providers(trade, weight * rest or size * _WANTED)
                   for trade, weight in zip(trades, weights, strict=True)]  # fmt: skip
        for trade, providers in zip(trades, members, strict=True):
            self._trade(trade[0], providers, is_wanted=trade == wanted)
        self._hubs([label for label, _, _ in trades])

    def _providers(self, trade, pages):
        _, name, services = trade
        found = []
        for _ in range(round(max(pages - len(_TOWNS) / 2, 3) / (1 + 2 / _PER_PAGE))):
            number = len(self._everyone) + len(found)
            surname = "".join(_SYLLABLES[number // 14**n % 14] for n in range(4)).title()
            title = f"{surname} {self._random.choice([name, 'and Sons', 'Group', 'Brothers'])} Ltd"
            offer = self._random.sample(services, self._random.randint(1, 3))
            town = self._random.choice(_TOWNS)
            found.append(Provider(number, title, town, offer, f"/firm/{_slug(title)}"))
        self._everyone += found
        return found

    def _trade(self, label, providers, *, is_wanted):
        base = f"/list/{_slug(label)}"
        towns = {town: [p for p in providers if p.town == town] for town in _TOWNS}
        filters = [(f"{base}/{_slug(town)}", town) for town in towns if towns[town]]
        self._listing(base, label, providers, filters, is_wanted)
        for path, town in filters:
            self._listing(path, f"{label} in {town}", towns[town], filters, is_wanted)
        for provider in providers:
            near = [(p.path, p.name) for p in self._random.sample(self._everyone, 4)]
            body = (
                f"{self._details(provider)}<p>Email: <a href='mailto:office@firm{provider.number}"
                f".example'>office@firm{provider.number}.example</a></p>"
                f"<p>{self._link(base, 'Back to ' + label)}</p>"
            )
            self._page(provider.path, provider.name, body, f"<h2>Nearby</h2>{self._list(near)}")
            if is_wanted:
                self.shown[self._url(provider.path)] = {provider.number}
                self.profiles.add(self._url(provider.path))

    def _listing(self, base, title, providers, filters, is_wanted):
        chunks = [providers[at : at + _PER_PAGE] for at in range(0, len(providers), _PER_PAGE)]
        paths = [base, *(f"{base}?page={n + 1}" for n in range(1, len(chunks)))]
        for at, chunk in enumerate(chunks):
            cards = "".join(
                f"<div class=card><h3>{self._link(p.path, p.name)}</h3>"
                f"{self._contacts(p) if self._bare else self._details(p)}</div>"
                for p in chunk
            )
            pager = [(paths[n], n + 1) for n in range(max(at - 2, 0), min(at + 3, len(paths)))]
            pager += [(path, "Next") for path in paths[at + 1 : at + 2]]
            body = f"<div>{cards}</div><div class=pager>{self._list(pager)}</div>"
            self._page(paths[at], title, body, self._list(filters))
            if is_wanted and not self._bare:
                self.shown[self._url(paths[at])] = {provider.number for provider in chunk}

    def _details(self, provider):
        offer = ", ".join(provider.services).capitalize()
        return f"<p>{offer}. {_BOASTS[provider.number % 5]}</p>{self._contacts(provider)}"

    def _contacts(self, provider):
        number = provider.number
        return (
            f"<p>{number % 300 + 1} High Street, {provider.town} NSW 2{number % 900 + 100}</p>"
            f"<p>Phone: (02) 55{50 + number // 10_000} {number % 10_000:04}</p>"
        )

    def _hubs(self, labels):
        level = [(f"/list/{_slug(label)}", label) for label in labels]
        for names in (self._random.sample(_GROUPS, len(_GROUPS)), _SECTORS):
            each, above = len(level) // len(names), [(f"/browse/{_slug(n)}", n) for n in names]
            for at, (path, name) in enumerate(above):
                self._page(path, name, self._list(level[at * each : (at + 1) * each]))
            level = above
        self._page("/", "The district's directory", self._list(level))

    def _articles(self, section, count, words):
        titles = [
            " ".join([self._random.choice(words).capitalize(), *self._random.sample(_GOSSIP, 2)])
            for _ in range(count)
        ]
        for at, title in enumerate(titles):
            text = " ".join(
                f"Readers ask about {self._random.choice(words)} and {self._random.choice(words)}, "
                f"says {''.join(self._random.choices(_SYLLABLES, k=4)).title()}."
                for _ in range(8)
            )
            more = [(at + 1) % count, *self._random.choices(range(count), k=7)]
            links = self._list([(f"/{section}/{n}", titles[n]) for n in more])
            self._page(f"/{section}/{at}", title, f"<p>{text}</p>{links}")

    def _page(self, path, title, body, aside=""):
        self.pages[self._url(path)] = (
            f"<!doctype html><html lang=en-AU><title>{title}</title>"
            f"<nav>{self._list(self._menu)}</nav><main><h1>{title}</h1>{body}</main>"
            f"<aside>{aside}</aside>"
        )

    def _list(self, links):
        return f"<ul>{''.join(f'<li>{self._link(*link)}</li>' for link in links)}</ul>"

    def _link(self, path, anchor):
        return f'<a href="{self._url(path)}">{anchor}</a>'

    def _url(self, path):
        hidden = self._opaque and path != "/"
        return f"/p/{blake2s(path.encode(), digest_size=6).hexdigest()}" if hidden else path

    def requests_for(self, share, paths):
        """Return the requests that it took to see this share of the providers, and of profiles."""
        seen, read, needed = set(), set(), [None, None]
        for count, path in enumerate(paths, start=1):
            seen |= self.shown.get(path, set())
            read |= {path} & self.profiles
            for at, found in enumerate((seen, read)):
                if needed[at] is None and len(found) >= share * len(self.profiles):
                    needed[at] = count
        return tuple(needed)


def _slug(text):
    return text.lower().replace(" ", "-")
