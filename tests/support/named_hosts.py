"""Sites under any host name, served by one loopback server that acts as the proxy."""

from tests.support.directory import COLD
from whodoes import FetchSettings


def through(proxy, **settings):
    return FetchSettings(proxy=proxy.origin, **settings)


def requested(proxy):
    return [url for url in proxy.paths if not url.endswith(("/robots.txt", "/sitemap.xml"))]


def home(name, number, links=()):
    """A firm's own front page."""
    menu = "".join(f'<a href="{link}">More</a> ' for link in links)
    return (
        f'<html lang="en-AU"><title>{name}</title><header><nav>{menu}</nav></header><main>'
        f"<h1>{name}</h1><p>Welcome. We offer {COLD} Our family has run it since 1980.</p></main>"
        f"<footer>© 2026 {name}. {number + 1} Wharf Street, Fable Bay NSW 2992. "
        f'Phone <a href="tel:+6125550{number:02}{number:02}">(02) 5550 {number:02}{number:02}</a>'
    )
