"""Importing a list in the web app, with a preview of its columns."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.jobs import ended
from tests.support.web import running

pytestmark = pytest.mark.usefixtures("jobs_here")

LIST = "Vendor,Name 1,<i>Outfit</i>,Number\n100234,Jo,Alder Towing,207-555-0110\nTotal,,,\n"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("import")
    with running(folder / "catalog.db", folder / "state") as app:
        yield app


def upload(client, content=LIST, name="vendors.csv"):
    return client.post("/import", files={"file": (name, content.encode())})


def form_of(answer):
    """What a browser would send of the preview's columns."""
    page, values = LexborHTMLParser(answer.text), {}
    for each in page.css("main input[type=hidden]"):
        if each.attrs["name"] not in ("once", "csrf"):
            values.setdefault(each.attrs["name"], []).append(each.attrs["value"] or "")
    return values | {"field": [x.attrs["value"] for x in page.css("#columns option[selected]")]}


def test_a_column_is_changed_in_the_preview_and_imported_so(app):
    client = app.client("administrator")
    first = upload(client)
    form = form_of(first)
    assert form["field"] == ["other", "name", "other", "phone"]
    assert "line 3 is a total" in first.text
    assert "<i>" not in first.text

    second = client.post("/import", data=form | {"field": ["ignore", "other", "name", "phone"]})
    assert LexborHTMLParser(second.text).css_first("#records tbody th").text() == "Alder Towing"
    assert client.get("/api/search?all=1").json()["total"] == 0

    start = form_of(second) | {"start": "yes", "source": "transport", "matcher": "fast"}
    job = ended(client, client.post("/import", data=start))
    assert "Added 1 record" in client.get(f"/jobs/{job['id']}").text
    provider = client.get("/api/providers/1").json()
    assert (provider["name"], provider["extra"]) == ("Alder Towing", {"Name 1": "Jo"})
    assert provider["url"] == "file:vendors.csv"
    assert "no longer kept" in client.post("/import", data=start).text


def test_the_api_previews_imports_and_replaces_a_list(app):
    client = app.client("administrator")

    def imported(rows, **options):
        content = "Who,Number\n" + "".join(f"{name},207-555-01{n}\n" for name, n in rows)
        sent = client.post("/api/uploads", files={"file": ("haulers.csv", content.encode())}).json()
        assert [x["field"] for x in sent["columns"]][1:] == ["phone"]
        shown = client.get(f"/api/uploads/{sent['upload']}", params={"field": "name=Who"}).json()
        assert shown["records"][0]["name"] == rows[0][0]
        body = {"upload": sent["upload"], "ontology": "transport", "matcher": "fast", **options}
        assert client.post("/api/imports", json=body | {"fields": ["name=Z"]}).status_code == 400
        ended(client, client.post("/api/imports", json=body | {"fields": ["name=Who"]}))
        found = client.get("/api/search?all=1").json()["results"]
        return sent["was_imported"], sorted(x["name"] for x in found if "haulers" in x["url"])

    assert imported([("Birch", 21), ("Cedar", 22)]) == (False, ["Birch", "Cedar"])
    assert imported([("Birch", 21), ("Elm", 23)]) == (True, ["Birch", "Elm"])
    assert imported([("Fir", 24)], replace=False) == (True, ["Birch", "Elm", "Fir"])
    assert "haulers.csv was imported before" in upload(client, name="haulers.csv").text


def test_the_preview_in_a_browser(app, page):
    app.log_in(page, "administrator")
    page.goto(f"{app.url}/crawls")
    page.get_by_role("link", name="Import a list").click()
    file = {"name": "vendors.csv", "mimeType": "text/csv", "buffer": LIST.encode()}
    page.get_by_label("The file").set_input_files(file)
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("Read <i>Outfit</i> as").select_option(label="Name")
    page.get_by_role("button", name="Update the preview").click()
    page.get_by_role("rowheader", name="Alder Towing").wait_for()
    assert page.get_by_label("Read Number as").input_value() == "phone"


def test_a_list_with_no_known_names_can_be_given_them(app):
    client = app.client("administrator")
    refused = upload(client, "a,b\n1,x1\n2,x1\n3,x1")
    assert (refused.status_code, "no column of business names" in refused.text) == (400, True)
    assert client.post("/import", data=form_of(refused) | {"field": ["name", "other"]}).is_success


@pytest.mark.parametrize("token", ["", "0" * 32, "..", "nothing"])
def test_a_missing_upload_is_explained(app, token):
    answer = app.client("administrator").post("/import", data={"upload": token})
    assert answer.status_code == 400
    assert "Choose a file" in answer.text or "Upload it again" in answer.text


def test_a_file_in_no_known_format_is_explained(app):
    assert "no format that can be read" in upload(app.client("administrator"), "\1\2", "a.bin").text


def test_only_an_administrator_imports(app):
    assert upload(app.client("reviewer")).status_code == 403
