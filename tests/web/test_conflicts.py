"""Two reviewers at once: conflicts, the history and undo, on the pages and in the API."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.reviewed import (
    CHAIN,
    FIRST,
    KILN,
    SECOND,
    WHARF,
    Sheet,
    branches,
    concepts,
    first_page,
    second_page,
)

NEW, MILL = "+61255509876", "5 Mill Lane, Elmwick NSW 2994"

pytestmark = pytest.mark.sqlite


@pytest.fixture
def app(serve, work, start_app):
    for page in (first_page(), second_page()):
        work.crawl(serve({"/": page}))
    return start_app()


@pytest.fixture
def ann(app):
    return app.client("reviewer")


@pytest.fixture
def bob(app):
    return app.client("administrator")


class Form:
    """The form of a page that holds an element, which is sent as a browser would send it."""

    def __init__(self, client, page, selector):
        self.client, self.page = client, client.get(page) if isinstance(page, str) else page
        self.node = self.form = LexborHTMLParser(self.page.text).css_first(selector)
        while self.form.tag != "form":
            self.form = self.form.parent

    def send(self, **typed):
        values = {}
        for field in self.form.css("input, textarea") + [self.node] * (self.node.tag == "button"):
            text = field.text() if field.tag == "textarea" else field.attributes.get("value")
            values.setdefault(field.attributes.get("name", ""), []).append(text or "")
        return self.client.post(self.form.attributes["action"], data=values | typed)


def provider(client, key):
    return client.get(f"/api/providers/{key}").json()


def alert(answer):
    return LexborHTMLParser(answer.text).css_first("[role=alert]").text()


@pytest.mark.parametrize(
    ("page", "selector", "field", "first", "second", "key"),
    [
        ("/providers/2", "#note", "note", "Ring Jo", "Too dear", "note"),
        ("/providers/2?edit=name", "#name form", "value", "Zephyr", "Zenith", "name"),
        ("/providers/2?edit=branch-0", "#branch-0 form", "address", MILL, KILN, "address"),
    ],
)
def test_the_second_of_two_saves_shows_both_and_can_be_repeated(
    ann, bob, page, selector, field, first, second, key
):
    hers, his = Form(ann, page, selector), Form(bob, page, selector)
    assert hers.send(**{field: first}).status_code == 303
    refused = his.send(**{field: second})
    assert (refused.status_code, provider(bob, 2)[key]) == (409, first)
    assert first in alert(refused)
    assert second in alert(refused)
    assert Form(bob, refused, selector).send().status_code == 303
    assert provider(bob, 2)[key] == second
    steps = bob.get("/api/providers/2/history").json()["results"]
    assert [(s["author"], s["after"]) for s in steps] == [
        ("administrator", [second]),
        ("reviewer", [first]),
    ]


def test_a_branchs_form_finds_its_branch_and_keeps_what_was_refused(ann, bob):
    form = Form(ann, "/providers/1?edit=branch-1", "#branch-1 form")
    refused = form.send(phones="abc", locality="Elmwick")
    assert (refused.status_code, "not a phone" in alert(refused)) == (400, True)
    bob.post("/api/providers/merge", json={"provider_ids": [CHAIN, 2]})  # it is now the third
    assert Form(ann, refused, "#branch-1 form").send(phones="02 5550 9876").status_code == 303
    first, _, third = branches(provider(ann, CHAIN))
    assert (first, third) == ((WHARF, [FIRST]), (KILN.replace("Sample Creek", "Elmwick"), [NEW]))


def test_the_api_names_what_it_replaces_and_answers_409_with_both_values(ann):
    branch = {"phones": [NEW], "was": {"address": KILN, "phones": [SECOND]}}
    assert ann.patch("/api/providers/1/branches/0", json=branch).json()["phones"] == [FIRST, NEW]
    stale = ann.put("/api/providers/1/fields/phones", json={"values": [], "was": [FIRST, SECOND]})
    assert stale.status_code == 409
    assert (stale.json()["current"], stale.json()["yours"]) == ([FIRST, NEW], [])
    seen = provider(ann, 2)["last_step"]
    ann.post("/api/records/2/decisions", json={"verdict": "main", "concepts": ["towing"]})
    refused = ann.post("/api/records/2/decisions", json={"verdict": "reject", "seen": seen})
    assert (refused.status_code, concepts(provider(ann, 2))) == (409, ["towing", "moving"])
    assert ann.put("/api/providers/2/fields/emails", json={"values": ["a@"]}).status_code == 400


def test_in_review_going_back_and_accepting_undoes_a_rejection(ann):
    Form(ann, "/review/records/2", "button[value=reject]").send()
    assert concepts(provider(ann, 2)) == []
    Form(ann, "/review/records/2", "[data-key~=a]").send()
    assert concepts(provider(ann, 2)) == ["moving"]
    assert ann.get("/api/providers/2/history").json()["results"][-1]["undone_by"]


def test_two_reviewers_are_given_different_records(ann, bob):
    def given(client):
        return Form(client, "/review", "[data-key~=a]").form.attributes["action"]

    assert given(ann) != given(bob)
    assert given(ann) == given(ann)


def test_two_reviewers_do_not_overrule_each_other_unseen(ann, bob):
    his = Form(bob, "/review/records/2", "[data-key~=a]")
    Form(ann, "/review/records/2", "button[value=reject]").send()
    refused = his.send()
    assert (refused.status_code, concepts(provider(ann, 2))) == (409, [])
    assert "nothing fits" in refused.text


def test_a_sheet_shows_its_conflicts_and_is_undone_from_its_page(app, ann, bob, work):
    sheet, before = Sheet(work), provider(ann, 4)
    bob.put("/api/providers/2/note", json={"note": "Ring Jo"})
    sheet[2]["note"] = "Too dear"
    sheet[4].update(name="Zephyr", concepts="cold", sites="x")
    done = ann.post("/review/corrections", files={"file": ("a.csv", sheet.save().read_bytes())})
    page = LexborHTMLParser(done.text)
    assert [cell.text() for cell in page.css("#conflicts td")] == ["note", "Ring Jo", "Too dear"]
    assert page.css_first("#ignored td").text() == "sites"
    upload = ann.get("/api/review/history").json()["results"][0]
    assert (upload["kind"], upload["parts"], upload["after"]) == ("sheet", 3, ["a.csv"])
    assert "Zephyr" in ann.get(f"/review/history?step={upload['id']}").text
    undoing = Form(ann, done, "[role=status] button")
    assert [undoing.send().status_code for _ in range(2)] == [303, 303]
    assert provider(ann, 4) | {"last_step": 0} == before | {"last_step": 0}
    shown = app.client("viewer").get("/providers/4/history").text
    assert ("Undone" in shown, "/undo" in shown) == (True, False)


def test_a_typed_note_outlasts_the_pages_other_buttons(app, ann, page):
    app.log_in(page, "reviewer")
    page.goto(f"{app.url}/providers/2")
    page.get_by_label("Note").fill("Ring Jo")
    page.get_by_role("button", name="Confirm").click()
    page.get_by_text("Not saved yet").wait_for()
    assert (page.get_by_label("Note").input_value(), provider(ann, 2)["note"]) == ("Ring Jo", None)
    page.get_by_role("button", name="Shortlist").click()
    page.get_by_text("Note saved.").wait_for()
    assert (provider(ann, 2)["note"], provider(ann, 2)["shortlisted"]) == ("Ring Jo", True)
    assert page.get_by_text("Not saved yet").is_hidden()
