"""Text, links and the head of a page."""

import codecs
import gc
from urllib.parse import urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from tests.extract.pages import CARD, URL, US, names, page, read
from whodoes.extract import extract

CHINESE = "本公司专业从事国际货运代理，提供海运、空运和报关服务，欢迎来电咨询。"
RUSSIAN = "Грузовые перевозки по всей стране, доставка точно в срок."


@pytest.mark.parametrize(
    ("body", "content_type", "text"),
    [
        (codecs.BOM_UTF8 + "<p>Café".encode(), "text/html; charset=windows-1251", "Café"),
        ("<p>Café".encode("utf-16"), None, "Café"),
        (f'<meta charst="gbk"><p>{CHINESE}'.encode("gbk"), "text/html", CHINESE),
        ("<p>Café Müller – £5".encode("cp1252"), "text/html", "Café Müller – £5"),
        (f"<p>{RUSSIAN}".encode("cp1251"), None, RUSSIAN),
        (f"<meta charset=koi8-r><p>{RUSSIAN}".encode("koi8-r"), None, RUSSIAN),
        (f"<p>{RUSSIAN}".encode() + b"\xd0", "text/html; charset=utf-8", RUSSIAN + "\ufffd"),
        ("<meta charset=iso-2022-jp><p>運送".encode("iso-2022-jp"), None, "運送"),
        (b"<p>Cut short<meta", None, "Cut short"),
        (b"<p>Plain", "text/html; charset=hex", "Plain"),
    ],
)
def test_encodings(body, content_type, text):
    assert extract(body, URL, content_type=content_type).text == text


def test_text_is_what_a_reader_sees():
    found = read("<title> A  title </title><style>p{}</style><p>One <b>tw</b>o<p>Three<script>x")
    assert (found.title, found.text) == ("A title", "One two Three")


def urls(html):
    return [link.url for link in read(html).links]


def test_only_a_real_base_counts_however_late():
    html = f'<!-- <base href="/no/"> {"x" * 5000} --><base href="/yes/"><a href="a">A</a>'
    assert urls(html) == ["https://www.guide.example/yes/a"]


def test_bad_links_and_paths_in_scripts_are_passed_over():
    html = """<a href="http://[website">x</a><a href="mailto:a@b.example">x</a><a href="#top">x</a>
    <script>go("/a/b.html", "<a href='/c'>")</script><a href=" /good#part ">x</a>"""
    assert urls(html) == ["https://www.guide.example/good"]


def test_copies_of_a_link_become_one():
    html = """<a href="/a" rel="nofollow"><img alt="Logo"></a><a href="/a">Acme Freight</a>
    <a href="/b" rel="ugc nofollow"><img alt="Bolt"></a>"""
    links = [(link.anchor, link.nofollow) for link in read(html).links]
    assert links == [("Acme Freight", False), ("Bolt", True)]


@pytest.mark.parametrize("href", ["/topic/{n}", "topic-{n}", "?topic={n}"])
def test_a_menu_that_recurs_leads_to_the_right_places_from_each_page(href):
    menu = "".join(f'<a href="{href.format(n=n)}">Topic {n}</a>' for n in range(10))
    for url in (f"https://{host}.example/{folder}/" for host in "ab" for folder in "wxyz"):
        links = extract(f'<nav>{menu}</nav><a href="/end">End</a>'.encode(), url).links
        expected = [urljoin(url, href.format(n=n)) for n in range(10)] + [urljoin(url, "/end")]
        assert [link.url for link in links] == expected


def test_links_are_limited():
    assert len(urls("".join(f'<a href="/{n}"></a>' for n in range(50_100)))) == 50_000


def test_the_head():
    found = read(
        '<meta name=ROBOTS content="NoIndex, noarchive"><meta name=whodoes content=nofollow>'
        '<meta name=otherbot content=none><link rel=canonical href="/c">'
        "<meta http-equiv=Refresh content=\"0; URL='/moved'\">"
    )
    assert found.robots == {"noindex", "noarchive", "nofollow"}
    assert found.canonical_url == "https://www.guide.example/c"
    assert found.redirect_url == "https://www.guide.example/moved"


@pytest.mark.parametrize("content", ["600; url=/later", "5", "0; url=/l/17"])
def test_a_slow_refresh_or_a_reload_is_no_redirect(content):
    assert read(f'<meta http-equiv=refresh content="{content}">').redirect_url is None


