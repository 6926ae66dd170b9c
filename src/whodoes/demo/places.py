"""The invented businesses as a list of places, and their own sites, for the demo of `find`."""

import csv
from collections.abc import Sequence
from html import escape
from pathlib import Path

from whodoes.demo.directory import TOWNS, Business
from whodoes.demo.site import DemoSite

CENTRE = "-35.5,151.5"
"""The invented towns lie around this point in the Tasman Sea, where no real one is."""
_SPACING = 0.09
"""In degrees, about 10 km."""
_EVERY_DEAD = 5


def write_places(businesses: Sequence[Business], path: Path) -> None:
    """Write what open data would say of them: a category, a position, and a website or a phone."""
    north, east = map(float, CENTRE.split(","))
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(("Name", "Category", "Website", "Phone", "Latitude", "Longitude"))
        for number, business in enumerate(businesses):
            town = TOWNS.index(business.branches[0].town) - len(TOWNS) // 2
            at = north + town * _SPACING + number % 7 / 500, east + town % 3 / 20 + number % 5 / 500
            phone = None if business.website else business.phones[0]
            row = business.name, business.categories[0], _website(business), phone
            table.writerow((*row, *(f"{degrees:.4f}" for degrees in at)))


def own_sites(businesses: Sequence[Business]) -> DemoSite:
    """Return their home pages by whole URL, to be served as a proxy. Some sites are gone."""
    pages = {
        website: _home_page(business)
        for number, business in enumerate(businesses)
        if (website := _website(business)) and number % _EVERY_DEAD
    }
    return DemoSite(pages, tuple(businesses))


def _website(business: Business) -> str | None:
    return business.website and business.website.replace("https:", "http:")


def _home_page(business: Business) -> str:
    name, phone = escape(business.name), business.phones[0]
    trade = escape(business.categories[0])
    return (
        f'<!doctype html><html lang="en-AU"><title>{name} | {trade}</title><main><h1>{name}</h1>'
        f"<p>{escape(business.description)}</p></main><footer>© {name}. "
        f'{escape(business.address)}. Phone <a href="tel:{phone}">{phone}</a></footer>'
    )
