"""Telling a business's own website, and its page in a directory, from other links."""

import re
from base64 import urlsafe_b64decode
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote

from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import Box
from whodoes.extract.lexicon import PAGE
from whodoes.extract.values.labels import marked
from whodoes.extract.values.names import is_spelled_in
from whodoes.providers.contacts import domain_named_after
from whodoes.providers.names import name_words
from whodoes.text.memo import memoised
from whodoes.urls import HOSTED_SITE, host_of, resolve, site_of, without_tracking

# Sites that everybody links to: under any suffix, or under one if a firm could have the same name.
_PLATFORMS = frozenset({
    "facebook", "twitter", "instagram", "linkedin", "youtube", "pinterest", "tiktok", "whatsapp",
    "xing", "vimeo", "flickr", "weibo", "google", "waze", "mapquest", "openstreetmap", "yelp",
    "tripadvisor", "trustpilot", "wikipedia", "github", "amazon", "doubleclick", "addthis",
    "addtoany", "wikidata",
})  # fmt: skip
_PLATFORM_DOMAINS = frozenset({
    "fb.com", "fb.me", "fb.watch", "x.com", "t.co", "t.me", "youtu.be", "wa.me", "wa.link",
    "telegram.me", "telegram.org", "vk.com", "vk.ru", "threads.com", "threads.net", "zalo.me",
    "line.me", "goo.gl", "g.co", "g.page", "apple.com", "apple.co", "bing.com", "adobe.com",
    "w3.org",
})  # fmt: skip
_PLATFORM_LABELS = _PLATFORMS | {domain.partition(".")[0] for domain in _PLATFORM_DOMAINS}
_TARGET = re.compile(
    r"[?&](?!utm_|ref|source|from|return|origin)[\w-]+=((?:https?(?::|%3A|%253A)|www\.|aHR0c)[^&]+)"
    r"|[?&](?:url|website|site|to|goto|link)=([\w-]+\.[a-z.]{2,10}(?<!html)(?<!php)(?=[/%&]|$)[^&]*)"
    r"|[/?](https?(?::|%3A).+)",
    re.IGNORECASE,
)
_PROFILE_PATH = re.compile(r"\b(?:profiles?|listing|fiche|ficha|eintrag)\b", re.IGNORECASE)
_MAX_REDIRECTS = 3


def is_platform(url: str) -> bool:
    """Whether a URL is on a social network, a map or a market, and not on a site that it hosts."""
    if _PLATFORM_LABELS.isdisjoint(host_of(url).split(".")):  # spares most the suffix list
        return False
    site = site_of(url)
    is_known = site in _PLATFORM_DOMAINS or site.partition(".")[0] in _PLATFORMS
    return is_known and not HOSTED_SITE.match(url.partition("//")[2])


def outside_url(page: Document, link: Box) -> str | None:
    """Return the other site that a link leads to, at once or through a counter of clicks."""
    url = page.target(link)
    return _outside(url, page.site) if url else None


@lru_cache(maxsize=5_000)
def _outside(url: str, site: str) -> str | None:
    url = unwrapped(url, site)
    is_own = site in host_of(url) and site_of(url) == site
    return None if is_own or is_platform(url) else url


def unwrapped(url: str, site: str) -> str:
    """Return the URL that a redirect on a page of `site` names, without tracking parameters."""
    for _ in range(_MAX_REDIRECTS):
        if not (found := _TARGET.search(url, 8)):
            break
        text = unquote(unquote(found[found.lastindex or 0]))
        if text.startswith("aHR0c"):  # "http" in Base64
            with suppress(ValueError):
                text = urlsafe_b64decode(f"{text}==").decode()
        target = written_url(text)
        if not target or site_of(target) == site:
            break
        url = target
    return without_tracking(url)


def folder_of(url: str) -> str:
    return url.split("/", 3)[3].partition("?")[0].rstrip("/").rpartition("/")[0]


@memoised(2_000)
def is_filed(url: str) -> bool:
    """Whether a URL is in a folder of businesses, such as /members/."""
    folder = folder_of(url)
    is_named = "business" in marked(folder) or "businesses" in PAGE(folder)
    return is_named or bool(_PROFILE_PATH.search(folder))


def is_named_after(name: str, site: str) -> bool:
    return is_spelled_in(name, site) or domain_named_after(name_words(name), site) is not None


class SharedSites:
    """The maps, brokers and booking sites of a page, which each serve many of its businesses."""

    def __init__(self, links: Iterable[tuple[str, str | None]]) -> None:
        """`links` are pairs of a business's name and an outside URL that it links to."""
        self._names: dict[str, set[str]] = defaultdict(set)
        self._urls: dict[str, set[str]] = defaultdict(set)
        names = set()
        for name, url in links:
            names.add(name)
            if url and not is_named_after(name, site := site_of(url)):
                self._names[site].add(name)
                self._urls[site].add(url)
        self._businesses = len(names)

    def is_shared(self, name: str, url: str | None) -> bool:
        """A chain's branches bear its name, and a few sister firms may have one home page."""
        if not url or is_named_after(name, site := site_of(url)):
            return False
        served = len(self._names[site])
        is_most = served > 1 and 2 * served > self._businesses
        return is_most or (served > 2 and len(self._urls[site]) > 1)


def written_url(text: str) -> str | None:
    """Return the URL of an address as people write it, such as "www.example.com"."""
    return resolve("http://localhost/", text if "://" in text else f"http://{text}")
