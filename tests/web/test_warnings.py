"""What a form leaves out, and what goes wrong in a job, is on the page."""

import logging

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.directory import card, cold, listing, page
from tests.support.jobs import ended, keep_jobs_here
from tests.support.waiting import eventually
from whodoes.pipeline.progress import Progress
from whodoes.pipeline.workers.background import MAX_NOTES, run_job
from whodoes.text.embedding_progress import report_embedding

QUICK = {"topics": ["refrigerated trucking"], "matcher": "fast", "delay": 0}
FORM = {"source": "topics", "topics": "refrigerated trucking"}


@pytest.fixture
def app(start_app):
    return start_app(allow_private=True)


@pytest.fixture
def client(app):
    return app.client("administrator")


def read(client, address):
    return LexborHTMLParser(client.get(address, follow_redirects=True).text)


def test_what_a_file_of_sites_leaves_out_is_shown_before_the_crawl_starts(client, monkeypatch):
    tasks = keep_jobs_here(monkeypatch, run=False)
    sheet = "Name,Website\nAce,a.example\nBee,htp://b.example\nCob,ask Bob\nDun,\n"
    form = FORM | {"seeds": "https://c.example/members d.example"}
    answer = client.post("/crawls/new", data=form, files={"seeds_file": ("sites.csv", sheet)})
    shown = LexborHTMLParser(answer.text)
    second, third, fourth = (item.text() for item in shown.css("#left-out li"))
    assert ("htp://b.example" in second, "ask Bob" in third, "5" in fourth) == (True,) * 3
    assert tasks == []
    client.post("/crawls/new", data=FORM | {"seeds": shown.css_first("[name=seeds]").text()})
    client.post("/api/crawls", json=QUICK | {"seeds": ["https://c.example/x, https://d.example"]})
    assert [len(task.seeds) for task in tasks] == [3, 2]


def test_what_an_ontology_file_leaves_out_is_in_its_preview(client):
    file = {"ontology_file": ("trades.csv", "label_en,label_de\nTowing,Abschleppen\n")}
    answer = client.post(
        "/ontology/preview", data={"source": "upload", "language": "fr"}, files=file
    )
    assert "no labels in 'fr'" in LexborHTMLParser(answer.text).css_first("[open].warn").text()


@pytest.mark.parametrize(
    ("body", "label", "advice"),
    [
        (page("<p>Nothing to see.</p>"), "Nothing found", "Start from a page that lists"),
        (
            listing([card(n, f"Sourdough bread from oven {n}.") for n in range(3)]),
            "No match",
            "change the ontology",
        ),
    ],
)
def test_a_crawl_with_nothing_to_show_says_so(client, serve, monkeypatch, body, label, advice):
    keep_jobs_here(monkeypatch)
    job = ended(
        client, client.post("/api/crawls", json=QUICK | {"seeds": [serve({"/": body}).url]})
    )
    for address in ("/crawls", "/jobs", f"/jobs/{job['id']}"):
        shown = read(client, address)
        assert shown.css_first(".state.warn").text() == label, address
    assert advice in shown.css_first("#shortfall").text()
    assert advice in client.get("/api/crawls/1").json()["warnings"][0]


def test_a_seed_that_failed_is_named_with_the_way_out(client, serve, monkeypatch):
    keep_jobs_here(monkeypatch)
    site = serve({"/": listing(cold(0, 1, 2))})
    job = ended(
        client, client.post("/api/crawls", json=QUICK | {"seeds": [site.url, f"{site.url}x"]})
    )
    shown = read(client, f"/jobs/{job['id']}")
    assert f"{site.url}x: HTTP 404. Check the address" in shown.css_first("#warnings").text()
    assert not shown.css("h1 .good")


def test_no_warning_is_lost_behind_remarks_or_a_page_of_results(app, client):
    def task(_):
        log = logging.getLogger("whodoes.test")
        for number in range(MAX_NOTES + 3):
            log.warning("Fault %d.", number)
            log.info("Step %d.", number)
        return {"kind": "group"}

    store = app.backend.jobs.store
    run_job(store, job_id := store.add("cluster", "Grouping", "ann"), task, str)
    shown = read(client, f"/jobs/{job_id}")
    first, *_, last = (item.text() for item in shown.css("#warnings li"))
    assert (first, last) == ("Fault 0.", "And 3 more, in jobs.log on the server.")
    assert shown.css_first("a[href='/research/clusters?kind=group']")
    assert read(client, "/jobs").css_first(".state").text() == "Done with warnings"


def test_a_long_embedding_is_shown_in_place_of_the_stage(app, client):
    store = app.backend.jobs.store
    job_id = store.add("reclassify", "Classifying", "ann")

    def task(reporter):
        reporter.progress(Progress("classifying", done=0, total=7))
        report_embedding(300, 2000)
        eventually(lambda: "300 of 2,000 phrases" in read(client, f"/jobs/{job_id}").text())
        report_embedding(2000, 2000)

    run_job(store, job_id, task, str)
    job = client.get(f"/api/jobs/{job_id}").json()
    assert (job["state"], job["stage"], job["total"]) == ("done", "classifying", 7)
