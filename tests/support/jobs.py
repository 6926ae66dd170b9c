"""Following the web app's jobs."""

import pickle

from tests.support.waiting import eventually
from whodoes.background.reporting import Reporter
from whodoes.background.tables import JobState
from whodoes.errors import WhodoesError
from whodoes.web.jobs import desk


def ended(client, answer):
    """Wait for the job that an answer from the API or a page has started, and return it."""
    assert answer.status_code in (202, 303), answer.text
    place = answer.headers.get("location") or f"/jobs/{answer.json()['id']}"
    eventually(lambda: client.get(f"/api{place}").json()["state"] != "running")
    return client.get(f"/api{place}").json()


def keep_jobs_here(monkeypatch, run=True):
    """Do each job within its request, which saves starting Python. Return the list of the work."""
    given = []

    def launch(board, kind, title, user, work, run_id=None):
        job_id = board.add(kind, title, user, run_id)
        given.append(pickle.loads(pickle.dumps(work)))
        reporter = Reporter(board, job_id)
        try:
            with reporter.posting():
                result = given[-1](reporter) if run else None
            board.end(job_id, JobState.DONE, result=result)
        except WhodoesError as error:
            board.end(job_id, JobState.FAILED, error=str(error))
        return job_id

    monkeypatch.setattr(desk, "launch", launch)
    return given
