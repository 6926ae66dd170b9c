"""Fetching over HTTP, directly or through a proxy, with a time limit for each request."""

import asyncio
import errno
import socket
import ssl
import sys
import time
import urllib.request
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from pathlib import Path
from types import SimpleNamespace
from typing import Self

import ada_url
import aiohttp
import certifi
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.connector import Connection
from aiohttp.http_exceptions import HttpProcessingError
from yarl import URL

from whodoes.errors import UsageError
from whodoes.fetch.addresses import AddressGuard
from whodoes.fetch.body import Body
from whodoes.fetch.credentials import Credentials
from whodoes.fetch.headers import join_headers
from whodoes.fetch.response import Cause, FetchError, Request, Response
from whodoes.fetch.settings import FetchSettings, proxy_url

MAX_HEADER_LINE = 64 * 2**10
MAX_HEADERS = 256

_ACCEPT_PAGE = "text/html,application/xhtml+xml;q=0.9,*/*;q=0.1"
_EXCERPT_SECONDS = 1.0
_OPEN_FILES = 10_000
_FAULTS = (aiohttp.ClientError, HttpProcessingError, OSError, ValueError)
# Not `os.strerror`: errors of TLS, and of Windows' sockets, have numbers of their own.
_REASONS: dict[int | None, str] = {
    errno.ECONNREFUSED: "connection refused",
    errno.ECONNRESET: "connection reset",
    errno.EHOSTUNREACH: "no route to the host",
    errno.ENETUNREACH: "no route to the network",
    errno.EMFILE: "too many open files",
}


class HttpFetcher:
    """Makes requests to the live web. Use it as an async context manager."""

    def __init__(self, settings: FetchSettings, seeds: Sequence[str], guard: AddressGuard) -> None:
        self._settings = settings
        self._guard = guard.public_only() if settings.public_only else guard
        self._credentials = Credentials(seeds, settings.headers)
        self._proxies = Proxies(settings.proxy)
        self._tls = tls_context(settings.ca_bundle)

    async def __aenter__(self) -> Self:
        _allow_many_open_files()
        self._direct = self._session(_GuardedResolver(self._guard))
        # This one connects to nothing but the user's own proxy, which may well be private.
        self._proxied = self._session(aiohttp.ThreadedResolver())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._direct.close()
        await self._proxied.close()

    async def fetch(self, request: Request) -> Response:
        started = time.monotonic()
        try:
            async with (
                asyncio.timeout(self._settings.timeout) as deadline,
                await self._send(request) as answer,
            ):
                headers = join_headers(answer.raw_headers)
                # robots.txt is not read in every run, so a session must not start with it.
                is_rules = request.kind == "robots" and not 300 <= answer.status < 400
                cookies = [] if is_rules else answer.headers.getall("set-cookie", [])
                self._credentials.keep_cookies(answer.url, cookies)
                if answer.status == 407:
                    raise FetchError(Cause.CONNECTION, "the proxy wants a user name and password")
                body = Body(request, answer.status, headers)
                if body.needed:
                    await _read(answer, body)
                else:  # the status is the answer, and a bad body must not lose it
                    deadline.reschedule(None)
                    with suppress(*_FAULTS):
                        await asyncio.wait_for(_read(answer, body), _EXCERPT_SECONDS)
        except TimeoutError:
            raise FetchError(Cause.TIMEOUT, f"after {self._settings.timeout:g} s") from None
        except _FAULTS as error:
            raise _as_fetch_error(error) from None  # the original holds the request's secrets
        elapsed = time.monotonic() - started
        names = frozenset(line.partition("=")[0].strip() for line in cookies)
        return Response(request.url, answer.status, headers, body.finish(), elapsed, names)

    async def _send(self, request: Request) -> aiohttp.ClientResponse:
        parsed = ada_url.URL(request.url)  # spells every form of an IP address in the usual way
        url = URL(parsed.href, encoded=True)
        if parsed.href.endswith("?") and not url.raw_query_string:  # which yarl would drop
            url = url.with_path(url.raw_path + "?", encoded=True)
        proxy = self._proxies.for_url(url)
        if proxy and self._settings.public_only:
            await self._guard.check_every_address(parsed.hostname)
        elif proxy:
            self._guard.check_unresolved(parsed.hostname)
        elif parsed.host_type != ada_url.HostType.DEFAULT:
            await self._guard.resolve(parsed.hostname)  # aiohttp asks no resolver about these
        headers = {
            "accept": _ACCEPT_PAGE if request.kind == "page" else "*/*",
            **{name.lower(): value for name, value in request.headers.items()},
            "user-agent": self._settings.user_agent,
            "accept-encoding": "gzip, deflate",
            **self._credentials.headers_for(url, request.headers.get("origin")),
        }
        if request.etag:
            headers["if-none-match"] = request.etag
        if request.last_modified:
            headers["if-modified-since"] = request.last_modified
        return await (self._proxied if proxy else self._direct).request(
            request.method,
            url,
            headers={name.title(): value for name, value in headers.items()},
            data=request.body,
            proxy=proxy,
            allow_redirects=False,
        )

    def _session(self, resolver: AbstractResolver) -> aiohttp.ClientSession:
        tracing = aiohttp.TraceConfig()
        tracing.on_connection_create_start.append(_connect_only_once)
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0, resolver=resolver, ssl=self._tls, ttl_dns_cache=300
            ),
            max_line_size=MAX_HEADER_LINE,
            max_field_size=MAX_HEADER_LINE,
            max_headers=MAX_HEADERS,
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            trace_configs=[tracing],
            response_class=_WatchedResponse,
        )


