"""The labelled pages and sites, and how a found value is compared with the truth."""

import gzip
import json
import re
import tarfile
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from whodoes.extract.html.document import Document
from whodoes.extract.html.links import find_links
from whodoes.files import decode

FOLDS = 5
_PAGES_OF_A_SITE = {"company": 20, "none": 15, "directory": 40}


@dataclass
class Site:
    """A whole site or a single page, with the businesses that it shows."""

    name: str
    source: str
    """The folder that it came from, or "examples" for the project's own."""
    kind: str
    """One of company, directory, listing, profile, both, none and pager.

    The pagers are forums, blogs and shops: taken to list no business, and never scored."""
    pages: list[Document]
    listed: list[dict[str, Any]] = field(default_factory=list)
    owner: dict[str, Any] | None = None
    optional: list[str] = field(default_factory=list)
    """Names that are neither right nor wrong."""
    fold: int = -1
    """The project's own examples are in no fold: they are always trained on."""

    def __post_init__(self) -> None:
        self._names = {squeezed(name) for each in self.listed for name in names_of(each)}

    def is_listed(self, name: str) -> bool | None:
        key = squeezed(name)
        if key in self._names or any(_is_most_of(key, other) for other in self._names):
            return True
        return None if any(same_name(name, other) for other in self.optional) else False


def words(text: str | None) -> list[str]:
    return re.findall(r"[^\W_]+", (text or "").casefold())


def squeezed(text: str) -> str:
    return "".join(words(text))


def _is_most_of(one: str, other: str) -> bool:
    short, long = (one, other) if len(one) < len(other) else (other, one)
    return len(short) >= 0.7 * len(long) and bool(short) and short in long


def same_name(one: str, other: str) -> bool:
    return _is_most_of(squeezed(one), squeezed(other))


def names_of(truth: dict[str, Any]) -> list[str]:
    return [truth["name"], *truth.get("alt_names", [])]


def has_name(truth: dict[str, Any], name: str) -> bool:
    return any(same_name(name, other) for other in names_of(truth))


def phones_of(truth: dict[str, Any]) -> list[str]:
    given = [*truth.get("phones", []), truth.get("phone"), *truth.get("alt_phones", [])]
    return [re.sub(r"\D", "", phone)[-7:] for phone in given if phone]


def has_phone(truth: dict[str, Any], phone: str) -> bool:
    return any(tail in re.sub(r"\D", "", phone) for tail in phones_of(truth))


def has_address(truth: dict[str, Any], text: str) -> bool:
    got = words(text)
    choices = [set(words(x)) for x in (truth["address"], *truth.get("alt_addresses", [])) if x]
    return any(len(x & set(got)) >= 0.7 * len(x) and len(got) <= 2 * len(x) + 6 for x in choices)


def load(data: Path) -> list[Site]:
    """Read the sites and pages. Those that share a host or their businesses share a fold."""
    sites = list(_whole_sites(data / "sites"))
    groups: dict[str, list[Site]] = defaultdict(list, {site.name: [site] for site in sites})
    directories = [site for site in sites if site.listed]
    for host, page in _single_pages(data / "pages"):
        names = [each["name"] for each in page.listed]
        same = (d for d in directories if 2 * sum(bool(d.is_listed(x)) for x in names) > len(names))
        groups[next((directory.name for directory in same), host)].append(page)
    ordered = sorted(groups.values(), key=lambda group: (group[0].source, group[0].kind))
    for number, group in enumerate(ordered):
        for site in group:
            site.fold = number % FOLDS
    return [site for group in ordered for site in group]


def _single_pages(folder: Path) -> Iterator[tuple[str, Site]]:
    for path in sorted(folder.glob("*/*.json")):
        truth = json.loads(path.read_text("utf-8"))
        url = truth.get("url") or f"https://www.{truth.get('site') or 'site.example'}/"
        page = Document(decode(gzip.decompress(path.with_suffix(".html.gz").read_bytes())), url)
        records, is_company = truth["records"] or [], truth["kind"] == "company"
        listed, owner = ([], records[0]) if is_company else (records, None)
        optional = truth.get("optional_names", [])
        site = Site(path.stem, path.parent.name, truth["kind"], [page], listed, owner, optional)
        yield truth.get("site") or path.stem, site


def _whole_sites(folder: Path) -> Iterator[Site]:
    for path in sorted(folder.glob("*.json")):
        truth = json.loads(path.read_text("utf-8"))
        kind, records = truth["kind"], truth["providers"]
        with tarfile.open(path.with_suffix(".tar.xz")) as archive:
            bodies = {
                f"/{x.name}": file.read() for x in archive if (file := archive.extractfile(x))
            }
        pages = _breadth_first(bodies, truth["host"], truth["start"], _PAGES_OF_A_SITE[kind])
        listed, owner = ([], records[0]) if kind == "company" else (records, None)
        yield Site(path.stem, "sites", kind, pages, listed, owner, truth["optional_names"])


def _breadth_first(bodies: dict[str, bytes], host: str, start: str, most: int) -> list[Document]:
    """Return the pages that a crawl would reach first."""
    pages: list[Document] = []
    waiting, seen = deque([start]), set()
    while waiting and len(pages) < most:
        path = waiting.popleft()
        path += "/" if f"{path}/index.html" in bodies else ""
        name = next((x for x in (path, f"{path}.html", f"{path}index.html") if x in bodies), "")
        if name in seen or not name.endswith((".html", ".htm")):
            continue
        seen.add(name)
        pages.append(page := Document(decode(bodies[name]), f"http://{host}{path}"))
        for url in filter(None, [page.redirect_url, *(link.url for link in find_links(page))]):
            parts = urlsplit(url)
            if (parts.hostname or "").removeprefix("www.") == host.removeprefix("www."):
                waiting.append(unquote(parts.path) or "/")
    return pages
