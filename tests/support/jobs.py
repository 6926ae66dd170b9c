"""Following the web app's jobs."""

import pickle

from tests.support.waiting import eventually
from whodoes.pipeline.workers.background import run_job
from whodoes.web import job_service


def ended(client, answer):
    """Wait for the job that an answer from the API or a page has started, and return it."""
    assert answer.status_code in (202, 303), answer.text
    place = answer.headers.get("location") or f"/jobs/{answer.json()['id']}"
    eventually(lambda: client.get(f"/api{place}").json()["state"] != "running")
    return client.get(f"/api{place}").json()


def keep_jobs_here(monkeypatch, run=True, front=job_service):
    """Do each job within its request, which saves starting Python. Return their tasks."""
    given = []

    def launch(store, kind, title, user, task, wording, run_id=None):
        job_id = store.add(kind, title, user, run_id)
        given.append(pickle.loads(pickle.dumps(task)))
        run_job(store, job_id, given[-1] if run else lambda _: None, wording)
        return job_id

    monkeypatch.setattr(front, "launch", launch)
    return given
