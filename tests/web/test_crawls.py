import csv
import io
from html import escape

import pytest

from tests.support.directory import card, cold, listing, name, page
from tests.support.hiding_sites import wordpress
from tests.support.jobs import ended, keep_jobs_here
from tests.support.named_hosts import through
from tests.support.server import Reply
from tests.support.waiting import eventually
from tests.support.web import running

QUICK = {"topics": ["refrigerated trucking"], "matcher": "fast", "delay": 0}
MARKUP = "<img src=x onerror=alert(1)></title>\"'{{7*7}}"


@pytest.fixture
def client(start_app):
    return start_app(allow_private=True).client("administrator")


@pytest.fixture
def given(monkeypatch):
    return keep_jobs_here(monkeypatch)


def chain(length):
    return {
        f"/{n or ''}": listing(cold(3 * n, 3 * n + 1, 3 * n + 2), [f"/{n + 1}"])
        for n in range(length)
    }


def test_a_crawl_pauses_outlives_the_server_and_resumes(tmp_path, serve):
    site = serve(chain(30))
    body = QUICK | {"seeds": [site.url], "delay": 0.3, "max_pages": 12}

    def server(**options):
        return running(tmp_path / "a.db", tmp_path / "state", allow_private=True, **options)

    with server() as app:
        client = app.client("administrator")
        started = client.post("/api/crawls", json=body)
        assert client.post("/api/crawls", json=body).status_code == 409
    eventually(lambda: len(site.paths) >= 3)
    with server(new=True) as app:
        client = app.client("administrator")
        assert client.get("/api/crawls/1").json()["state"] == "crawling"
        assert client.post("/api/crawls/1/resume").status_code == 409
        client.post("/api/crawls/1/pause")
        ended(client, started)
        assert client.get("/api/crawls/1").json()["state"] == "paused"
        assert client.post("/api/crawls/1/pause").status_code == 409
        resumed = ended(client, client.post("/api/crawls/1/resume"))
        [crawl] = client.get("/api/crawls").json()["results"]
        assert 'value="12"' in client.get("/crawls/new?like=1").text
        assert (
            "reached a limit"
            in client.get("/api/crawls/1/sites").json()["results"][0]["reasons"][0]
        )
        assert "Search the results" in app.client("viewer").get("/crawls/1").text
    assert (crawl["state"], crawl["job_id"], resumed["crawl_id"]) == ("page limit", 2, 1)
    assert (crawl["settings"]["seeds"], crawl["settings"]["max_pages"]) == ([site.url], 12)
    assert len(site.paths) == 12


def test_a_crawl_from_the_command_line_is_interrupted_only_once_it_is_cut_off(
    work, start_app, serve, monkeypatch
):
    client, seen = start_app().client("viewer"), []

    def classify(*_):
        seen.append(client.get("/api/crawls/1").json()["state"])
        raise KeyboardInterrupt

    monkeypatch.setattr("whodoes.pipeline.stages.classify", classify)
    with pytest.raises(KeyboardInterrupt):
        work.crawl(serve(chain(1)))
    assert [*seen, client.get("/api/crawls/1").json()["state"]] == ["classifying", "interrupted"]


@pytest.mark.sqlite
def test_a_crawl_that_used_a_proxy_is_not_repeated_without_it(work, start_app, serve, given):
    site = serve(chain(3))
    proxy = serve({site.origin + path: body for path, body in site.pages.items()})
    work.crawl(site, max_pages=1, fetch=through(proxy))
    client = start_app(allow_private=True).client("administrator")
    for action in ("resume", "refresh"):
        refused = client.post(f"/api/crawls/1/{action}")
        assert (refused.status_code, "used a proxy" in refused.text) == (400, True)
    assert (bool(proxy.hits), site.hits, given) == (True, [], [])


