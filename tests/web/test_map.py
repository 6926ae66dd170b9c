import pytest

from tests.search.test_near import ROWS, load
from tests.support.catalogs import Workspace
from tests.support.web import running
from whodoes.geo import Circle
from whodoes.model.position import Position
from whodoes.web import maps


@pytest.fixture(scope="module")
def placed(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("placed"))
    load(work, [*ROWS, "<img src=x>,Vehicle towing,8 Mill Lane,Harrogate,GB,,,"])
    with running(work.db, work.folder / "state") as app:
        yield app


def test_the_api(placed):
    viewer = placed.client("viewer")
    found = viewer.get("/api/search?q=removals&near=Leeds,GB&within=30mi").json()
    assert [(hit["name"], round(hit["distance_mi"])) for hit in found["results"]] == [
        ("Aire Removals", 2),
        ("York Movers", 22),
    ]
    assert (found["unplaced"], found["near"]["place"]) == (1, "Leeds, England, GB")
    assert viewer.get("/api/export?near=Leeds,GB&within=5km").json()["name"] == "Aire Removals"
    refused = viewer.get("/api/search?near=Springfield")
    assert refused.status_code == 400
    assert "Springfield, IL, US" in refused.json()["candidates"]
    refused = viewer.get("/?near=Leeds&within=far")
    assert refused.status_code == 400
    assert 'value="far"' in refused.text
    assert viewer.get("/?near=&within=5km").status_code == 200


def test_the_map_by_keyboard_on_a_phone(placed, page):
    page.set_viewport_size({"width": 360, "height": 740})
    placed.log_in(page, "viewer")
    page.get_by_label("Near", exact=True).fill("Halifax")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Halifax, England, GB").press("Enter")
    drawn = page.get_by_role("group", name="Map of the results within 50 km of Halifax")
    assert {"Manchester", "20 km"} <= set(drawn.locator("text").all_text_contents())
    assert drawn.locator(".marker:not(.approximate)").count() == 1
    assert drawn.locator(".marker.approximate").count() == 2
    assert not drawn.locator("img").count()
    drawn.get_by_role("link", name="Aire Removals").press("Enter")
    assert "Aire Removals" in page.locator(".hits > :target").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("link", name="Show it").click()
    assert page.locator(".hits h2").all_inner_texts() == ["Nowhere Haulage"]


def test_the_projection_is_true_across_the_date_line_and_at_a_pole():
    half = maps.RADIUS / 2
    assert maps.project(Circle(0, 179.5, 222.39), Position(0, -179.5)) == (half, 0)
    assert maps.project(Circle(89.5, 0, 222.39), Position(89.5, 180)) == (0, -half)
    assert maps.draw(Circle(90, 0, 20_016), [], []).scale[1] == "5,000 km"
