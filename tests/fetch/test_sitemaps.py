import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whodoes.fetch.sitemaps import Sitemap, read_sitemap

URLS = ("http://a.test/caf%C3%A9", "http://a.test/?x=1&copy=2")
XML = """<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:image">
  <!-- <url><loc>http://a.test/retired</loc></url> -->
  <url><loc>
    http://a.test/café
  </loc><image:image><image:loc>http://a.test/lorry.jpg</image:loc></image:image></url>
  <url><loc>http://a.test/?x=1&amp;copy=2</loc><lastmod>2024-01-01</lastmod></url>
  <url><loc>mailto:me@a.test</loc></url><url><loc></loc></url>
</urlset>"""
FORMS = {
    "xml": XML,
    "a bare ampersand": XML.replace("&amp;", "&"),
    "a warning first": "<b>Warning</b>: deprecated\n" + XML,
    "cut short": XML[: XML.index("mailto")],
    "relative": XML.replace("http://a.test", ""),
    "prefixed": f"<s:urlset><s:loc>{URLS[0]}</s:loc><s:loc><![CDATA[{URLS[1]}]]></s:loc>",
    "text": f"{URLS[0]}\r\n\r\n# more\r\n {URLS[1]} \r\n{URLS[0]}",
    "rss": f"<rss version='2.0'><item><link>{URLS[0]}</link></item><link>{URLS[1]}</link></rss>",
    "atom": f"""<feed><link href="/feed" rel="self"/><entry><link href="{URLS[0]}"/></entry>
        <entry><link rel='alternate' href='{URLS[1]}'/></entry></feed>""",
}


def read(body):
    return read_sitemap(body.encode() if isinstance(body, str) else body, "http://a.test/map")


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pages(form):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        body = FORMS[form].encode(encoding)
        assert read(body) == read(gzip.compress(body)) == Sitemap(pages=URLS)


def test_an_index():
    index = XML.replace("urlset", "sitemapindex").replace("url>", "sitemap>")
    assert read(index) == Sitemap(sitemaps=URLS)


def test_a_page_in_the_place_of_a_sitemap_lists_nothing():
    assert read("<html><link href='/a.css'>\nhttp://a.test/\n") == Sitemap()


def test_entities_are_not_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("hush")
    sitemap = f"""<!DOCTYPE urlset [<!ENTITY a "hush"><!ENTITY b SYSTEM "{secret.as_uri()}">]>
        <urlset><url><loc>http://a.test/&a;&b;</loc></url></urlset>"""
    assert read(sitemap).pages == ("http://a.test/&a;&b;",)


def test_the_protocols_limits():
    assert len(read("".join(f"http://a.test/{n}\n" for n in range(50_001))).pages) == 50_000
    assert read(f"http://a.test/{'x' * 2048}") == Sitemap()
    padded = gzip.compress(b"<urlset><loc>/in</loc>") + gzip.compress(b" " * 2**20) * 1024
    assert read(padded + gzip.compress(b"<loc>/out</loc>")).pages == ("http://a.test/in",)


@given(st.integers(0, len(XML)), st.binary(max_size=20), st.booleans())
def test_damage_never_raises(position, junk, packed):
    body = gzip.compress(XML.encode(), mtime=0) if packed else XML.encode()
    pages = read(body[:position] + junk + body[position + 5 :]).pages
    assert all(page.startswith("http") for page in pages)