@pytest.mark.parametrize(
    ("html", "obstacle"),
    [
        ('<div id="root"></div><script src="/app.js"></script>', "needs a browser"),
        ("<title>Just a moment...</title><p>Checking your browser", "blocked"),
        (
            page("<h1>Members</h1><form><input name=q><button>Search</button></form>"),
            "behind a search form",
        ),
        (page("<h1>Our history</h1><p>It began in a shed."), None),
    ],
)
def test_obstacles(html, obstacle):
    assert read(html).obstacle == obstacle


@pytest.mark.parametrize(
    ("notice", "total"),
    [("Showing 1–6 of 1,204", 1204), ("87 companies found", 87), ("Page 1 of 9", None)],
)
def test_stated_totals(notice, total):
    assert read(page(f"<p>{notice}</p>{CARD(US)}")).stated_total == total


@pytest.mark.parametrize(
    "pager",
    [
        '<link rel="next" href="/p2">',
        '<a href="/p2">Next ›</a><a href="/p9">Last »</a>',
        '<a href="/p2">Nächste Seite</a>',
        '<a href="/p2">下一页</a><a href="/p9">末页</a>',
        '<a href="/p2" aria-label="Página siguiente"><svg></svg></a>',
        '<div class="pager"><a href="/p2">&gt;</a> <a href="/p9">&gt;&gt;</a></div>',
        '<p>1 <a href="/p2">2</a> <a href="/p3">3</a>',
        '<ul><li class="active"><a href="/p1">1</a><li><a href="/p2">2</a></ul>',
        '<button data-next-url="/p2">More</button>',
        '<button data-url="/p2">Load more</button>',
    ],
)
def test_the_next_page(pager):
    assert read(page(CARD(US) + pager)).next_url == "https://www.guide.example/p2"


@pytest.mark.parametrize(
    "decoy",
    [
        '<div class="carousel"><a href="/slide2">Next</a></div>',
        '<a href="/b/next">Next Day Couriers</a>',
        '<a href="/p9">Last »</a>',
        '<p><a href="/p1">1</a> <a href="/p2">2</a> 3',
        '<a href="#">Next</a>',
    ],
)
def test_what_is_not_the_next_page(decoy):
    assert read(page(CARD(US) + decoy)).next_url is None


def test_a_page_is_freed_without_the_garbage_collector():
    def trees():
        return sum(isinstance(thing, LexborHTMLParser) for thing in gc.get_objects())

    gc.disable()
    try:
        before = trees()
        assert names(page(CARD(US)))
        assert trees() == before
    finally:
        gc.enable()


def test_deep_nesting_keeps_its_text():
    assert read("<div>" * 10_000 + "Deep").text == "Deep"


def test_a_page_is_cut_at_the_nesting_limit():
    assert read("<p>Kept</p>" + "<div>" * 1_000_000 + "Lost").text == "Kept"


def test_a_long_listing_is_read_to_its_end():
    rows = "".join(f"<tr><td>Firm {n} Ltd<td>(207) 555-{n:04}" for n in range(1_000))
    assert names(f"<table>{rows}</table>") == [f"Firm {n} Ltd" for n in range(1_000)]


PIECES = st.sampled_from(
    [
        *(
            "<div>",
            "</div>",
            "<p>",
            "<br>",
            "<li>",
            "<table>",
            "<tr>",
            "<td>",
            "<th>",
            "<h1>",
            "<h2>",
        ),
        *(
            "</h2>",
            "<b>",
            "</b>",
            "<span class=name>",
            "</span>",
            "<a href=/x>",
            "<a href>",
            "</a>",
        ),
        *("<img alt=Acme>", "<footer>", "<title>Members</title>", "<div itemscope itemtype=Store>"),
        *("<i itemprop=name>", "<div data-name='Bolt Ltd'>", "<frameset>", "<base href=mailto:x>"),
        *(
            "Acme Ltd",
            "Bolt Inc",
            "12 Dock Street",
            "Saco, ME 04072",
            "(207) 555-0141",
            "Tel:",
            "©",
        ),
        *(",", " ", "\u200b", "2", "Next", "<address>", "www.a.example"),
    ]
)


@given(st.lists(PIECES | st.text(max_size=8), max_size=40), st.integers(1, 3))
def test_any_markup_can_be_read(pieces, copies):
    html = "".join(pieces) * copies
    for url in (URL, "file:///saved.html"):
        found = read(html, url)
        assert all(record.name.strip() for record in found.records)
        assert len({link.url for link in found.links}) == len(found.links)
        read(html, url, template=found.template)
