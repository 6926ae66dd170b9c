import json
from html import escape

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.support.directory import MOVING, PLUMBING, card, cold, listing, name, page
from tests.support.jobs import ended, keep_jobs_here
from tests.support.waiting import eventually
from whodoes.web.charts import line_chart


@pytest.fixture
def client(work, serve, start_app, monkeypatch):
    keep_jobs_here(monkeypatch)
    cards = [*cold(0, 1), card(2, MOVING), card(3, PLUMBING)]
    work.crawl(serve({"/": page(links=["/list"]), "/list": listing(cards)}))
    return start_app(allow_private=True).client("administrator")


@pytest.mark.sqlite
def test_matchers_are_measured_and_drawn(client):
    job = ended(client, client.post("/research/evaluations", data={"judge": "reviews"}))
    assert "the Review page" in client.get(f"/jobs/{job['id']}").text

    answers = {name(0): "cold", name(1): "towing", name(2): "moving"}
    truth = "\n".join(json.dumps({"name": who, "concepts": [c]}) for who, c in answers.items())
    form = {"judge": "truth", "matchers": ["fast", "ecbr"]}
    job = ended(
        client, client.post("/research/evaluations", data=form, files={"file": ("t.jsonl", truth)})
    )
    fast, _ = client.get(f"/api/jobs/{job['id']}/result").json()["results"]
    assert fast["accuracy"]["top_1"] == pytest.approx(2 / 3)
    shown = client.get(f"/jobs/{job['id']}", follow_redirects=True).text
    assert ("66.7%" in shown, shown.count('role="img"'), " style=" in shown) == (True, 14, False)
    assert job["notes"][0].startswith("Records that t.jsonl does not name")
    assert "ecbr,sweep,0.5" in client.get(f"/api/evaluations/{job['id']}/export").text

    texts = {"texts": ("texts.csv", "text,concepts\nTow trucks,nothing\n")}
    job = ended(client, client.post("/api/evaluations", files=texts))
    assert job["error"].startswith("texts.csv names concepts that trades does not have")
    assert client.get(f"/research/evaluations/{job['id']}").status_code == 404


@pytest.mark.sqlite
def test_an_empty_cell_is_another_trade_as_an_empty_list_is(client):
    rows = [("Tow trucks", "towing"), ("Vehicle towing bars and parts for sale", "")]
    table = "text,concepts\n" + "".join(f"{text},{concept}\n" for text, concept in rows)
    lines = "\n".join(json.dumps({"text": t, "concepts": c.split()}) for t, c in rows)
    for file in (("texts.csv", table), ("texts.jsonl", lines)):
        job = ended(client, client.post("/api/evaluations", files={"texts": file}))
        result = client.get(f"/api/jobs/{job['id']}/result").json()
        assert (result["records"], result["results"][0]["indicators"]["precision"]) == (2, 0.5)


@pytest.mark.sqlite
def test_true_answers_about_unknown_names_are_refused_or_else_named(client):
    def shown(**options):
        truth = {"file": ("t.csv", f"name,concepts\n{name(0)},cold\nZephyr Cold,cold\n")}
        answer = client.post(
            "/research/evaluations", data={"judge": "truth"} | options, files=truth
        )
        job = ended(client, answer)
        return job, client.get(f"/jobs/{job['id']}", follow_redirects=True).text

    job, page = shown()
    assert (job["state"], "Zephyr Cold" in page) == ("failed", True)
    assert "use “Skip names that the catalog lacks”" in job["error"]
    job, page = shown(skip_missing="true", named_only="true")
    assert (job["state"], "Zephyr Cold" in page, "1 records from" in page) == ("done", True, True)


@pytest.mark.sqlite
def test_link_strategies_are_replayed_and_drawn(client):
    job = ended(client, client.post("/research/evaluations/harvest", data={"budget": "5"}))
    shown = client.get(f"/jobs/{job['id']}", follow_redirects=True).text
    assert "At the end: focused 3, breadth 3, depth 3, pagerank 3." in shown
    assert "focused,2,3," in client.get(f"/api/evaluations/{job['id']}/export").text


def test_clusters_are_made_and_listed(client):
    job = ended(client, client.post("/research/clusters", data={"groups": "2"}))
    clusters = client.get("/api/clusters").json()["results"]
    assert (len(clusters), sum(cluster["size"] for cluster in clusters)) == (2, 4)
    shown = client.get(f"/jobs/{job['id']}", follow_redirects=True).text
    assert f"/?cluster={clusters[0]['id']}" in shown
    assert client.post("/api/clusters", json={"min_similarity": 0.9}).status_code == 400


@pytest.mark.sqlite
def test_teams_show_their_understanding_messages_and_lattices(
    work, start_app, serve, wordnet, monkeypatch
):
    keep_jobs_here(monkeypatch)
    client = start_app(allow_private=True).client("administrator")
    texts = {"coal": "Coal mines and coal seams.", "bread": "Bread and flour from the oven."}
    links = "".join(f'<a href="/{word}/{n}">{word}</a> ' for word in texts for n in range(4))
    pages = {f"/{w}/{n}": page(f"<p>{text} {n}") for w, text in texts.items() for n in range(4)}
    topics = ["coal, mine, <img src=x>", "bread, flour"]
    body = {"seeds": [serve({"/": page(links)} | pages).url], "matcher": "fast", "delay": 0}
    job = ended(
        client,
        client.post(
            "/api/crawls", json=body | {"teams": {"topics": topics, "agents": 1}, "max_pages": 4}
        ),
    )
    assert (job["error"], ended(client, client.post("/api/crawls/1/resume"))["error"]) == (
        None,
        None,
    )
    ended(client, client.post("/api/crawls/1/refresh"))

    assert "bread, flour</dd>" in client.get("/crawls/1").text
    assert "bread, flour</textarea>" in client.get("/crawls/new?like=1").text
    teams = client.get("/api/teams").json()
    assert [agent["name"] for agent in teams["agents"]] == ["A0", "A1", "B0", "B1"]
    assert sum(agent["pages"] for agent in teams["agents"]) == 9
    [message, *_] = client.get("/api/teams/messages?agent=B1").json()["results"]
    shown = client.get("/research/teams").text
    assert f">{teams['understanding']['A1']['B1']:.2f}</td>" in shown
    assert escape(message["text"], quote=False) in shown.replace("&#39;", "'")
    assert "coal" in client.get("/api/teams/agents/A1/lattice").json()["concepts"][-1]["attributes"]
    drawn = eventually(lambda: "<svg" in (text := client.get("/research/teams/A1").text) and text)
    assert "<img src=x" not in shown + drawn
    assert client.get("/api/teams/agents/A0/lattice").status_code == 404


@given(st.lists(st.none() | st.floats(0, 1e7), max_size=300), st.booleans())
@example([1e-189], True)
@example([1e-189], False)
def test_any_line_stays_inside_its_plot(heights, shares):
    chart = line_chart("Title", "Across", {"line": list(enumerate(heights))}, shares=shares)
    numbers = chart.lines[0].path.replace("h0", "").replace("M", " ").replace("L", " ").split()
    assert all(0 <= float(number) <= 100 for number in numbers)
    assert 2 <= len(chart.y.ticks) <= 7
