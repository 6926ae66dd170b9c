"""Requests, responses and fetch errors, for the live web and for archives alike."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, Protocol

from whodoes.errors import WhodoesError
from whodoes.urls import resolve

# What OpenSSL's versions report when the other end answers in plain text.
_NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG")


class Cause(StrEnum):
    """Why a request gave no response, in the words that `status` shows."""

    DNS = "unknown host"
    CONNECTION = "connection failed"
    TLS = "TLS failed"
    TIMEOUT = "timed out"
    TRUNCATED = "body cut short"
    MALFORMED = "malformed response"
    TOO_LARGE = "too large"
    NOT_A_PAGE = "not a page"
    PRIVATE_ADDRESS = "private address"
    NOT_ARCHIVED = "not in the archive"
    REFUSED = "refused"

    @property
    def transient(self) -> bool:
        """Whether trying again later may help."""
        return self in (Cause.DNS, Cause.CONNECTION, Cause.TIMEOUT, Cause.TRUNCATED)


class FetchError(WhodoesError):
    """A request gave no usable response."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(f"{cause} ({detail})" if detail else str(cause))
        self.cause = cause
        self.detail = detail

    @property
    def no_https(self) -> bool:
        """Whether the host may not speak TLS at all. A bad certificate shows that it does."""
        if self.cause == Cause.TLS:
            return self.detail in _NOT_TLS
        return self.cause in (Cause.CONNECTION, Cause.TIMEOUT)


Kind = Literal["page", "robots", "sitemap", "resource"]
"""A resource is a script, or data that a script asks for, while a page is rendered."""

Screen = Callable[[str, str | None, bytes | None], bool | None]
"""Says whether a response is worth downloading, from its URL, content type and first bytes.

It is asked with None for the bytes once the headers are in, and again with more for as long as it
returns None.
"""


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    kind: Kind = "page"
    """Decides the size limit."""
    etag: str | None = None
    last_modified: str | None = None
    method: Literal["GET", "POST"] = "GET"
    headers: Mapping[str, str] = field(default_factory=dict, hash=False)
    """What a page's script added to its request."""
    body: bytes | None = None
    screen: Screen | None = field(default=None, compare=False)
    """Without one, anything but pictures, sound, video, fonts and PDF is downloaded."""


@dataclass(frozen=True, slots=True)
class Response:
    """One answer, of any status. A redirect is an answer too: the caller decides on it."""

    url: str
    status: int
    headers: Mapping[str, str] = field(default_factory=dict)
    """Names in lower case; the values of a repeated header are joined by commas."""
    body: bytes = b""
    """Whole and inflated; of a redirect or an error, only the beginning."""
    elapsed: float = 0.0
    cookie_names: frozenset[str] = frozenset()
    """Of the cookies that it set. Their values never leave the fetcher."""

    @property
    def target(self) -> str | None:
        """Where a redirect leads, if that is a web address."""
        location = self.headers.get("location") if 300 <= self.status < 400 else None
        return resolve(self.url, location) if location else None


Fetch = Callable[[Request], Awaitable[Response]]


class Fetcher(Protocol):
    async def fetch(self, request: Request) -> Response:
        """Make exactly one request, or raise `FetchError`."""
