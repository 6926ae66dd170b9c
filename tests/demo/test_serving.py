import socket
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest

from whodoes.demo import DemoSite, serve
from whodoes.fetch.robots import Robots


def connect(url):
    return closing(HTTPConnection(urlsplit(url).netloc, timeout=10))


def ask(connection, path, method="GET", headers=None):
    connection.request(method, path, headers=headers or {})
    response = connection.getresponse()
    return response, response.read().decode()


def test_the_sitemap_lists_what_robots_txt_allows_and_one_connection_serves_it_all(site, capfd):
    with serve(site) as url, connect(url) as connection:
        robots = Robots(ask(connection, "/robots.txt")[1])
        first_socket = connection.sock
        assert list(robots.sitemaps) == [f"{url}sitemap.xml"]
        response, sitemap = ask(connection, "/sitemap.xml")
        assert response.headers.get_content_type() == "application/xml"
        listed = {loc.text for loc in ElementTree.fromstring(sitemap).iterfind(".//{*}loc")}
        assert all(robots.allows(page) for page in listed)
        paths = {page.replace(url, "/") for page in listed}
        assert set(site.pages) - paths == {"/robots.txt", "/sitemap.xml", "/members/add-listing"}
        assert not robots.allows(f"{url}members/add-listing")
        assert {ask(connection, path)[0].status for path in paths} == {200}
        assert connection.sock is first_socket
    assert capfd.readouterr() == ("", "")


def test_a_page_is_sent_again_only_once_it_has_changed():
    site = DemoSite({"/": "<p>Café"}, ())
    with serve(site) as url, connect(url) as connection:
        response, body = ask(connection, "/")
        assert (response.version, body) == (11, "<p>Café")
        known = {"If-None-Match": response.headers["ETag"]}
        assert ask(connection, "/", headers=known)[0].status == 304
        site.pages["/"] = "<p>Bakery"
        assert ask(connection, "/", headers=known)[1] == "<p>Bakery"


def test_head_and_unknown_paths_leave_the_connection_usable(site):
    with serve(site) as url, connect(url) as connection:
        head, _ = ask(connection, "/about", "HEAD")
        assert ask(connection, "/nowhere")[0].status == 404
        assert int(head.headers["Content-Length"]) == len(ask(connection, "/about")[1].encode())


def test_it_listens_on_loopback_without_a_name_lookup_and_then_stops(site, monkeypatch):
    monkeypatch.delattr(socket, "gethostbyaddr")
    with serve(site) as url:
        assert urlsplit(url).hostname == "127.0.0.1"
    with connect(url) as connection, pytest.raises(ConnectionRefusedError):
        connection.connect()
