"""Every form survives a double click, a reload and an old tab."""

from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from tests.support.jobs import keep_jobs_here
from tests.support.web import PASSWORD

NEW = "another long password"


def form_on(client, address, action, **values):
    """Return what a browser would send."""
    form = LexborHTMLParser(client.get(address).text).css_first(f"form[action='{action}']")
    hidden = form.css("input[type=hidden]")
    return {field.attributes["name"]: field.attributes["value"] for field in hidden} | values


def test_a_double_click_acts_once_and_both_answers_are_a_success(start_app, demo_db, monkeypatch):
    tasks = keep_jobs_here(monkeypatch, run=False)
    app = start_app(copy_of=demo_db)
    client = app.client("administrator")
    for address, action, values in (
        ("/users", "/users", {"name": "zoe", "password": PASSWORD, "role": "viewer"}),
        ("/users", "/users/viewer/remove", {}),
        ("/account", "/account/tokens", {"label": "nightly"}),
        ("/ontology/induce", "/ontology/induce", {}),
    ):
        form = form_on(client, address, action, **values)
        with ThreadPoolExecutor(2) as pool:
            clicks = [pool.submit(client.post, action, data=form) for _ in range(2)]
        assert [click.result().status_code for click in clicks] == [303, 303], action
    keys = app.backend.keys.of(app.backend.users.named("administrator"))
    assert ([key.kind for key in keys], len(tasks)) == (["token", "session"], 1)


def test_a_changed_form_is_no_repeat_and_a_refused_one_may_be_sent_again(start_app):
    app = start_app()
    client = app.client("administrator")
    form = form_on(client, "/users", "/users", name="viewer", password=PASSWORD, role="viewer")
    assert client.post("/users", data=form).status_code == 400
    app.backend.users.remove("viewer")
    for name in ("viewer", "zoe"):
        assert client.post("/users", data=form | {"name": name}).status_code == 303
        assert app.backend.users.named(name)


def test_a_new_password_sent_twice_leaves_its_owner_logged_in(start_app):
    app = start_app()
    first, second, stranger = app.client("viewer"), app.client(), app.client()
    action = "/account/password"
    form = form_on(first, "/account", action, current=PASSWORD, password=NEW, again=NEW)
    second.cookies.update(first.cookies)  # a browser drops the answer to the first click
    first.post(action, data=form)
    assert stranger.post(action, data=form).headers["Location"] == "/login"
    assert second.post(action, data=form).headers["Location"] == "/account"
    assert second.get("/api/me").status_code == 200


def test_reloads_and_old_tabs_in_a_browser(start_app, page):
    app = start_app()
    user = app.backend.users.named("viewer")
    app.log_in(page, "viewer")
    page.goto(f"{app.url}/account")
    page.get_by_label("What it is for").fill("nightly")
    app.backend.keys.revoke_all(user)
    page.get_by_role("button", name="Make a token").click()
    expect(page.get_by_text("Your session had ended")).to_be_visible()
    page.get_by_label("User name").fill("viewer")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    expect(page.get_by_label("What it is for")).to_have_value("nightly")

    page.get_by_role("button", name="Make a token").dblclick()
    expect(page.locator(".secret")).to_be_visible()
    page.reload()
    expect(page.locator(".secret")).to_have_count(0)
    assert [key.kind for key in app.backend.keys.of(user)] == ["token", "session"]

    app.backend.keys.revoke_all(user)
    app.log_in(page.context.new_page(), "viewer")
    page.get_by_label("Account menu").click()
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_text("You are logged out.")).to_be_visible()
    assert app.backend.keys.of(user) == []
