"""The pages in real Chromium. `page` fails a test on a console error or an outside request."""

import csv
from html import escape

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from tests.support.directory import card, listing
from whodoes.catalog.schema import records
from whodoes.pipeline.provider_editor import ProviderEditor

MARKUP = "<img src=x onerror=alert(1)></textarea></title><script>alert(2)</script>\"'{{7*7}}"
PAGES = (
    *("/", "/?q=freight&by=record", "/?q=freight&by=page", "/providers/1", "/providers/1/merge"),
    *("/providers/1?edit=name", "/providers/1?edit=descriptions", "/providers/1?edit=branch-0"),
    *("/review/records/1", "/review/learned", "/review/corrections", "/account", "/users"),
    *("/reference", "/review/sites"),
)


def test_searching_correcting_reviewing_and_downloading_by_keyboard(start_app, demo_db, page):
    app = start_app(copy_of=demo_db)
    app.log_in(page, "reviewer")
    page.keyboard.press("/")
    page.keyboard.type("refrigerated freight\n")
    page.wait_for_url("**/?q=refrigerated+freight&*")
    results = page.url
    page.locator(".hits h2 a").first.press("Enter")
    page.get_by_role("link", name="Edit name").press("Enter")
    page.get_by_label("Name", exact=True).fill("Refrigerated Freight")
    page.get_by_label("Name", exact=True).press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Refrigerated Freight")

    page.goto(results)
    page.get_by_label("Shortlist Refrigerated Freight").press("Enter")
    expect(page.get_by_role("button", pressed=True)).to_have_text("★")
    page.get_by_text("Download").press("Enter")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").press("Enter")
    with download.value.path().open(encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    assert (first["name"], first["shortlisted"]) == ("Refrigerated Freight", "yes")

    with app.backend.catalog.writing() as connection:  # doubtful records get another question
        connection.execute(update(records).where(records.c.doubtful).values(probability=0))
    page.goto(f"{app.url}/review")
    shown = []
    for key in ("a", "s", "r", "2", "b"):
        shown.append(page.locator("h2.large").inner_text())
        with page.expect_navigation():
            page.keyboard.press(key)
    assert len(set(shown)) == 5
    expect(page.locator("h2.large")).to_have_text(shown[3])
    expect(page.get_by_text("3 records decided")).to_be_visible()
    page.keyboard.press("o")
    page.keyboard.type("Cold storage\n")
    expect(page.get_by_text("→ Cold storage")).to_be_visible()


@pytest.mark.sqlite
def test_hostile_text_stays_text_and_every_page_fits_a_phone(start_app, serve, work, page):
    hostile = card(0, f"Chilled freight {escape(MARKUP)} {'x' * 150}")
    work.crawl(serve({"/": f"<title>{escape(MARKUP)}</title>" + listing([hostile, 1, 2])}))
    app = start_app()
    editor = ProviderEditor(app.backend.catalog)
    for field in ("name", "address", "tags"):
        editor.correct(1, field, [text := f"{MARKUP}\u202e{'W' * 80}"])
    work.plant(1, emails=[text], phones=[text], website="javascript:alert(3)")
    editor.note(1, MARKUP)
    dialogs = []
    page.on("dialog", lambda dialog: (dialogs.append(dialog.message), dialog.dismiss()))
    page.set_viewport_size({"width": 360, "height": 700})
    app.log_in(page, "administrator")
    for address in PAGES:
        assert page.goto(app.url + address).ok
        assert page.locator("main img, main script, [href^=javascript i]").count() == 0, address
        assert "\u202e" not in page.content(), address
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
    page.goto(f"{app.url}/providers/1")
    expect(page.locator("#website li")).to_contain_text("javascript:alert(3)")
    expect(page.locator("#note")).to_have_value(MARKUP)
    assert dialogs == []


def test_the_theme_follows_the_system_until_it_is_switched(app, page):
    def is_dark():
        return page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 21, 23)"

    page.emulate_media(color_scheme="dark")
    app.log_in(page, "viewer")
    assert is_dark()
    page.get_by_label("Account menu").click()
    page.get_by_role("button", name="Switch light and dark").click()
    page.reload()
    assert not is_dark()
