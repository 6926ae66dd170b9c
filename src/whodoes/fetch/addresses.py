"""Refusing private network addresses, against server-side request forgery."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network
from itertools import filterfalse

from ada_url import URL

from whodoes.errors import UsageError
from whodoes.fetch.response import Cause, FetchError

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Awaitable[Sequence[str]]]
"""Gives the addresses of a host name, or raises `OSError`."""

_LOCAL_SUFFIXES = (".localhost", ".local", ".localdomain", ".internal", ".home.arpa")
_MAX_SEED_LOOKUPS = 64
# IPv6 addresses that end in the IPv4 address they lead to: translated (RFC 2765) and NAT64.
_IPV4_CARRIERS = (IPv6Network("::ffff:0:0:0/96"), IPv6Network("64:ff9b::/96"))


class AddressGuard:
    """Refuses addresses that are not public, unless a seed names them or `allowed` covers them."""

    def __init__(
        self, seeds: Iterable[str], allowed: Iterable[str] = (), resolver: Resolver | None = None
    ) -> None:
        self._resolver = resolver or _SystemResolver()
        try:
            self._networks = [ip_network(entry.strip("[]"), strict=False) for entry in allowed]
        except ValueError as error:
            raise UsageError(f"{error}. Give one like 10.1.2.3 or 10.0.0.0/8.") from error
        hosts = [_plain(URL(seed).hostname) for seed in seeds]
        self._seed_addresses = {address for host in hosts if (address := _literal(host))}
        # Whether each seed's name is a private one; None until its first lookup says.
        self._seed_names: dict[str, bool | None] = {h: None for h in hosts if not _literal(h)}

    def public_only(self) -> "AddressGuard":
        """Return a guard that makes no exception."""
        return AddressGuard((), (), self._resolver)

    async def resolve(self, host: str) -> list[str]:
        """Return the addresses of `host` that may be connected to, or raise `FetchError`."""
        found = [_plain(host)] if _literal(_plain(host)) else await self._look_up(host)
        if not any(map(self._permits, found)):
            await self._look_up_seeds()
        if permitted := list(filter(self._permits, found)):
            return permitted
        raise FetchError(Cause.PRIVATE_ADDRESS, found[0])

    def check_unresolved(self, host: str) -> None:
        """Refuse a host that is private on its face. For proxies, which do their own lookups."""
        host = _plain(host)
        if _literal(host):
            permitted = self._permits(host)
        else:
            is_local = "." not in host or host.endswith(_LOCAL_SUFFIXES)
            permitted = not is_local or host in self._seed_names
        if not permitted:
            raise FetchError(Cause.PRIVATE_ADDRESS, host)

    async def check_every_address(self, host: str) -> None:
        """Refuse a host with any private address, of which a proxy might pick one.

        A name that cannot be looked up here is refused too: the proxy may know it as a private one.
        """
        self.check_unresolved(host)
        found = [] if _literal(_plain(host)) else await self._look_up(host)
        if private := next(filterfalse(self._permits, found), None):
            raise FetchError(Cause.PRIVATE_ADDRESS, private)

    def _permits(self, text: str) -> bool:
        address = _destination(ip_address(text))
        return (
            _is_public(address)
            or address in self._seed_addresses
            or any(address in network for network in self._networks)
        )

    async def _look_up(self, host: str) -> Sequence[str]:
        try:
            found = await self._resolver(host)
        except (OSError, UnicodeError):  # the latter for a label that is empty or too long
            found = []
        if not found:
            raise FetchError(Cause.DNS, host)
        if (name := _plain(host)) in self._seed_names:
            private = {a for a in map(_destination, map(ip_address, found)) if not _is_public(a)}
            # A name that was public at first cannot turn private later (DNS rebinding).
            if self._seed_names[name] is not False:
                self._seed_names[name] = bool(private) or bool(self._seed_names[name])
                self._seed_addresses |= private
        return found

    async def _look_up_seeds(self) -> None:
        """Learn where the seeds are: a resumed crawl may reach their addresses before them."""
        names = [name for name, private in self._seed_names.items() if private is None]
        if len(names) <= _MAX_SEED_LOOKUPS:
            await asyncio.gather(*map(self._look_up, names), return_exceptions=True)


class _SystemResolver:
    def __init__(self) -> None:
        # The event loop's own few threads would make hundreds of hosts wait for a slow one.
        self._threads = ThreadPoolExecutor(64, thread_name_prefix="dns")

    async def __call__(self, host: str) -> list[str]:
        entries = await asyncio.get_running_loop().run_in_executor(
            self._threads, socket.getaddrinfo, host, None, socket.AF_UNSPEC, socket.SOCK_STREAM
        )
        return list(dict.fromkeys(str(entry[4][0]) for entry in entries))


def _plain(host: str) -> str:
    return host.strip("[]").rstrip(".").lower()


def _literal(host: str) -> Address | None:
    try:
        return _destination(ip_address(host))
    except ValueError:
        return None


def _destination(address: Address) -> Address:
    """Return the IPv4 address that an IPv6 address stands for, else the address itself."""
    if isinstance(address, IPv4Address):
        return address
    if any(address in network for network in _IPV4_CARRIERS):
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address) and address.is_site_local:
        return False
    return address.is_global and not (address.is_multicast or address.is_reserved)
