"""The kind of each site, a company's offices, and doubtful records in the web app."""

import csv
import io

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.jobs import ended, keep_jobs_here
from tests.support.whole_sites import (
    COMPANY,
    DOUBTFUL,
    MAKER,
    OFFICES,
    SURE,
    branches,
    crawl_sites,
    crawl_with_doubtful,
    host,
)

pytestmark = pytest.mark.sqlite


def view(client, path):
    answer = client.get(path, follow_redirects=True)
    assert answer.status_code == 200, answer.text
    return LexborHTMLParser(answer.text)


def link(page, text):
    return next(a.attributes["href"] for a in page.css("a") if a.text().strip().startswith(text))


def test_a_reviewer_sees_the_kind_of_a_site_and_overrules_it(serve, work, start_app, monkeypatch):
    keep_jobs_here(monkeypatch)
    crawl_sites(serve, work, MAKER)
    client, site = start_app().client("reviewer"), host(MAKER)

    def report():
        [found] = client.get("/api/crawls/1/sites").json()["results"]
        return found["kind"], found["kind_by_person"], found["records"]

    assert report() == ("both", False, 7)
    sites = f"/review/sites?q={site}"
    assert sites in client.get("/crawls/1").text
    assert "which also lists others" in view(client, sites).css_first(".hits").text()

    job = ended(client, client.post("/review/sites", data={"site": site, "kind": "company"}))
    assert f"{site} now has 1 record" in view(client, f"/jobs/{job['id']}").text()
    assert report() == ("company", True, 1)
    assert view(client, sites).css_first("option[selected]").attributes["value"] == "company"
    assert client.get("/api/search?all=1").json()["total"] == 1

    ended(client, client.post("/api/review/sites", json={"site": site, "kind": "auto"}))
    assert report() == ("both", False, 7)
    refused = client.post("/api/review/sites", json={"site": site[1:], "kind": "both"})
    assert (refused.status_code, site in refused.json()["detail"]) == (400, True)


def test_offices_are_shown_found_and_corrected_one_by_one(serve, work, start_app):
    crawl_sites(serve, work, COMPANY)
    client, key = start_app().client("reviewer"), work.records()[0]["id"]
    shown = view(client, f"/providers/{key}").css("#branches .fact[id^=branch] h3")
    assert [each.text() for each in shown] == ["Auburn", "Bangor", "Dover"]
    in_dover = view(client, link(view(client, "/?all=1"), "Dover"))
    assert in_dover.css_first(".hits h2").text() == COMPANY.owner["name"]

    moved = "9 Elm Street, Bangor, ME 04401"
    answer = client.patch(f"/api/providers/{key}/branches/1", json={"address": moved})
    assert branches(answer.json()) == [OFFICES[0], (moved, OFFICES[1][1]), OFFICES[2]]
    phones = "+12075550119\n+12075550129\n+16035550130"
    client.post(f"/providers/{key}/fields/phones", data={"value": phones})
    provider = client.get(f"/api/providers/{key}").json()
    assert [own for _, own in branches(provider)] == [[phone] for phone in phones.split()]


def test_a_search_links_to_its_doubtful_hits_and_downloads_follow(serve, work, start_app):
    key = crawl_with_doubtful(serve, work)
    client = start_app().client("viewer")

    def downloaded(page):
        rows = csv.DictReader(io.StringIO(client.get(link(page, "CSV")).text))
        return sorted(row["name"] for row in rows)

    for query in ("", "refrigerated"):
        plain = view(client, f"/?q={query}")
        assert "1 doubtful record" in plain.css_first("#doubtful").text()
        assert DOUBTFUL not in plain.text()
        assert downloaded(plain) == SURE
        only = view(client, link(plain, "Show it"))
        assert [h.text() for h in only.css(".hits h2")] == [
            f"{DOUBTFUL} Doubtful: probably not a business"
        ]
        assert downloaded(only) == [DOUBTFUL]
        assert downloaded(view(client, link(plain, "Also doubtful"))) == [*SURE, DOUBTFUL]

    answer = client.get("/api/search?q=zeppelins").json()
    assert (answer["total"], answer["doubtful"]) == (0, 1)
    assert client.get("/api/search?q=zeppelins&doubtful=1").json()["results"][0]["id"] == key
    notices = [each.text() for each in view(client, f"/providers/{key}").css(".notice")]
    assert notices == ["This is probably not a business, so searches and downloads leave it out."]
    assert client.get("/api/crawls/1/sites").json()["results"][0]["doubtful"] == 1
    assert DOUBTFUL in view(client, link(view(client, "/crawls/1"), "1 doubtful")).text()


@pytest.mark.parametrize(("verdict", "total"), [("confirm", 1), ("deny", 0)])
def test_review_asks_whether_it_is_a_business(verdict, total, serve, work, start_app):
    key = crawl_with_doubtful(serve, work)
    client = start_app().client("reviewer")
    queue = "/review?skipped=" + "-".join(str(record["id"]) for record in work.records())
    page = view(client, queue)
    assert "Is this a business?" in page.text()
    assert page.css_first(f"button[value={verdict}]")

    client.post(f"/review/records/{key}", data={"verdict": verdict})
    assert "Is this a business?" not in view(client, queue).text()
    assert client.get("/api/search?q=zeppelins").json()["total"] == total
    assert "not yet learned from" not in view(client, "/review").text()
