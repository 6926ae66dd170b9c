import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.directory import MOVING, PLUMBING, card, listing, name


@pytest.fixture
def sites(serve, work):
    """The first business is in both directories."""
    sites = (
        serve({"/": listing([0, card(1, MOVING), card(2, PLUMBING), 3])}),
        serve({"/": listing([card(0, MOVING), 5, 6])}),
    )
    for site in sites:
        work.crawl(site)
    return sites


@pytest.fixture
def client(sites, start_app):
    return start_app().client("reviewer")


def provider(client, key=1):
    return client.get(f"/api/providers/{key}").json()


def text(answer):
    return " ".join(LexborHTMLParser(answer.text).css_first("main").text().split())


def labels(found):
    return {concept["label"]: concept["matcher"] for concept in found["concepts"]}


def test_each_fact_names_its_pages_with_their_dates(client, sites):
    traced = provider(client)["provenance"]
    [phone] = traced["fields"]["phones"]
    assert [source["url"] for source in phone["sources"]] == [site.url for site in sites]
    assert all(source["recorded_at"] and source["how"] for source in phone["sources"])
    assert [len(fact["sources"]) for fact in traced["fields"]["descriptions"]] == [1, 1]
    shown = text(client.get("/providers/1"))
    assert all(service["evidence"]["phrase"] in shown for service in traced["concepts"])
    assert client.get("/providers/5").headers["Location"] == "/providers/1"


def test_corrections_reach_every_record_and_outlast_a_crawl(client, sites, work):
    client.post("/providers/1/fields/name", data={"value": " Zephyr  Cold "})
    client.post("/providers/1/fields/phones", data={"value": "02 5550 9999\r\n\r\n"})
    client.put("/api/providers/1/fields/website", json={"values": ["zephyr.example"]})
    client.patch("/api/providers/1/branches/0", json={"locality": "Newtown"})
    assert client.get("/api/search?q=zephyr").json()["total"] == 2
    work.crawl(*sites, refresh=True)
    found = provider(client)
    assert (found["name"], found["phones"]) == ("Zephyr Cold", ["+61255509999"])
    assert (found["website"], found["locality"]) == ("http://zephyr.example/", "Newtown")
    assert "Newtown" in found["address"]
    source, _ = found["provenance"]["fields"]["phones"][0]["sources"]
    assert (source["how"], source["author"]) == ("person", "reviewer")
    assert source["recorded_at"]


@pytest.mark.sqlite
def test_a_refused_correction_keeps_its_form_open_and_changes_nothing(client):
    before = provider(client)
    answer = client.post("/providers/1/fields/name", data={"value": " "})
    assert (answer.status_code, "needs a name" in answer.text) == (400, True)
    assert LexborHTMLParser(answer.text).css_first("#name form")
    answer = client.post("/providers/1/concepts", data={"concept": "Towin"})
    assert 'value="Towin"' in answer.text
    assert client.put("/api/providers/1/fields/kind", json={"values": ["x"]}).status_code == 400
    assert client.patch("/api/providers/1/branches/-1", json={"region": "x"}).status_code == 400
    assert client.post("/providers/1/split", data={"record": [1, 5]}).status_code == 400
    assert client.post("/providers/1/split", data={"record": [2]}).status_code == 400
    assert provider(client) == before


@pytest.mark.sqlite
def test_services_are_added_and_removed(client):
    for concept in provider(client)["concepts"]:
        client.post("/providers/1/concepts", data={"concept": concept["id"], "offered": False})
    assert provider(client)["concepts"] == []
    found = client.post("/api/providers/1/concepts", json={"concept": "towing", "offered": True})
    assert list(labels(found.json()).values()) == ["person"]


def test_notes_the_shortlist_merges_and_splits(client):
    client.post("/providers/1/note", data={"note": "Call in May"})
    back = client.post("/providers/2/shortlist", data={"back": "//x.example"})
    assert back.headers["Location"] == "/"
    assert name(1) in text(client.get("/providers/1/merge", params={"q": name(1)}))
    client.post("/providers/2/merge", data={"other": 1})
    merged = provider(client, 2)
    assert [source["id"] for source in merged["sources"]] == [1, 2, 5]
    assert (merged["id"], merged["note"], merged["shortlisted"]) == (1, "Call in May", True)
    assert (
        client.post("/providers/1/split", data={"record": 2}).headers["Location"] == "/providers/2"
    )
    halves = client.post("/api/providers/split", json={"record_ids": [5]}).json()
    assert (halves["kept"]["id"], halves["taken"]["id"]) == (1, 5)
    [listed] = client.get("/api/search?shortlisted=true&by=provider").json()["results"]
    assert listed["id"] == 2