class _WatchedResponse(aiohttp.ClientResponse):
    """Notices the two ends of a connection that aiohttp does not tell a body's reader of.

    A reset ends a body with no length as an orderly close does. And after a broken chunk, aiohttp
    closes the connection and leaves the reader waiting.
    """

    _closing: asyncio.Future[None] | None = None

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        if connection.protocol is not None and (closing := connection.protocol.closed):
            closing.remove_done_callback(_was_reset)
            closing.add_done_callback(_was_reset)  # or asyncio logs an error that nobody read
            self._closing = closing
        await super().start(connection)
        if self._closing:
            self._closing.add_done_callback(self._end_broken_body)
            self.content.on_eof(self._stop_watching)
        return self

    def _stop_watching(self) -> None:
        if self._closing:  # the connection lives on, for other responses
            self._closing.remove_done_callback(self._end_broken_body)

    def _end_broken_body(self, _closing: asyncio.Future[None]) -> None:
        if not (self.content.is_eof() or self.content.exception()):
            self.content.set_exception(HttpProcessingError())

    @property
    def is_cut(self) -> bool:
        is_framed = "content-length" in self.headers or "transfer-encoding" in self.headers
        return not is_framed and self._closing is not None and _was_reset(self._closing)


def _was_reset(closing: asyncio.Future[None]) -> bool:
    error = closing.exception() if closing.done() and not closing.cancelled() else None
    return error is not None and isinstance(error.__cause__, ConnectionError)


class _GuardedResolver(AbstractResolver):
    """Hands the connector only addresses that were checked, so none can change in between."""

    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(hostname=host, host=address, port=port, family=family, proto=0, flags=0)
            for address in await self._guard.resolve(host)
        ]

    async def close(self) -> None:
        pass


async def _connect_only_once(_session: object, request: SimpleNamespace, _event: object) -> None:
    """Allow aiohttp's retry after a disconnect only where a reused connection had gone stale."""
    if hasattr(request, "connected"):
        raise aiohttp.ServerDisconnectedError
    request.connected = True


async def _read(answer: aiohttp.ClientResponse, body: Body) -> None:
    async for chunk in answer.content.iter_any():
        if not body.feed(chunk):
            return
    if isinstance(answer, _WatchedResponse) and answer.is_cut:
        raise aiohttp.ClientPayloadError


def _allow_many_open_files() -> None:
    """A process starts with room for 256 on macOS and 1,024 on Linux, and each host takes one."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def tls_context(ca_bundle: Path | None) -> ssl.SSLContext:
    if not ca_bundle:
        return _shared_context(ssl.get_default_verify_paths())
    context = _system_context()
    # Since Python 3.13 the default refuses an authority with no key usage, as `openssl req
    # -x509` makes them. Chains, names and dates are still checked.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    try:
        context.load_verify_locations(ca_bundle)
    except OSError as error:
        raise UsageError(
            f"Cannot read certificates from {ca_bundle}. Give a file in PEM format."
        ) from error
    return context


@lru_cache(maxsize=1)
def _shared_context(_roots: ssl.DefaultVerifyPaths) -> ssl.SSLContext:
    """Reading the system's roots takes longer than a small crawl, so it is done once."""
    return _system_context()


def _system_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    if sys.platform != "linux":  # where Python sees none or only some of the system's roots
        context.load_verify_locations(certifi.where())
    return context


def _as_fetch_error(error: Exception) -> FetchError:
    """Describe a fault without quoting the request or the proxy's address."""
    match error:
        case aiohttp.ClientConnectorCertificateError(certificate_error=reason):
            return FetchError(Cause.TLS, getattr(reason, "verify_message", "").rstrip("."))
        case aiohttp.ClientSSLError(os_error=reason):
            return FetchError(Cause.TLS, getattr(reason, "reason", None) or "")
        case aiohttp.ClientHttpProxyError(status=status):
            return FetchError(Cause.CONNECTION, f"the proxy answered {status}")
        case aiohttp.ClientProxyConnectionError() | aiohttp.ClientConnectorDNSError():
            return FetchError(Cause.CONNECTION, "the proxy cannot be reached")
        case aiohttp.ClientPayloadError():
            return FetchError(Cause.TRUNCATED)
        case aiohttp.ClientResponseError() | HttpProcessingError():
            return FetchError(Cause.MALFORMED, "not valid HTTP")
        case OSError(errno=number):
            return FetchError(Cause.CONNECTION, _REASONS.get(number, ""))
        case ValueError():
            return FetchError(Cause.MALFORMED, "the address or a header cannot be sent")
        case _:
            return FetchError(Cause.CONNECTION, "closed without an answer")


class Proxies:
    """The proxy that the user gave, or else those of the environment."""

    def __init__(self, given: str | None) -> None:
        self._given = proxy_url(given) if given else None
        self._environment = urllib.request.getproxies_environment()

    def for_url(self, url: URL) -> URL | None:
        if self._given:
            return self._given
        key = url.scheme if url.scheme in self._environment else "all"
        if key not in self._environment or urllib.request.proxy_bypass(url.raw_authority):
            return None
        try:
            proxy = proxy_url(self._environment[key])
        except UsageError as error:
            if _is_loopback(url):
                return None
            raise UsageError(f"{key.upper()}_PROXY cannot be used. {error}") from None
        # A proxy on another machine cannot reach this one's loopback.
        return None if _is_loopback(url) and not _is_loopback(proxy) else proxy


def _is_loopback(url: URL) -> bool:
    try:
        return ip_address(url.host or "").is_loopback
    except ValueError:
        return url.host == "localhost"
