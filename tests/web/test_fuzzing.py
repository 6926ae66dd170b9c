"""Schemathesis sends each operation requests that fit its schema, and some that do not."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from whodoes.web.jobs import desk

EXAMPLES = int(os.environ.get("WHODOES_FUZZ_EXAMPLES", 5))
"""For each operation."""


@pytest.mark.filterwarnings("ignore::hypothesis.errors.HypothesisWarning")
def test_no_request_breaks_the_api(start_app, demo_db, monkeypatch):
    # Jobs are entered on the board but get no process, so no invented address is ever requested.
    def enter(board, kind, title, user, work, run_id=None):
        board.end(job_id := board.add(kind, title, user, run_id), "stopped")
        return job_id

    monkeypatch.setattr(desk, "launch", enter)
    app = start_app(copy_of=demo_db)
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