@pytest.mark.sqlite
def test_a_record_that_a_crawl_has_not_merged_yet_takes_a_note(client, work):
    work.sql("UPDATE records SET provider_id = NULL, to_merge = true WHERE id IN (2, 3)")
    assert client.put("/api/providers/2/note", json={"note": "Soon"}).json()["note"] == "Soon"


def test_review_works_through_the_queue_and_the_next_job_learns_from_it(client, sites, work):
    queue = [record["id"] for record in client.get("/api/review").json()["results"]]
    assert f"Record {queue[0]} " in text(client.get("/review"))
    skipping = f"/review?skipped={queue[0]}&amp;last={queue[0]}"
    assert skipping in client.get("/review").text
    skipped = client.get(skipping.replace("&amp;", "&"))
    assert f"Record {queue[1]} " in text(skipped)
    assert f'href="/review/records/{queue[0]}" data-key="b"' in skipped.text
    client.post("/review/records/1", data={"verdict": "accept"})
    client.post("/review/records/2", data={"verdict": "reject"})
    done = client.post("/review/records/3", data={"concept": "towing"}, follow_redirects=True)
    assert f"Last: {name(2)} → " in text(done)
    assert "3 decisions not yet" in text(done)
    first, second, third = (client.get(f"/api/records/{key}").json() for key in (1, 2, 3))
    assert (set(labels(first).values()), labels(second)) == ({"person"}, {})
    assert [concept["id"] for concept in third["concepts"]] == ["towing"]
    assert {record["id"] for record in client.get("/api/review").json()["results"]} == {4, 6, 7}
    assert work.sql("SELECT count(*) FROM records WHERE to_classify") == [(0,)]

    revisions = work.sql("SELECT revision FROM records WHERE id = 4")
    work.crawl(sites[0])
    assert work.sql("SELECT revision FROM records WHERE id = 4") > revisions
    assert "not yet" not in text(client.get("/review"))
    assert "Only skipped" in text(client.get("/review?skipped=4-5-6-7"))


@pytest.mark.sqlite
def test_review_offers_a_match_as_a_reassignment_only_among_several(client):
    def offered():
        page = LexborHTMLParser(client.get("/review/records/1").text)
        return {button.attributes["value"] for button in page.css(".options button")}

    [match] = client.get("/api/records/1").json()["concepts"]
    assert offered() == {"moving", "towing"}
    client.post("/api/records/1/decisions", json={"verdict": "accept", "concepts": ["towing"]})
    assert match["id"] in offered()


@pytest.mark.sqlite
def test_a_form_takes_as_much_text_as_the_api(client):
    note, lines = "aaaaaaaaa\r\n" * 1000, "\r\n".join(f"text {n} " * 30 for n in range(100))
    for path, field, typed in (("note", "note", note), ("fields/descriptions", "value", lines)):
        assert client.post(f"/providers/1/{path}", data={field: typed}).status_code == 303
        assert client.post(f"/providers/1/{path}", data={field: f"{typed}\na"}).status_code == 400


@pytest.mark.sqlite
def test_an_edited_download_corrects_the_catalog(client):
    sheet = client.get("/api/export?format=csv&by=provider").content
    files = {"file": ("../edited.csv", sheet.replace(name(1).encode(), b"Renamed"))}
    tried = client.post("/api/review/corrections", data={"dry_run": "true"}, files=files)
    [change] = tried.json()["results"]
    assert (change["new"], provider(client, 2)["name"]) == ("Renamed", name(1))
    assert "Stored 1 correction." in text(client.post("/review/corrections", files=files))
    assert provider(client, 2)["name"] == "Renamed"
    added = {"file": ("added.csv", sheet + b",A new business")}
    assert "are left out: 1." in text(client.post("/review/corrections", files=added))
    assert (
        client.post("/review/corrections", files={"file": ("a.csv", b"a,b\n1,2")}).status_code
        == 400
    )
