import subprocess
import sys

import psutil
import pytest
from sqlalchemy import select

from tests.pipeline.background import jobs
from tests.support.waiting import eventually
from whodoes.pipeline.workers.background import launch
from whodoes.pipeline.workers.job_store import KEPT, BusyError, JobState
from whodoes.pipeline.workers.job_store import jobs as job_table


def ended(store, job_id):
    eventually(lambda: not store.get(job_id).running)
    return store.get(job_id)


def test_a_job_reports_its_progress_and_can_be_stopped(store):
    job_id = launch(store, "reclassify", "Idling", "ada", jobs.idle)
    eventually(lambda: store.get(job_id).notes)
    job = store.get(job_id)
    assert (job.stage, job.done, job.total, job.warnings) == ("classifying", 3, 9, ["Taking long."])
    store.ask_to_stop(job_id)
    assert ended(store, job_id).state == JobState.STOPPED


def test_a_job_outlives_the_process_that_started_it(store, tmp_path):
    starter = (
        "import functools, pathlib; from tests.pipeline.background import jobs;"
        "from whodoes.pipeline.workers import background, job_store;"
        f"work = functools.partial(jobs.answer_when_told, pathlib.Path({str(tmp_path / 'go')!r}));"
        f"jobs = job_store.JobStore(pathlib.Path({str(store.path)!r}));"
        "background.launch(jobs, 'induce', 'Waiting', 'ada', work)"
    )
    subprocess.run([sys.executable, "-c", starter], check=True)
    assert store.get(1).running
    (tmp_path / "go").touch()
    assert (ended(store, 1).state, store.result(1)) == (JobState.DONE, {"answer": 42})


def test_a_failure_is_told_in_plain_words(store):
    refused = launch(store, "crawl", "Refusing", "ada", jobs.refuse)
    crashed = launch(store, "induce", "Crashing", "ada", jobs.crash)
    assert ended(store, refused).error == "The file is empty. Give another."
    error = ended(store, crashed).error
    assert "jobs.log" in error
    assert "a secret" not in error
    eventually(lambda: "a secret" in store.path.with_suffix(".log").read_text())


def test_a_killed_job_has_failed_and_makes_way(store):
    job_id = launch(store, "crawl", "Doomed", "ada", jobs.idle)
    with store.reading() as connection:
        psutil.Process(connection.scalar(select(job_table.c.pid))).kill()
    assert "ended unexpectedly" in ended(store, job_id).error
    assert store.add("crawl", "Next", "ada") == job_id + 1


def test_one_job_writes_matches_at_a_time_and_one_other_runs_beside_it(store):
    store.add("crawl", "First crawl", "ada")
    store.add("cluster", "Clusters", "ada")
    with pytest.raises(BusyError, match="First crawl"):
        store.add("reclassify", "Again", "ada")
    with pytest.raises(BusyError, match="Clusters"):
        store.add("evaluate", "Evaluation", "ada")


def test_old_jobs_are_forgotten_unless_they_still_run(store):
    long = store.add("crawl", "Long", "ada")
    for _ in range(KEPT + 1):
        store.end(store.add("cluster", "Short", "ada"), JobState.DONE)
    assert (len(store.latest("cluster")), store.get(long).running) == (KEPT, True)
