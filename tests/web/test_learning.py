import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.directory import card, listing, name
from tests.support.jobs import ended
from tests.support.waiting import eventually

pytestmark = [pytest.mark.sqlite, pytest.mark.usefixtures("jobs_here")]


def finish(client, started):
    assert ended(client, started)["state"] == "done"


def test_a_learned_description_is_judged_and_that_is_applied(serve, work, start_app):
    texts = ["Refrigerated freight", "Refrigerated trucking", "Refrigerated freight trucking"]
    cards = [card(n, f"{texts[n % 3]}; frozen pallet haulage") for n in range(6)]
    work.crawl(serve({"/": listing(cards)}))
    client = start_app().client("reviewer")
    page = client.get("/review/learned").text
    assert "“frozen pallet haulage”" in page
    assert "and 3 more" in page
    key = next(
        item["id"]
        for item in client.get("/api/review/learned").json()["results"]
        if "frozen" in item["phrase"]
    )

    client.put(f"/api/review/learned/{key}", json={"state": "approved"})
    assert "Approved" in client.get("/review/learned").text
    client.post(f"/review/learned/{key}", data={"state": "removed"})
    assert key not in [item["id"] for item in client.get("/api/review/learned").json()["results"]]
    assert "Apply to all records" in client.get("/review").text

    finish(client, client.post("/review/apply"))
    assert "Apply to all records" not in client.get("/review").text


def test_learning_is_previewed_applied_and_undone(serve, work, start_app):
    work.crawl(serve({"/": listing([card(n, "Gondola rides on the lake") for n in range(4)])}))
    client = start_app().client("reviewer")

    def matched():
        return sum(bool(record["concepts"]) for record in work.records())

    assert "No decision is waiting" in client.get("/review/learning").text
    client.post("/api/records/1/decisions", json={"verdict": "accept", "concepts": ["towing"]})
    (change,) = client.get("/api/review/learning").json()["concepts"]
    assert (change["concept_id"], change["before"], change["after"]) == ("towing", 0, 3)
    eventually(lambda: 'id="changes"' in client.get("/review/learning").text)
    assert (
        name(1) in LexborHTMLParser(client.get("/review/learning").text).css_first("table").text()
    )
    assert matched() == 1

    finish(client, client.post("/review/apply"))
    assert matched() == 4
    step = client.get("/api/review/history").json()["results"][0]
    assert step["kind"] == "learning"
    finish(client, client.post(f"/review/history/{step['id']}/undo"))
    assert matched() == 1


def test_a_service_that_the_ontology_lacks_is_proposed_and_added(serve, work, start_app):
    client = start_app().client("administrator")
    assert client.get("/api/review/proposals").json()["results"] == []
    trades = ("Furniture removals", "Tow trucks", "Refrigerated freight", "Parcel couriers")
    cards = [card(n, f"{trade}; zeppelin trips") for n, trade in enumerate(trades)]
    work.crawl(serve({"/": listing(cards)}), ontology="transport")
    [proposal] = client.get("/api/review/proposals").json()["results"]
    page = LexborHTMLParser(client.get("/review/proposals").text).css_first(".hits")
    assert name(0) in page.text()

    form = {field.attributes["name"]: field.attributes["value"] for field in page.css("input")}
    finish(client, client.post("/ontology/concepts", data=form))
    found = client.get("/api/search", params={"concept": proposal["label"]}).json()
    assert found["total"] == 4
    assert client.get("/api/review/proposals").json()["results"] == []
    assert (
        "already"
        in client.post("/api/ontology/concepts", json={"label": form["label"]}).json()["detail"]
    )
