"""Settings for requests: timeout, contact, headers, proxy and certificates."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from yarl import URL

from whodoes import __version__
from whodoes.errors import UsageError

AGENT = "whodoes"
"""The product token by which robots.txt and robots tags address this crawler."""

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_FRAMING_HEADERS = ("accept-encoding", "connection", "content-length", "transfer-encoding")


@dataclass(frozen=True, slots=True, kw_only=True)
class FetchSettings:
    """How a crawl makes its requests."""

    timeout: float = 30.0
    """Seconds for a whole request, from the name lookup to the last byte."""
    contact: str | None = None
    """A web or mail address at which site owners reach the person who crawls."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False, hash=False)
    """Sent to the seeds' own origins only."""
    proxy: str | None = field(default=None, repr=False)
    """An HTTP proxy, in the place of those that the environment names."""
    ca_bundle: Path | None = None
    """Certificates to trust beside the system's."""
    public_only: bool = False
    """Refuse even the private addresses that seeds or `allow` name: someone else chose those."""

    def __post_init__(self) -> None:
        if not 0 < self.timeout < math.inf:
            raise UsageError(f"The timeout is {self.timeout}. Give a number of seconds above 0.")
        if self.contact and _CONTROL.search(self.contact):
            raise UsageError("The contact has a line break. Give one web or mail address.")
        for name, value in self.headers.items():
            _check_header(name, value)
        if self.proxy:
            proxy_url(self.proxy)
        if self.ca_bundle and not self.ca_bundle.is_file():
            raise UsageError(f"There is no certificate file at {self.ca_bundle}. Check the path.")

    @property
    def user_agent(self) -> str:
        product = f"{AGENT}/{__version__}"
        return f"{product} (+{self.contact})" if self.contact else product


def parse_header(line: str) -> tuple[str, str]:
    """Split "Name: value". Errors never quote the value, which may be a secret."""
    name, colon, value = (part.strip() for part in line.partition(":"))
    if not colon:
        raise UsageError("A header has no colon. Write it as 'Name: value'.")
    _check_header(name, value)
    return name, value


def proxy_url(proxy: str) -> URL:
    """Return the URL of a proxy, which may be given without its scheme."""
    with suppress(ValueError, IndexError):  # yarl raises the latter for "[::1]@"
        url = URL(proxy if "://" in proxy else f"http://{proxy}")
        if url.scheme in ("http", "https") and url.host and url.port:
            return url
    raise UsageError(
        "The proxy is not an HTTP proxy's address. Give it as http://[user:password@]host:port; "
        "SOCKS is not supported."
    )


def _check_header(name: str, value: str) -> None:
    if not _HEADER_NAME.fullmatch(name):
        raise UsageError("A header's name is empty or not one word. Write it as 'Name: value'.")
    if name.lower() in _FRAMING_HEADERS:
        raise UsageError(f"The header {name} is set by the crawler itself. Leave it out.")
    if _CONTROL.search(value):
        raise UsageError(f"The header {name} has a line break or control character. Remove it.")
