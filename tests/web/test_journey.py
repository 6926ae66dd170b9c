"""The whole job in real Chromium. `page` fails it on a console error or an outside request."""

import csv

from playwright.sync_api import expect

from whodoes.demo import build_site, serve

TIMEOUT_MS = 180_000
VIEWS = (
    *("/crawls", "/crawls/new", "/crawls/1", "/crawls/1/tree", "/crawls/1/changes", "/pages/1"),
    *("/ontology", "/ontology/change", "/research", "/research/clusters", "/research/teams"),
)


def test_log_in_crawl_follow_search_correct_and_download(start_app, page):
    app = start_app(allow_private=True)
    page.set_default_timeout(TIMEOUT_MS)
    app.log_in(page, "administrator")
    page.get_by_role("link", name="Start a crawl").click()
    with serve(build_site()) as url:
        page.get_by_label("Web addresses").fill(url)
        page.get_by_role("radio", name="Transport").check()
        page.get_by_label("Preview of the ontology").get_by_text("Rail transport").first.wait_for()
        page.get_by_label("Pages in all").fill("40")
        page.get_by_role("spinbutton", name="Pause").fill("0.1")
        page.get_by_text("Method").click()
        page.get_by_role("combobox", name="Matcher").select_option("fast")
        page.get_by_role("button", name="Start the crawl").click()

        page.wait_for_url("**/crawls/1")
        page.evaluate("window.isSamePage = true")
        page.get_by_role("heading", name="At its page limit").wait_for()
    expect(page.locator("#figures dd").first).to_have_text("40")
    expect(page.get_by_role("img", name="Harvest by pages stored")).to_be_visible()
    expect(page.locator("#sites")).to_contain_text("Unfinished", timeout=TIMEOUT_MS)
    assert page.evaluate("window.isSamePage"), "it was reloaded instead of kept up to date"

    page.get_by_role("link", name="Tree").click()
    branch = page.locator("details[data-branch]").first
    branch.locator("summary").press("Enter")
    branch.locator("li a").first.click()
    expect(page.get_by_label("The page's text")).to_contain_text("This directory is invented")

    page.get_by_role("link", name="Search", exact=True).click()
    page.get_by_role("searchbox").fill("refrigerated freight")
    page.keyboard.press("Enter")
    page.wait_for_url("**/?q=refrigerated+freight&*")
    results = page.url
    page.locator(".hits h2 a").first.click()
    page.get_by_role("link", name="Edit name").click()
    page.get_by_label("Name", exact=True).fill("Refrigerated Freight Brothers")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Refrigerated Freight Brothers")

    page.goto(results)
    page.get_by_text("Download").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert "Refrigerated Freight Brothers" in [row["name"] for row in csv.DictReader(file)]

    page.set_viewport_size({"width": 360, "height": 700})
    for address in VIEWS:
        assert page.goto(app.url + address).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
