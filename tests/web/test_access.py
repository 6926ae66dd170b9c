import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.web import PASSWORD
from whodoes.web.access import attempts


def is_in(client):
    return client.get("/api/me").status_code == 200


def session_of(client):
    return next(value for name, value in client.cookies.items() if "session" in name)


def test_the_first_link_makes_the_administrator_once(start_app):
    app = start_app(new=True)
    link, client, late = app.server.setup_url, app.client(), app.client()
    assert "no administrator yet" in client.get("/login").text
    assert client.get("/setup").status_code == client.get(link + "x").status_code == 403
    for visitor in (client, late):
        visitor.read_token(link)
    form = {"name": "Ann", "password": PASSWORD, "again": PASSWORD}
    assert "differ" in client.post(link, data=form | {"again": "x"}).text
    assert "10 to" in client.post(link, data=form | {"password": "x", "again": "x"}).text
    assert "Start a crawl" in client.post(link, data=form, follow_redirects=True).text
    assert client.get("/api/me").json()["role"] == "administrator"
    assert late.post(link, data=form | {"name": "eve"}).status_code == 403
    assert [user.name for user in app.backend.users.all()] == ["ann"]


def test_no_secret_is_stored_and_the_catalog_holds_no_account(start_app):
    app = start_app()
    client, token = app.client("viewer"), app.token("viewer")
    cookie = session_of(client)
    stored = b"".join(path.read_bytes() for path in app.backend.settings.state.iterdir())
    assert b"$argon2id$" in stored
    assert not any(secret.encode() in stored for secret in (PASSWORD, token, cookie))
    assert not any(
        b"argon2" in path.read_bytes() for path in app.db.parent.glob("*.db*") if path.is_file()
    )


def test_a_login_gets_a_new_cookie_that_scripts_cannot_read(app):
    client = app.client()
    client.read_token("/login")
    [before] = client.cookies.values()
    cookie = client.log_in(" Viewer ").headers["Set-Cookie"]
    assert before not in cookie
    assert "HttpOnly" in cookie
    assert "SameSite=lax" in cookie


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/?q=cold+storage", "/?q=cold+storage"),
        *((bad, "/") for bad in ("//x.example", "https://x.example", "/\\x.example", "/\t/x")),
    ],
)
def test_a_login_leads_back_but_never_away(viewer, wanted, reached):
    assert viewer.get("/login", params={"next": wanted}).headers["Location"] == reached


def test_guessing_is_limited_even_side_by_side(start_app, monkeypatch):
    app = start_app()
    client = app.client()
    client.read_token("/login")
    guess = {"name": "viewer", "password": "wrong"}
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: client.post("/login", data=guess), range(8)))
    assert sorted(answer.status_code for answer in answers) == [400] * 5 + [429] * 3
    client.headers["X-Forwarded-For"] = "127.0.0.2"
    refused = client.log_in("viewer")
    assert (refused.status_code, is_in(client)) == (429, False)
    assert 0 < int(refused.headers["Retry-After"]) <= attempts.WINDOW
    assert app.backend.users.verify("viewer", PASSWORD, "another address")
    monkeypatch.setattr(attempts, "WINDOW", 0)
    assert client.log_in("viewer").status_code == 303


def test_trying_many_names_is_limited_and_tells_nothing_about_them(start_app):
    client = start_app().client()
    client.read_token("/login")
    names = ["viewer", *(f"nobody{n}" for n in range(attempts.PER_ADDRESS))]
    *wrong, last = (client.post("/login", data={"name": name, "password": "x"}) for name in names)
    assert len({LexborHTMLParser(a.text).css_first("[role=alert]").text() for a in wrong}) == 1
    assert last.status_code == 429


@pytest.mark.parametrize("limit", ["session_idle", "session_age"])
def test_sessions_expire(limit, start_app, monkeypatch):
    app = start_app(**{limit: timedelta(hours=1)})
    client, token, now = app.client("viewer"), app.token("viewer"), time.time()
    cookie = session_of(client)
    monkeypatch.setattr(time, "time", lambda: now + 3000)
    assert app.backend.keys.holder("session", cookie)
    monkeypatch.setattr(time, "time", lambda: now + 6000)
    assert bool(app.backend.keys.holder("session", cookie)) == (limit == "session_idle")
    monkeypatch.setattr(time, "time", lambda: now + 10_000)
    assert not app.backend.keys.holder("session", cookie)
    assert app.backend.keys.holder("token", token)
    monkeypatch.setattr(time, "time", lambda: now + 91 * 86400)
    assert not app.backend.keys.holder("token", token)


