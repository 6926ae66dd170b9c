import re

import pytest

from tests.support.directory import MOVING, card, cold, listing
from tests.support.jobs import ended, keep_jobs_here
from whodoes import reclassify
from whodoes.model import Concept
from whodoes.ontology import FORMATS, Ontology
from whodoes.web.concepts import MAX_SHOWN, MAX_SIBLINGS, outline


@pytest.fixture(autouse=True)
def given(monkeypatch):
    return keep_jobs_here(monkeypatch)


def test_browsing_and_finding_concepts(viewer):
    [link, *_] = re.findall(
        r'<li><a href="([^"]+)">Refrigerated', viewer.get("/ontology?q=REEFER").text
    )
    shown = viewer.get(link).text
    assert re.search(r'aria-current="page">Refrigerated', shown)
    assert "Synonyms" in shown
    assert viewer.get("/ontology?concept=none").status_code == 404


@pytest.mark.parametrize("form", FORMATS)
def test_a_download_can_be_uploaded_again(administrator, form):
    file = administrator.get(f"/api/ontology/export?format={form}")
    name = file.headers["content-disposition"].split('"')[1]
    draft = administrator.post("/api/ontology/drafts", files={"file": (name, file.content)}).json()
    own = administrator.get("/api/ontology").json()
    assert {c["id"] for c in draft["concepts"]} == {c["id"] for c in own["concepts"]}


@pytest.mark.sqlite
def test_a_new_version_is_previewed_and_then_reclassifies(work, serve, start_app):
    work.crawl(serve({"/": listing([*cold(0, 1), card(2, MOVING)])}))
    client = start_app().client("administrator")
    file = {"ontology_file": ("v2.csv", "Code;Titel\nmoving;Furniture removals\nsea;<b>Ferries\n")}
    form = {"source": "upload", "columns": "label=Titel", "preview": "1"}
    shown = client.post("/ontology/change", data=form, files=file).text
    assert "1 concept added, 3 removed" in shown
    assert "<b>Ferries" not in shown
    assert client.get("/api/ontology").json()["name"] == "trades"

    draft = re.search(r'name="draft" value="(\w+)"', shown)[1]
    job = ended(client, client.post("/ontology/change", data={"source": "upload", "draft": draft}))
    assert "1 of 3 records now match" in client.get(f"/jobs/{job['id']}").text
    assert client.get("/api/ontology").json()["name"] == "v2"


def test_a_file_that_cannot_be_read_changes_nothing(administrator, given):
    file = {"ontology_file": ("trades.csv", "id,label,parent\n1,Road,2\n2,Rail,1\n")}
    answer = administrator.post("/ontology/change", data={"source": "upload"}, files=file)
    assert (answer.status_code, given) == (400, [])
    assert "trades.csv, line 2: a cycle" in answer.text


def test_an_induced_draft_can_be_downloaded_and_chosen(start_app, demo_db):
    client = start_app(copy_of=demo_db).client("administrator")
    job = ended(client, client.post("/ontology/induce", data={"method": "phrases"}))
    draft = client.get(f"/api/jobs/{job['id']}/result").json()["draft"]
    assert f"/ontology/change?draft={draft}" in client.get(f"/jobs/{job['id']}").text
    assert "takes the place of transport" in client.get(f"/ontology/change?draft={draft}").text
    assert (
        "induced.csv"
        in client.get(f"/api/ontology/export?draft={draft}").headers["content-disposition"]
    )

    job = ended(client, client.post("/api/ontology/induce", json={"support": 1}))
    assert job["error"].endswith("lower “Least share”.")


def test_a_huge_ontology_is_cut_down_but_keeps_the_way_to_the_chosen_concept():
    tops = [Concept(f"t{n}", "Top") for n in range(1000)]
    leaves = [Concept(f"{top.id}.{n}", "Leaf", (top.id,)) for top in tops for n in range(20)]
    tree = outline(Ontology("huge", [*tops, *leaves]), {"t999", "t999.3"})
    opened = [branch for branch in tree.branches if branch.below]
    assert (len(tree.branches), tree.left_out) == (MAX_SIBLINGS + 1, 1000 - MAX_SIBLINGS - 1)
    assert opened[-1].concept.id == "t999"
    assert len(opened) * 20 < MAX_SHOWN


@pytest.mark.sqlite
def test_an_earlier_ontology_is_offered_again(work, serve, start_app):
    work.crawl(serve({"/": listing(cold(0, 1))}))
    reclassify(work.db, Ontology("ferries", [Concept("sea", "Ferries")]))
    client = start_app().client("administrator")
    assert "As before (trades)" in client.get("/ontology/change").text
    shown = client.post("/ontology/preview", data={"source": "earlier:1"}).text
    assert "4 concepts added, 1 removed" in shown
