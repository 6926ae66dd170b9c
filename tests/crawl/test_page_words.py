"""Ordinary words of trades and firms do not decide that a page is skipped or misread."""

import pytest

from tests.support.directory import listing
from whodoes.crawl.company_pages import PageLink, choose_page
from whodoes.extract import extract

URL = "http://firm.example/page"
MENU = "".join(f"<a href=/{x}>{x}</a> " for x in ("home", "about", "work", "news", "prices"))
FORM = "<form><label>{}</label><input name=postcode><textarea name=message></textarea></form>"


def read(body, title="Welcome"):
    html = f"<title>{title}</title><script src=/a.js></script><nav>{MENU}</nav><main>{body}</main>"
    return extract(html.encode(), URL, content_type="text/html; charset=utf-8")


@pytest.mark.parametrize(
    ("body", "obstacle"),
    [
        ("<h1>Access Denied Security</h1><p>Locks and alarms.", None),
        ("<p>Has your drain been blocked for days?", None),
        ("<p>Book a free home security check.", None),
        (FORM.format("Captcha"), None),
        (FORM.format("Are you human?"), None),
        ("<h1>Loading bay doors</h1><p>We do the loading and unloading.", None),
        ("<h1>Access denied</h1><p>You may not see this page.", "blocked"),
        ("<h1>Sorry</h1><p>Please verify you are human.", "blocked"),
        ("<h1>Sorry, you have been blocked</h1>", "blocked"),
        ("<h1>Members</h1><p>Just a moment, loading…", "needs a browser"),
        ("<h1>Members</h1><p>Loading<p>Thank you", "needs a browser"),
    ],
)
def test_obstacles_on_a_page_with_a_menu(body, obstacle):
    assert read(body).obstacle == obstacle


@pytest.mark.parametrize(
    ("address", "is_listing"),
    [
        ("chatham.example/members", True),
        ("lists.example/videographers", True),
        ("lists.example/catalog/index.php", True),
        ("lists.example/advertising-agencies", True),
        ("tools.example/livechat/7", False),
        ("tools.example/videoEmbed", False),
    ],
)
def test_a_listings_frame(address, is_listing):
    found = read(f"<h1>Members</h1><iframe src=https://{address}></iframe>", "Member directory")
    assert bool(found.controls.frames) == is_listing


@pytest.mark.parametrize(
    ("heading", "total"),
    [("2026 Exhibitors", None), ("Members: 2025", None), ("2,026 members", 2026)],
)
def test_a_year_is_no_stated_total(heading, total):
    html = listing(range(6)).replace("<main>", f"<main><h1>{heading}</h1>")
    assert extract(html.encode(), URL).stated_total == total


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [("Privacy fences", True), ("Planning consent", True), ("We value your privacy", False)],
)
def test_a_members_dialog_is_no_consent_dialog(text, is_kept):
    found = read(f"<h1>Members</h1><div role=dialog><h3>Alder</h3><p>{text}</p></div>")
    assert ("Alder" in found.text) == is_kept


@pytest.mark.parametrize("other", ["contact-lenses", "impressum", "customer-service"])
@pytest.mark.parametrize("contact", ["contact-us/", "kontakt.html", "about/contact"])
def test_the_contact_page_goes_before_pages_with_its_words(other, contact):
    home = "http://firm.example/"
    links = [PageLink(1, home + other, "", True), PageLink(2, home + contact, "", True)]
    assert choose_page(links, [], home) == 2
