"""Odd requests: from Schemathesis for the API, and by changing one value for the pages."""

import os
import random
from urllib.parse import parse_qsl

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance
from selectolax.lexbor import LexborHTMLParser

from whodoes.web import job_service

EXAMPLES = int(os.environ.get("WHODOES_FUZZ_EXAMPLES", 5))
"""For each operation."""

ODD = (
    *("", " ", "0", "-1", "1.5", "1,5", "1e999", "nan", "9" * 30, "9" * 5000, "٣", "²", "true"),
    *("=", "a=", "*", "[", "%", "..", "\\", '"', "<b>", "{{7}}", "a\nb", "\u202e", "ß" * 600),
    *("//a.test", "http://[", "http://a.test:99999", "transport:", ":", ",", "rail", "upload"),
)
FORMS = (
    *("/?q=cold&concept=rail&place=bay&site=&min_score=0.5&by=record&page=1", "/users"),
    *("/providers/1?edit=website", "/providers/1?edit=branch-0", "/providers/1/merge?q=freight"),
    *("/review?skipped=1-2&last=1", "/review/corrections", "/crawls/new?like=1&draft=", "/account"),
    *("/ontology?concept=rail&q=a", "/ontology/change?draft=", "/ontology/induce", "/research"),
    *("/research/clusters?kind=duplicates&page=1", "/crawls/1/changes?all=1", "/pages/1?page=1"),
)


@pytest.fixture
def app(start_app, demo_db, monkeypatch):
    # Jobs are stored but get no process, so no invented address is ever requested.
    def enter(store, kind, title, user, task, wording, run_id=None):
        store.end(job_id := store.add(kind, title, user, run_id), "stopped")
        return job_id

    monkeypatch.setattr(job_service, "launch", enter)
    return start_app(copy_of=demo_db, allow_private=True)


def filled_in(form):
    """Return what a browser would send for a form that nobody has touched."""
    values = {}
    for field in form.css("[name]:not([name=csrf])"):
        attributes = (field.css_first("option[selected]") or field).attributes
        if attributes.get("type") not in ("radio", "checkbox") or "checked" in attributes:
            values[field.attributes["name"]] = attributes.get("value") or field.text(deep=False)
    return values


def test_no_query_or_form_breaks_a_page(app):
    client, rng, requests = app.client("administrator"), random.Random(EXAMPLES), []
    for address in FORMS:
        path, _, query = address.partition("?")
        requests.append(("GET", path, dict(parse_qsl(query, keep_blank_values=True))))
        page = client.get(address).raise_for_status()
        forms = LexborHTMLParser(page.text).css("main form[method=post]")
        requests += [("POST", form.attributes["action"], filled_in(form)) for form in forms]
    for method, path, usual in requests:
        if not usual or path.startswith("/users/"):  # those would log the client out
            continue
        for _ in range(max(1, EXAMPLES * len(usual) // 10)):
            values = {k: v for k, v in usual.items() if v.strip() and k != "preview"}
            values[rng.choice(list(usual))] = rng.choice(ODD)
            place = "params" if method == "GET" else "data"
            answer = client.request(method, path, **{place: values})
            assert answer.status_code < 500, (path, values)


@pytest.mark.long
@pytest.mark.filterwarnings("ignore::hypothesis.errors.HypothesisWarning")
def test_no_request_breaks_the_api(app):
    headers = {"Authorization": f"Bearer {app.token('administrator')}"}
    schema = schemathesis.openapi.from_url(f"{app.url}/api/openapi.json", headers=headers)
    operations = [found.ok() for found in schema.get_all_operations()]
    assert len(operations) > 40

    for operation in operations:
        cases = (operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

        @settings(
            max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
        )
        @given(case=st.one_of(*cases), known=st.booleans())
        def send(case, known):
            if known:  # an invented id seldom gets past the first look-up
                ids = (name for name in case.path_parameters or () if name.endswith("_id"))
                case.path_parameters |= dict.fromkeys(ids, 1)
            checks = [not_a_server_error, response_schema_conformance]
            case.call_and_validate(headers=headers, checks=checks)

        send()