def test_the_form_gives_the_crawl_every_setting(client, monkeypatch):
    given = keep_jobs_here(monkeypatch, run=False)
    form = {
        "seeds": "a.example\r\n\r\n https://b.example/list ",
        "source": "upload",
        "roots": "Road",
        "allow": "c.example",
        "deny": "/forum/\n/login",
        "max_depth": "0",
        "max_pages": "",
        "max_time": "300",
        "matcher": "ecbr",
        "threshold": "0.7",
        "contact": "ada@example.org",
        "visit_providers": "true",
        "teams": "coal, ore\ntransport:rail",
        "team_agents": "3",
        "team_alpha": "0.6",
    }
    files = {
        "ontology_file": ("trades.txt", "Road\n  Towing\nSea\n  Ferries\n"),
        "seeds_file": ("sites.csv", "Name;Website\nD;d.example\n"),
    }
    assert client.post("/crawls/new", data=form, files=files).status_code == 303
    [work] = given
    settings, teams = work.settings, work.settings.teams
    assert work.seeds == ["https://a.example/", "https://b.example/list", "https://d.example/"]
    assert [concept.label for concept in work.ontology] == ["Road", "Towing"]
    assert (work.matcher.name, work.matcher.threshold) == ("ecbr", 0.7)
    assert (settings.allow, settings.deny) == (("c.example",), ("/forum/", "/login"))
    assert (settings.max_depth, settings.max_pages, settings.max_time) == (0, None, 300)
    assert (settings.visit_providers, settings.sitemaps) == (True, False)
    assert settings.fetch.contact == "ada@example.org"
    assert (teams.topics, teams.agents, teams.measure.alpha) == (
        ("coal, ore", "transport:rail"),
        3,
        0.6,
    )


def test_a_refused_form_says_why_and_keeps_what_was_typed(client):
    for change, reason in (
        ({"seeds": ""}, "nowhere to start"),
        ({"seeds": "two words"}, "not a web address"),
        ({"source": ""}, "Say what to look for"),
        ({"max_pages": "many"}, "Pages in all: This should be a valid integer"),
        ({"delay": "nan"}, "Pause: This should be a finite number"),
        ({"max_time": "inf"}, "Time: This should be a finite number"),
        ({"threshold": "7"}, "is no score. Give one from 0 to 1"),
        ({"roots": "Rial transport"}, "Did you mean"),
        ({"teams": "coal", "strategy": "depth"}, "Leave out “Strategy”"),
        ({"teams": "coal", "team_w": "2"}, "from 0 to 1"),
    ):
        form = {"seeds": "a.example", "source": "transport", "deny": "/kept/"} | change
        answer = client.post("/crawls/new", data=form)
        assert (answer.status_code, reason in answer.text) == (400, True), change
        assert "/kept/</textarea>" in answer.text


def test_too_long_a_file_of_seeds_stays_out_of_the_form(client, monkeypatch):
    monkeypatch.setattr("whodoes.web.pages.new_crawl.MAX_SEEDS", 1)
    files = {"seeds_file": ("sites.txt", "a.example\nb.example")}
    shown = client.post("/crawls/new", data={"preview": "1"}, files=files).text
    assert ("has 2 addresses" in shown, "b.example" in shown) == (True, False)


def test_each_site_has_its_state_and_the_reason(client, serve, given):
    good = serve({"/": listing(cold(0, 1, 2))})
    closed = serve({"/robots.txt": Reply("User-agent: *\nDisallow: /")})
    ended(client, client.post("/api/crawls", json=QUICK | {"seeds": [good.url, closed.url]}))
    first, second = client.get("/api/crawls/1/sites").json()["results"]
    assert (first["state"], first["records"], second["state"]) == ("done", 3, "empty")
    window = client.get("/api/crawls/1/sites?offset=1&limit=1").json()
    assert window == {"total": 2, "results": [second | {"why_empty": "robots"}], "current": True}
    assert second["reasons"][0] in client.get("/crawls/1").text.replace("&#39;", "'")
    assert client.get("/api/crawls/1/harvest").json()["results"][-1]["matched"] == 3

    job = ended(client, client.post("/api/crawls", json=QUICK | {"seeds": [closed.url]}))
    assert "forbidden by robots.txt" in job["error"]
    shown = client.get(f"/jobs/{job['id']}", follow_redirects=True).text
    assert "forbidden by robots.txt" in shown
    assert "Try again" in shown


