"""Passwords, headers, cookies, certificates and proxies."""

import select
import socket
import socketserver
import ssl
import threading
import traceback

import pytest
import trustme
from yarl import URL

from tests.support.server import Reply
from whodoes.errors import UsageError
from whodoes.fetch.credentials import Credentials
from whodoes.fetch.http import Proxies
from whodoes.fetch.response import Cause, Request
from whodoes.fetch.settings import FetchSettings, parse_header

LOOPBACK = dict.fromkeys(["a.test", "www.a.test", "b.test"], ("127.0.0.1",))


@pytest.fixture
def secure_site(serve, tmp_path):
    authority = trustme.CA()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("a.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site = serve({"/": "<p>Safe"}, tls=context)
    return site, tmp_path / "ca.pem"


@pytest.fixture
def tunnel():
    """A proxy that connects every CONNECT to the same port on loopback, and keeps the requests."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            proxy.requests.append(head := self.request.recv(4096).decode())
            port = int(head.split()[1].rpartition(":")[2])
            with socket.create_connection(("127.0.0.1", port)) as site:
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                other = {site: self.request, self.request: site}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.requests = []
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield proxy
        proxy.shutdown()


def test_secrets_go_to_the_seeds_origin_only(serve, fetch_all):
    seed, other = serve({}), serve({})
    fetch_all(
        f"http://a.test:{seed.port}/",
        f"http://www.a.test:{seed.port}/",
        f"http://a.test:{other.port}/",
        seeds=[f"http://ann:p%40ss@a.test:{seed.port}/start"],
        headers={"X-Key": "secret"},
        hosts=LOOPBACK,
    )
    sent = [(hit.headers["Authorization"], hit.headers["X-Key"]) for hit in seed.hits + other.hits]
    assert sent == [("Basic YW5uOnBAc3M=", "secret"), (None, None), (None, None)]


def test_secrets_follow_an_upgrade_to_https_but_no_downgrade():
    credentials = Credentials(["http://a.test/", "https://b.test/"], {"X-Key": "secret"})
    assert credentials.headers_for(URL("https://a.test/")) == {"x-key": "secret"}
    assert credentials.headers_for(URL("http://b.test/")) == {}


def test_another_sites_script_gets_neither_secrets_nor_cookies(serve, fetch_all):
    site = serve({"*": Reply(headers={"Set-Cookie": "id=1"})})
    forged = Request(site.url, "resource", headers={"origin": "http://b.test"})
    fetch_all(site.url, forged, headers={"X-Key": "secret"})
    assert (site.hits[1].headers["X-Key"], site.hits[1].headers["Cookie"]) == (None, None)


def test_secrets_stay_out_of_errors_and_reprs(serve, fetch):
    proxy = serve({"*": lambda handler: handler.wfile.write(b"nonsense\r\n\r\n") and None})
    settings = {"headers": {"X-Key": "hush"}, "proxy": f"ann:hush@127.0.0.1:{proxy.port}"}
    for url in ("http://a.test/", "https://a.test/"):
        assert "hush" not in "".join(traceback.format_exception(fetch(url, **settings)))
    assert "hush" not in repr(FetchSettings(**settings))


def test_cookies_stay_with_their_site_and_out_of_the_response(serve, fetch_all):
    site = serve(
        {
            "/own": Reply(headers={"Set-Cookie": "id=a/b=; Domain=a.test"}),
            "/wide": Reply(headers={"Set-Cookie": "wide=1; Domain=test"}),
            "/odd": Reply(headers={"Set-Cookie": "odd=\xff"}),
        }
    )
    a, www, b = (f"http://{host}:{site.port}" for host in LOOPBACK)
    responses = fetch_all(
        *(f"{a}/own", f"{a}/wide", f"{a}/odd", f"{a}/", f"{www}/", f"{b}/"),
        headers={"Cookie": "mine=1; id=old"},
        hosts=LOOPBACK,
    )
    own, subdomain, stranger = (hit.headers["Cookie"] for hit in site.hits[3:])
    assert {"mine=1", "id=a/b="} <= set(own.split("; "))
    assert "id=old" not in own
    assert "id=a/b=" in subdomain
    assert "mine" not in subdomain
    assert stranger is None
    assert "set-cookie" not in responses[0].headers


def test_cookies_are_bounded(serve, fetch_all):
    site = serve({"*": lambda h: Reply(headers={"Set-Cookie": f"c{h.path[1:]}={'x' * 999}"})})
    fetch_all(*(f"{site.url}{number}" for number in range(30)))
    assert 1000 < len(site.hits[-1].headers["Cookie"]) < 8192


def test_tls_is_verified(secure_site, fetch):
    site, authority = secure_site
    url = f"https://a.test:{site.port}/"
    assert str(fetch(url, hosts=LOOPBACK)) == "TLS failed (unable to get local issuer certificate)"
    assert fetch(url, hosts=LOOPBACK, ca_bundle=authority).body == b"<p>Safe"
    assert fetch(site.url, ca_bundle=authority).cause == Cause.TLS  # issued for another name


def test_a_file_that_holds_no_certificate(fetch, tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(UsageError, match="PEM"):
        fetch("http://a.test/", ca_bundle=tmp_path / "notes.txt")


def test_http_through_a_proxy_on_a_private_address(serve, fetch):
    proxy = serve({"http://a.test/x": "<p>Relayed"})
    assert fetch("http://a.test/x", proxy=f"ann:pw@127.0.0.1:{proxy.port}").body == b"<p>Relayed"
    assert proxy.hits[0].headers["Proxy-Authorization"] == "Basic YW5uOnB3"


def test_https_through_a_proxy_shows_each_only_its_own_secret(secure_site, tunnel, fetch):
    site, authority = secure_site
    response = fetch(
        f"https://a.test:{site.port}/",
        proxy=f"http://ann:pw@127.0.0.1:{tunnel.server_address[1]}",
        headers={"X-Key": "secret"},
        ca_bundle=authority,
    )
    assert response.body == b"<p>Safe"
    assert "Basic YW5uOnB3" in tunnel.requests[0]
    assert "secret" not in tunnel.requests[0]
    assert site.hits[0].headers["Proxy-Authorization"] is None


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "printer.local", "intranet"])
def test_a_proxy_is_not_asked_for_what_is_plainly_private(serve, fetch, host):
    proxy = serve({})
    error = fetch(f"http://{host}:{proxy.port}/", seeds=["http://a.test/"], proxy=proxy.origin)
    assert (error.cause, proxy.hits) == (Cause.PRIVATE_ADDRESS, [])


def test_a_proxys_refusal_is_not_taken_for_the_sites_answer(serve, fetch):
    proxy = serve({"*": Reply(status=407)})
    assert "proxy" in str(fetch("http://a.test/robots.txt", proxy=proxy.origin))


def test_proxies_from_the_environment(serve, fetch, monkeypatch):
    proxy, site = serve({"*": "<p>Relayed"}), serve({"/": "<p>Direct"})
    monkeypatch.setenv("HTTP_PROXY", proxy.origin)
    monkeypatch.setenv("NO_PROXY", "b.test")
    assert fetch(f"http://a.test:{site.port}/", hosts=LOOPBACK).body == b"<p>Relayed"
    assert fetch(f"http://b.test:{site.port}/", hosts=LOOPBACK).body == b"<p>Direct"


def test_loopback_is_not_sent_to_a_proxy_on_another_machine(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "proxy.test:3128")
    assert Proxies(None).for_url(URL("https://a.test/")) == URL("http://proxy.test:3128")
    assert Proxies(None).for_url(URL("http://127.0.0.1:8000/")) is None


def test_parse_header():
    assert parse_header(" Referer :  http://a.test/ ") == ("Referer", "http://a.test/")


@pytest.mark.parametrize(
    "line", ["hush", ": hush", "Bearer hush: x", "A: hush\r\nB: c", "Content-Length: 1"]
)
def test_a_bad_header_is_refused_without_being_quoted(line):
    with pytest.raises(UsageError) as raised:
        parse_header(line)
    assert "hush" not in str(raised.value)


@pytest.mark.parametrize(
    "settings",
    [
        {"timeout": 0},
        {"timeout": float("nan")},
        {"contact": "me\nX: y"},
        {"headers": {"A": "b\n"}},
        {"proxy": "socks5://proxy.test:1080"},
        {"proxy": "http://proxy.test:port"},
        {"proxy": "[::1]@"},
        {"proxy": "OFFICE\\proxy:3128"},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(UsageError):
        FetchSettings(**settings)
