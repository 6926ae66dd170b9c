"""Enriching a list in the web app."""

import io
import json

import pytest
from openpyxl import load_workbook

from tests.support.jobs import ended
from tests.support.vendors import phone, vendor_site
from tests.support.web import running
from tests.web.test_import import form_of

pytestmark = pytest.mark.usefixtures("jobs_here")


@pytest.fixture
def vendors(serve):
    site = serve(vendor_site("/", "Acme Freight", 1))
    return site, ("my vendors.csv", f"No,Vendor,Home\n007,Acme Freight,{site.url}\n".encode())


def test_a_list_is_uploaded_enriched_and_downloaded_in_a_browser(tmp_path, vendors, page):
    with running(tmp_path / "catalog.db", tmp_path / "state", allow_private=True) as app:
        app.log_in(page, "administrator")
        page.goto(f"{app.url}/crawls")
        page.get_by_role("link", name="Enrich a list").click()
        name, content = vendors[1]
        file = {"name": name, "mimeType": "text/csv", "buffer": content}
        page.get_by_label("The file").set_input_files(file)
        page.get_by_role("button", name="Preview").click()
        assert "1 row, 1 with a website" in page.locator("#records").inner_text()
        page.get_by_label("Matcher").select_option("fast")
        page.get_by_label("Pause").fill("0")
        page.locator("[name=source][value=transport]").check()
        page.get_by_role("button", name="Enrich", exact=True).click()
        with page.expect_download(timeout=120_000) as saved:
            page.get_by_role("link", name="Download").click(timeout=120_000)
        assert saved.value.suggested_filename == "my-vendors-enriched.xlsx"
        book = load_workbook(io.BytesIO(saved.value.path().read_bytes()))
        assert [cell.value for cell in book["List"][2][:4:3]] == ["007", "read"]
        assert app.client("viewer").get("/api/enrichments/1").status_code == 403


def test_private_websites_are_refused_with_a_warning(tmp_path, vendors):
    site, file = vendors
    with running(tmp_path / "catalog.db", tmp_path / "state") as app:
        client = app.client("administrator")
        form = form_of(client.post("/enrich", files={"file": file}))
        assert form["field"] == ["other", "name", "website"]
        start = {"start": "yes", "source": "transport", "matcher": "fast", "format": "csv"}
        assert client.post("/enrich", data=form | start | {"delay": "-1"}).status_code == 400
        job = ended(client, client.post("/enrich", data=form | start))
        assert "--allow-private" in client.get(f"/jobs/{job['id']}").text
        assert f"{site.url},blocked," in client.get(f"/api/enrichments/{job['id']}").text
    assert not site.hits


def test_the_api_enriches_an_upload(tmp_path, vendors):
    with running(tmp_path / "catalog.db", tmp_path / "state", allow_private=True) as app:
        client = app.client("administrator")
        upload = client.post("/api/uploads", files={"file": vendors[1]}).json()["upload"]
        body = {"upload": upload, "ontology": "transport", "matcher": "fast", "delay": 0}
        refused = client.post("/api/enrichments", json=body | {"fields": ["website=Web"]})
        assert refused.status_code == 400
        job = ended(client, client.post("/api/enrichments", json=body | {"format": "jsonl"}))
        assert client.get(f"/api/jobs/{job['id']}/result").json()["counts"] == {"read": 1}
        line = json.loads(client.get(f"/api/enrichments/{job['id']}").text)
        assert (line["row"]["No"], line["provider"]["phones"]) == ("007", [phone(1)])
        assert client.get("/api/enrichments/99").status_code == 404
