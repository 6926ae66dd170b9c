"""Every route is walked by every kind of visitor."""

import re

import pytest
from fastapi.routing import iter_route_contexts

from whodoes.web.access.guard import GuardedRoute, page_router
from whodoes.web.access.users import ROLES

PUBLIC = {"GET /login", "POST /login", "GET /setup", "POST /setup"}
OWN_ACCOUNT = re.compile(r"POST /(logout|account/.*)")
REVIEWING = re.compile(
    r"\w+ (/api)?/review\b.*|GET /providers/.*/merge"
    r"|(?!GET)\w+ (/api)?/(providers|records)/.*"
)
ADMINISTERING = re.compile(
    r"(?!GET).*|GET /(users|crawls/new|find|import|enrich|ontology/change|ontology/induce)"
    r"|GET /api/(uploads|enrichments)/.*"
)


def least_role(route):
    """The rules of the manual, written without a look at what the routes declare."""
    if OWN_ACCOUNT.fullmatch(route):
        return "viewer"
    if REVIEWING.fullmatch(route):
        return "reviewer"
    return "administrator" if ADMINISTERING.fullmatch(route) else "viewer"


@pytest.fixture(scope="module")
def routes(app):
    found = [r for r in iter_route_contexts(app.server.app.routes) if r.path != "/static"]
    assert all(isinstance(route.original_route, GuardedRoute) for route in found)
    named = {f"{method} {route.path}" for route in found for method in route.methods}
    assert len(named) > 50
    return sorted(named - PUBLIC)


def call(client, route, **options):
    method, path = route.split()
    return client.request(method, re.sub(r"\{.*?\}", "987654", path), **options)


def test_a_stranger_is_sent_to_the_login_and_the_api_answers_401(app, routes):
    stranger = app.client()
    stranger.read_token("/login")
    for route in routes:
        for headers in ({}, {"Authorization": "Bearer whodoes_guess"}):
            answer = call(stranger, route, headers=headers, content="{not even JSON")
            if " /api/" in route:
                assert answer.status_code == 401, route
                assert answer.headers["WWW-Authenticate"] == "Bearer"
            else:
                assert answer.status_code == 303, route
                assert answer.headers["Location"].startswith("/login"), route


@pytest.mark.parametrize("role", ROLES)
def test_each_role_reaches_what_it_may_and_no_more(role, routes, start_app):
    app = start_app()
    session, program = app.client(role), app.client()
    program.headers["Authorization"] = f"Bearer {app.token(role)}"
    for route in sorted(routes, key=lambda route: route == "POST /logout"):
        may = ROLES.index(role) >= ROLES.index(least_role(route))
        for client in (session, program) if " /api/" in route else (session,):
            answer = call(client, route)
            assert answer.status_code < 500, route
            assert answer.status_code != 401, route
            assert (answer.status_code != 403) == may, route
            assert may or "role" in answer.text, route


def test_no_change_is_made_without_the_csrf_token(app, routes):
    client, other = app.client("administrator"), app.client("administrator")
    own = client.headers.pop("X-CSRF-Token")
    forgeries = (
        {},
        {"X-CSRF-Token": other.headers["X-CSRF-Token"]},
        {"X-CSRF-Token": own, "Sec-Fetch-Site": "same-site"},
        {"X-CSRF-Token": own, "Origin": "http://127.0.0.1:1"},
    )
    for route in (*routes, *PUBLIC):
        for headers in () if route.startswith("GET") else forgeries:
            answer = call(client, route, headers=headers)
            assert answer.status_code == 403, route
            assert "another site" in answer.text, route


def test_a_token_opens_no_page(app):
    headers = {"Authorization": f"Bearer {app.token('administrator')}"}
    assert app.client().get("/account", headers=headers).status_code == 303


def test_a_route_that_declares_no_role_cannot_be_added():
    with pytest.raises(TypeError, match="declares no role"):
        page_router().get("/forgotten")(lambda: None)
