"""The guard is asked with a fake resolver. Only loopback servers of our own are ever fetched."""

import asyncio

import pytest

from whodoes.errors import UsageError
from whodoes.fetch.addresses import AddressGuard
from whodoes.fetch.response import Cause, FetchError

PUBLIC = "93.184.215.14"


def guard(seeds=(), allowed=(), **hosts):
    async def look_up(host):
        answer = hosts.get(host, [])
        return answer if isinstance(answer, list) else next(answer)

    return AddressGuard(seeds, allowed, look_up)


def permitted(guard, host):
    try:
        return asyncio.run(guard.resolve(host))
    except FetchError as error:
        return error.cause


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *("0.0.0.0", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%1", "fd00::1"),
        *("fec0::1", "ff02::1", "::ffff:10.0.0.1", "::10.0.0.1", "::ffff:0:10.0.0.1"),
        *("64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::"),
    ],
)
def test_an_address_that_is_not_public_is_refused(address):
    assert permitted(guard(), address) == Cause.PRIVATE_ADDRESS
    assert permitted(guard(site=[address]), "site") == Cause.PRIVATE_ADDRESS


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800:21f::1", f"64:ff9b::{PUBLIC}"])
def test_a_public_address_is_permitted(address):
    assert permitted(guard(site=[address]), "site") == [address]


def test_only_the_public_addresses_of_a_mixed_answer_are_used():
    assert permitted(guard(site=["10.0.0.1", PUBLIC]), "site") == [PUBLIC]


def test_a_seed_permits_its_own_address_and_not_its_neighbours():
    seeded = guard(["http://10.0.0.1:8000/", "http://[fd00::1]/"], alias=["10.0.0.1"])
    assert permitted(seeded, "alias") == ["10.0.0.1"]
    assert permitted(seeded, "[fd00::1]") == ["fd00::1"]
    assert permitted(seeded, "10.0.0.2") == Cause.PRIVATE_ADDRESS


def test_a_seeds_name_permits_its_address_even_before_the_seed_is_fetched():
    assert permitted(guard(["http://wiki/"], wiki=["10.0.0.1"]), "10.0.0.1") == ["10.0.0.1"]


def test_a_public_seed_cannot_turn_private():
    rebinding = guard(["http://site/"], site=iter([[PUBLIC], ["10.0.0.1"]]))
    assert permitted(rebinding, "site") == [PUBLIC]
    assert permitted(rebinding, "site") == Cause.PRIVATE_ADDRESS


def test_allowed_addresses_and_networks():
    allowing = guard(allowed=["10.1.0.0/16", "::1"])
    assert permitted(allowing, "10.1.2.3") == ["10.1.2.3"]
    assert permitted(allowing, "::1") == ["::1"]
    assert permitted(allowing, "10.2.0.1") == Cause.PRIVATE_ADDRESS
    with pytest.raises(UsageError, match="intranet"):
        guard(allowed=["intranet"])


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "2130706433", "0x7f.1", "127.1", "[::ffff:127.0.0.1]", "inside.test"]
)
def test_no_spelling_of_a_private_address_is_connected_to(serve, fetch, host):
    site = serve({"/": "<p>Private"})
    hosts = {"inside.test": ["127.0.0.1"]}
    error = fetch(f"http://{host}:{site.port}/", seeds=[], hosts=hosts)
    assert (error.cause, site.hits) == (Cause.PRIVATE_ADDRESS, [])


def test_a_seeds_address_is_permitted_on_any_port(serve, fetch):
    seed, other = serve({}), serve({"/": "<p>Next door"})
    assert fetch(other.url, seeds=[seed.url]).status == 200


def test_the_system_resolver():
    assert "127.0.0.1" in permitted(AddressGuard(["http://localhost/"]), "localhost")
    assert permitted(AddressGuard([]), "localhost") == Cause.PRIVATE_ADDRESS


@pytest.mark.parametrize("host", ["127.0.0.1", "0x7f.1", "[::ffff:127.0.0.1]", "inside.test"])
def test_public_only_makes_no_exception_for_a_seed(serve, fetch, host):
    site = serve({"/": "<p>Private"})
    hosts = {"inside.test": ["127.0.0.1"]}
    error = fetch(f"http://{host}:{site.port}/", hosts=hosts, public_only=True)
    assert (error.cause, site.hits) == (Cause.PRIVATE_ADDRESS, [])


def test_public_only_makes_no_exception_for_an_allowed_network():
    assert permitted(guard(allowed=["10.0.0.0/8"]).public_only(), "10.0.0.1") == (
        Cause.PRIVATE_ADDRESS
    )


def test_public_only_asks_no_proxy_for_a_name_that_may_be_private(serve, fetch):
    proxy = serve({})
    hosts = {"mixed.test": [PUBLIC, "10.0.0.1"], "open.test": [PUBLIC]}

    def through_proxy(host):
        return fetch(f"http://{host}/", hosts=hosts, proxy=proxy.origin, public_only=True)

    assert (through_proxy("mixed.test").cause, proxy.hits) == (Cause.PRIVATE_ADDRESS, [])
    assert (through_proxy("unknown.test").cause, proxy.hits) == (Cause.DNS, [])
    assert through_proxy("open.test").status == 404