@pytest.mark.sqlite
def test_changes_and_pages_show_crawled_markup_as_text(work, start_app, serve, given):
    title = escape(MARKUP)
    home = page(f'<a href="/list?{title}">{title}</a>', title=title)
    site = serve({"/": home, "*": listing(cold(0, 1, 2))})
    work.crawl(site, sitemaps=False)
    client = start_app(allow_private=True).client("administrator")
    site.pages["*"] = listing([card(0, f"=Refrigerated freight {MARKUP}"), *cold(1, 3)])
    ended(client, client.post("/crawls/1/refresh"))

    text = client.get("/api/crawls/2/changes?format=csv").content.decode("utf-8-sig")
    rows = {row["change"]: row for row in csv.DictReader(io.StringIO(text))}
    assert {kind: row["name"] for kind, row in rows.items()} == {
        "new": name(3),
        "changed": name(0),
        "vanished": name(2),
    }
    assert rows["changed"]["new"].startswith("'=")
    [root] = client.get("/api/crawls/2/seeds").json()["results"]
    [child] = client.get(f"/api/pages/{root['id']}/children").json()["results"]
    assert len(client.get(f"/api/pages/{child['id']}").json()["records"]) == 3
    for address in ("/crawls/2/changes", "/crawls/2/tree", "/pages/1", f"/pages/{child['id']}"):
        eventually(lambda address=address: "&lt;img src=x" in client.get(address).text)
        assert "<img src=x" not in client.get(address).text


def test_a_viewer_sees_every_view_and_no_button(viewer):
    views = ("/crawls", "/crawls/1", "/crawls/1/tree", "/crawls/1/changes", "/pages/1", "/ontology")
    for address in (*views, "/research", "/research/clusters", "/research/teams"):
        answer = viewer.get(address)
        assert (answer.status_code, answer.text.count('method="post"')) == (200, 1), address


def test_an_empty_catalog_says_what_to_do_first(client):
    for address in ("/crawls", "/ontology", "/research", "/research/clusters"):
        assert 'href="/crawls/new"' in client.get(address).text
    for address in ("/crawls/1", "/pages/1", "/pages/1/branch", "/jobs/1", "/research/teams/A1"):
        assert client.get(address).status_code == 404


def test_a_site_that_has_more_says_so_with_its_total(work, start_app, serve):
    work.crawl(serve(wordpress(list(range(24)), total=True)))
    client = start_app().client("viewer")
    [site] = client.get("/api/crawls/1/sites").json()["results"]
    assert (site["state"], site["more"], site["stated_total"]) == (
        "has more",
        "more in a browser",
        24,
    )
    [warning] = client.get("/api/crawls/1").json()["warnings"]
    assert "a total of 24" in warning
    assert "Run scripts" in warning
    assert warning in client.get("/crawls/1").text


def test_a_check_that_could_not_read_a_site_is_no_plain_success(work, start_app, serve):
    site = serve({"/": listing(cold(0, 1, 2))})
    work.crawl(site)
    site.pages["/"] = page("<h1>Down for maintenance</h1>", ["/"])
    work.crawl(site, refresh=True)
    client = start_app().client("viewer")
    [unread] = client.get("/api/crawls/2").json()["unread_sites"]
    assert (unread["state"], unread["pages"]) == ("not checked", 1)
    assert client.get("/api/crawls/1").json()["unread_sites"] == []
    assert client.get("/api/crawls/2/changes").headers["Whodoes-Unread-Sites"] == "1"
    assert client.get("/api/crawls/2/sites").json()["results"][0]["state"] == "not checked"
    assert "Incomplete" in client.get("/crawls").text
    eventually(lambda: "The check is incomplete" in client.get("/crawls/2/changes").text)
    assert "was not checked" in client.get("/crawls/2").text