def test_sessions_and_tokens_can_be_revoked_but_only_by_their_owner(start_app):
    app = start_app()
    here, there, other, program = *map(app.client, ("viewer", "viewer", "reviewer")), app.client()
    made = here.post(
        "/account/tokens", data={"label": "nightly", "days": 7}, follow_redirects=True
    ).text
    token = LexborHTMLParser(made).css_first(".secret").text()
    program.headers["Authorization"] = f"Bearer {token}"
    page = here.get("/account").text
    assert is_in(program)
    assert token not in page
    for form in LexborHTMLParser(page).css("form[action$=revoke]"):
        assert other.post(form.attributes["action"]).status_code == 404
        here.post(form.attributes["action"])
    assert list(map(is_in, (here, there, program))) == [True, False, False]
    there.cookies.update(here.cookies)
    here.post("/logout")
    assert not is_in(there)


def test_a_new_password_shuts_out_whoever_knew_the_old(start_app):
    app = start_app()
    here, there = app.client("viewer"), app.client("viewer")
    form = {"current": "wrong", "password": "another long one", "again": "another long one"}
    assert here.post("/account/password", data=form).status_code == 400
    here.post("/account/password", data=form | {"current": PASSWORD})
    assert (is_in(here), is_in(there)) == (True, False)
    assert there.log_in("viewer").status_code == 400
    assert there.log_in("viewer", "another long one").status_code == 303


def test_an_administrator_manages_users_but_cannot_leave_none(start_app):
    app = start_app()
    admin, form = (
        app.client("administrator"),
        {"name": "zoë", "password": PASSWORD, "role": "viewer"},
    )
    assert admin.post("/users", data=form).status_code == 303
    assert "already" in admin.post("/users", data=form | {"name": "ZOË"}).text
    assert "no spaces" in admin.post("/users", data=form | {"name": "../a b"}).text
    zoe = app.client("zoë")
    admin.post("/users/zoë/role", data={"role": "reviewer"})
    assert zoe.get("/api/me").json()["role"] == "reviewer"
    admin.post("/users/zoë/revoke")
    assert not is_in(zoe)
    admin.post("/users/zoë/password", data={"password": "given by the boss"})
    zoe.log_in("zoë", "given by the boss")
    assert is_in(zoe)
    admin.post("/users/zoë/remove")
    assert not is_in(zoe)
    for path in ("/users/administrator/remove", "/users/administrator/role"):
        assert "only administrator" in admin.post(path, data={"role": "viewer"}).text


def test_only_known_host_names_are_answered(start_app):
    client = start_app(names=("Suppliers.example",)).client()
    ours = ("localhost:1", "[::1]:8000", "suppliers.example")
    others = ("x.example", "localhost.x.example", "localhost@x.example", "localhost:99999", "")
    for host in (*ours, *others):
        status = client.get("/login", headers={"Host": host}).status_code
        assert status == (200 if host in ours else 400), host


@pytest.mark.parametrize("path", ["/", "/nowhere", "/api/search", "/api/export", "/static/app.js"])
def test_every_answer_has_the_strict_policy(viewer, path):
    headers = viewer.get(path).headers
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_only_static_files_may_be_cached(viewer):
    assert "immutable" in viewer.get("/static/app.js").headers["Cache-Control"]
    for path in ("/", "/static/missing.js"):
        assert viewer.get(path).headers["Cache-Control"] == "no-store"


def test_bodies_are_limited_whether_or_not_they_declare_a_length(start_app):
    client = start_app(max_upload=2 * 2**20).client("reviewer")
    chunks = (b"x" * 2**16 for _ in range(17))
    form = {"Content-Type": "application/json"}
    assert client.put("/api/providers/1/note", content=chunks, headers=form).status_code == 413
    for size, status in ((3 * 2**19, 400), (2**21 + 1, 413)):
        answer = client.post("/review/corrections", files={"file": ("a.csv", b"\0" * size)})
        assert answer.status_code == status
    assert "the limit is 2 MB" in answer.text


@pytest.mark.parametrize(
    "body", ['{"note": "\\u0000"}', '{"note": "\\ud800"}', "[" * 100_000, "{", b"\xff", "[NaN]"]
)
def test_a_malformed_body_is_refused_in_words(reviewer, body):
    headers = {"Content-Type": "application/json"}
    answer = reviewer.put("/api/providers/1/note", content=body, headers=headers)
    assert answer.status_code in (400, 422)
    assert isinstance(answer.json()["detail"], str)
