import os

import pytest

from whodoes.pipeline.workers.job_store import JobStore


@pytest.fixture
def store(tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath), prepend=os.pathsep)
    with JobStore(tmp_path / "jobs.db") as store:
        yield store
