"""Telling a business's own website, and its page in a directory, from other links."""

from functools import lru_cache
from urllib.parse import parse_qsl

from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import Box
from whodoes.urls import host_of, resolve, site_of

# Sites that everybody links to.
_PLATFORMS = frozenset({
    "facebook", "fb", "twitter", "x", "t", "instagram", "linkedin", "youtube", "youtu",
    "pinterest", "tiktok", "whatsapp", "wa", "telegram", "vk", "xing", "vimeo", "flickr",
    "threads", "zalo", "line", "weibo", "google", "goo", "g", "apple", "bing", "waze", "mapquest",
    "openstreetmap", "yelp", "tripadvisor", "trustpilot", "wikipedia", "github", "amazon",
    "doubleclick", "addthis", "addtoany", "adobe", "w3",
})  # fmt: skip


def is_platform(url: str) -> bool:
    is_named = not _PLATFORMS.isdisjoint(host_of(url).split("."))  # spares most the suffix list
    return is_named and site_of(url).partition(".")[0] in _PLATFORMS


def outside_url(page: Document, link: Box) -> str | None:
    """Return the other site that a link leads to, at once or through a counter of clicks."""
    url = page.target(link)
    return _outside(url, page.site) if url else None


@lru_cache(maxsize=5_000)
def _outside(url: str, site: str) -> str | None:
    if "?" in url and "http" in url[8:]:
        url = _forwarded(url) or url
    is_own = site in host_of(url) and site_of(url) == site
    return None if is_own or is_platform(url) else url


def _forwarded(url: str) -> str | None:
    if is_platform(url):
        return None
    values = (value for _, value in parse_qsl(url.partition("?")[2]) if value.startswith("http"))
    return resolve(url, next(values, "none:"))


def written_url(text: str) -> str | None:
    """Return the URL of an address as people write it, such as "www.example.com"."""
    return resolve("http://localhost/", text if "://" in text else f"http://{text}")
