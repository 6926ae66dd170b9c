"""The question that an empty catalog opens on: what, where and how far."""

from tests.support.jobs import ended, keep_jobs_here
from tests.support.places import CENTRE, geojson, place


def test_an_empty_catalog_asks_and_ends_on_the_map(start_app, page, serve, monkeypatch):
    tasks, app, private = keep_jobs_here(monkeypatch), start_app(), serve({"/": "<h1>Ash</h1>"})
    at = {"type": "Point", "coordinates": [-89.64, 39.8]}
    places = [place("<b>Ash", "dentist", 0, f"{private.origin}/") | {"geometry": at}]
    app.log_in(page, "administrator")
    page.get_by_label("What", exact=True).fill("dentists")
    page.get_by_label("Where").fill("Springfield, US")
    page.get_by_text("a list of your own").click()
    file = {"name": "a.geojson", "mimeType": "application/json", "buffer": geojson(places).encode()}
    page.get_by_label("A list of places").set_input_files(file)
    page.get_by_role("button", name="Find", exact=True).click()
    page.get_by_role("button", name=", IL, US").click()
    page.get_by_role("link", name="<b>Ash", exact=True).first.wait_for()
    assert "near=Springfield" in page.url
    assert page.locator("main figure svg").count() == 1
    text = page.locator("main").inner_text()
    assert "its site cannot be read" in text
    assert "Overture Maps Foundation" in text
    assert tasks[0].settings.fetch.public_only
    assert not private.hits


def test_the_api_starts_a_job_whose_result_leads_to_the_search(start_app, jobs_here):
    client = start_app().client("administrator")
    asked = {"what": "bakers", "near": CENTRE, "matcher": "fast", "visit": False}
    assert client.post("/api/find", json=asked | {"near": "Springfield, US"}).json()["candidates"]
    assert "at most 200 km" in client.post("/api/find", json=asked | {"within": "900km"}).text
    content = geojson([place("Crust", "bakery", 3), place("Ash", "dentist")])
    upload = client.post("/api/uploads", files={"file": ("a.geojson", content)}).json()["upload"]
    job = ended(client, client.post("/api/find", json=asked | {"upload": upload}))
    result = client.get(f"/api/jobs/{job['id']}/result").json()
    assert (result["providers"], result["site_checks"]) == (1, {"no website": 1})
    found = client.get("/api/search", params=result["search"])
    assert '"site_check":"no website"' in found.text
    assert "file:a.geojson" in found.text
    assert "Change it with the command line's --field." in " ".join(job["notes"])
