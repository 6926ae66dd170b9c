"""Invented pages and sites, for the kinds that the real ones lack. A language model wrote them.

They are always trained on and never scored.
"""

# ruff: noqa: E501

import random
from collections.abc import Iterator
from dataclasses import replace

from tests.extract import pages
from tests.extract.directories import DIRECTORIES, PEOPLE, directory
from tests.extract.example_sites import company_site, directory_site, profile_pages, publisher_site
from tests.extract.lookalikes import ARTICLES, NAMED_AMONG_WORDS, NOT_BUSINESSES, article, lookalike
from tests.extract.other_things import OTHER_THINGS, other_things
from tests.support import directory as plain
from training.extraction.corpus import Site
from whodoes.demo.site import build_site
from whodoes.extract.html.document import Document


def examples() -> list[Site]:
    found = [
        Site(f"page {at}", "examples", "listing" if names else "none", [Document(html, pages.URL)], _truths(names))
        for at, (html, names) in enumerate(_pages())
    ]  # fmt: skip
    invented = [company_site(seed) for seed in range(12)] + [
        directory_site(seed) for seed in range(10)
    ]
    for at, site in enumerate([*invented, *map(publisher_site, range(3))]):
        read = [Document(html, site.origin + path) for path, html in site.pages.items()]
        found.append(
            Site(f"site {at}", "examples", site.kind, read, _truths(site.listed), site.owner)
        )
    for title, content in pages.NEGATIVES.values():
        home = Document(pages.page(content, title), "https://www.guide.example/")
        found.append(Site(f"home {title}", "examples", "none", [home]))
    demo = build_site()
    paths = ["/", *random.Random(0).sample(sorted(demo.pages), 40)]
    read = [Document(demo.pages[path], f"http://127.0.0.1{path}") for path in paths]
    names = [each.name for each in demo.businesses if set(paths) & set(each.paths)]
    return [*found, Site("demo", "examples", "directory", read, _truths(names))]


def _truths(names):
    return [{"name": name} for name in names]


def _pages() -> Iterator[tuple[str, list[str]]]:
    everyone = [business.name for business in pages.US]
    for layout in pages.FULL.values():
        yield pages.page(layout(pages.US)), everyone
        yield pages.page(layout(pages.US[:2])), everyone[:2]
    for listed in pages.ABROAD.values():
        for shape in ("cards", "bare paragraphs"):
            yield f"<title>Guide</title>{pages.FULL[shape](listed)}", [each.name for each in listed]
    for layout in pages.SPARSE.values():
        yield pages.page(f"<h1>Our exhibitors</h1>{layout(pages.US)}"), everyone
    for row in NAMED_AMONG_WORDS:
        yield pages.page(f"<h1>Suppliers</h1>{pages.layout(row)(pages.US)}"), everyone
    yield from profile_pages()
    yield from _plain_listings()
    adverts = pages.layout("<li><b>{name}</b><br>{phone}<br>{street}", "<aside><ul>{}</ul></aside>")
    yield pages.page(pages.CARD(pages.US[:4]) + adverts(pages.US[4:])), everyone
    for count in (2, 6):
        data = [{"@type": "Store", "name": x.name, "telephone": x.phone} for x in pages.US[:count]]
        for kind in ("application/ld+json", "text/javascript"):
            yield pages.page(pages.script(data, kind)), everyone[:count]
    yield from map(directory, DIRECTORIES)
    yield from ((other_things(kind), []) for kind in OTHER_THINGS)
    yield from ((pages.page(content, title), []) for title, content in pages.NEGATIVES.values())
    yield from ((lookalike(*case), []) for case in NOT_BUSINESSES)
    yield from ((article(*case), []) for case in ARTICLES)
    yield (
        lookalike("<div><h3>{text}</h3><p>Piano tuner<p>(207) 555-010{n}</div>", PEOPLE, "Members"),
        PEOPLE,
    )
    for count in (1, 2, 5):
        yield plain.listing(range(count)), [plain.name(number) for number in range(count)]
    numbered = [
        replace(each, name=f"Carrier {n}", about="We move freight by road.")
        for n, each in enumerate(pages.US)
    ]
    for row in (
        "<div><h2>{name}</h2><p>{about}</p></div>",
        "<li><b>{name}</b> {about} {phone}",
        "<li>{name} - {about} - {phone}",
    ):
        for listed in (numbered[:2], numbered):
            yield (
                f"<title>Page 3</title>{pages.layout(row)(listed)}",
                [each.name for each in listed],
            )


def _plain_listings() -> Iterator[tuple[str, list[str]]]:
    """Cards with little but a name and one contact, on a page that says nothing of itself."""
    chance = random.Random(0)
    bodies = ["{phone}", "{phone}", "{about}</p><p>{phone}", "{street}, {town}", "Plumber in Leeds</p><p>{phone}", "{about}</p><p><a href='https://{slug}.example'>Website</a>"]  # fmt: skip
    rows = ["<div><h3>{{name}}</h3><p>{}</p></div>", "<li><b>{{name}}</b><p>{}</p>", "<div><h2><a href='/e/{{n}}'>{{name}}</a></h2><p>{}</p></div>"]  # fmt: skip
    for body in bodies:
        for row in rows:
            listed = chance.sample(pages.US, chance.choice([2, 2, 3, 6]))
            cards = pages.layout(row.format(body))(listed)
            yield chance.choice([pages.page(cards), cards]), [each.name for each in listed]
