"""Rendering the invented businesses as the pages of a regional directory."""

import json
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from importlib.resources import files
from itertools import cycle
from pathlib import Path
from typing import Any

from whodoes.demo.directory import Business, Category, DemoBranch, read_categories, slug
from whodoes.files import replacing

# Sitemaps need absolute addresses. The server puts its own origin in the place of this one.
ORIGIN = "https://directory.fablecoast.example"
PAGE_SIZE = 6
# What each style of pager adds to a category's path, from the second page on.
PAGERS = {
    "numbers": "?page={number}",
    "previous-next": "page/{number}/",
    "more": "?start={offset}",
    "arrows": "p{number}.html",
}


@dataclass(frozen=True)
class DemoSite:
    pages: dict[str, str]  # by path, with the query if there is one
    businesses: tuple[Business, ...]

    def write_truth(self, path: Path) -> None:
        """Write one line of JSON for each business, with the phones of all its branches."""
        keys = ("name", "phones", "address", "concepts", "ontology")
        with replacing(Path(path)) as file:
            for business in self.businesses:
                line = json.dumps({key: getattr(business, key) for key in keys})
                file.write(f"{line}\n".encode())


@dataclass(frozen=True)
class _Advert:
    business: Business
    branch: DemoBranch

    @property
    def profile(self) -> str:
        return f"/business/{slug(self.business.name)}-{slug(self.branch.town)}"


@dataclass(frozen=True)
class _DemoPage:
    path: str
    template: str
    context: dict[str, Any]
    adverts: list[_Advert] = field(default_factory=list)


def build_site() -> DemoSite:
    """Build the directory. It is the same every time."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    categories = read_categories()
    templates = Environment(
        loader=PackageLoader("whodoes.demo"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(category_path=_category_path, national=_national)
    templates.globals.update(origin=ORIGIN, categories=categories)

    plan = list(_editorial_pages())
    for category, pager in zip(categories, cycle(PAGERS)):
        plan += _listing_pages(category, pager)
        plan += _profile_pages(category)
    plan.append(_DemoPage("/sitemap.xml", "sitemap.xml", {"paths": [page.path for page in plan]}))
    plan.append(_DemoPage("/robots.txt", "robots.txt", {}))

    pages = {}
    sightings: dict[Business, list[str]] = defaultdict(list)
    for page in plan:
        pages[page.path] = templates.get_template(page.template).render(page.context)
        for business in dict.fromkeys(advert.business for advert in page.adverts):
            sightings[business].append(page.path)
    return DemoSite(pages, tuple(replace(b, paths=tuple(paths)) for b, paths in sightings.items()))


def _editorial_pages() -> Iterator[_DemoPage]:
    """Yield the pages that advertise no business."""
    text = (files("whodoes.demo") / "editorial.toml").read_text(encoding="utf-8")
    editorial = tomllib.loads(text)
    yield _DemoPage("/", "home.html", {"title": "Find a local business", "news": editorial["news"]})
    yield _DemoPage("/categories/", "categories.html", {"title": "All categories"})
    for section in ("news", "jobs", "events"):
        items = editorial[section]
        yield _DemoPage(f"/{section}/", "section.html", {"title": section.title(), "items": items})
        yield from (_DemoPage(item["path"], "article.html", item) for item in items)
    yield from (_DemoPage(page["path"], "article.html", page) for page in editorial["pages"])


def _listing_pages(category: Category, pager: str) -> Iterator[_DemoPage]:
    adverts = _adverts(category)
    sponsored = [advert for advert in adverts if advert.business.sponsored]
    ordinary = [advert for advert in adverts if not advert.business.sponsored]
    offsets = range(0, len(ordinary), PAGE_SIZE)
    first = _category_path(category.title)
    paths = [
        first + PAGERS[pager].format(number=number, offset=offset) if offset else first
        for number, offset in enumerate(offsets, start=1)
    ]
    for index, offset in enumerate(offsets):
        shown = ordinary[offset : offset + PAGE_SIZE]
        context = {
            "title": category.title,
            "category": category,
            "total": len(adverts),
            "sponsored": sponsored,
            "adverts": shown,
            "pager": pager,
            "paths": paths,
            "index": index,
        }
        yield _DemoPage(paths[index], "listing.html", context, sponsored + shown)


def _profile_pages(category: Category) -> Iterator[_DemoPage]:
    if category.layout == "paragraphs":
        return  # these show every field, and link to no profile
    for advert in _adverts(category):
        if advert.business.categories[0] == category.title:
            context = {"title": advert.business.name, "category": category, "advert": advert}
            yield _DemoPage(advert.profile, "profile.html", context, [advert])


def _adverts(category: Category) -> list[_Advert]:
    return [_Advert(each, branch) for each in category.businesses for branch in each.branches]


def _category_path(title: str) -> str:
    return f"/category/{slug(title)}/"


def _national(phone: str) -> str:
    return f"(0{phone[3]}) {phone[4:8]} {phone[8:]}"
