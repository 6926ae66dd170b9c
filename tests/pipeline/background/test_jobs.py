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


def ended(board, job_id):
    eventually(lambda: not board.get(job_id).running)
    return board.get(job_id)


def test_a_job_reports_its_progress_and_can_be_stopped(board):
    job_id = launch(board, "reclassify", "Idling", "ada", jobs.idle)
    eventually(lambda: board.get(job_id).notes)
    job = board.get(job_id)
    assert (job.stage, job.done, job.total, job.notes) == ("classifying", 3, 9, ["Taking long."])
    board.ask_to_stop(job_id)
    assert ended(board, job_id).state == JobState.STOPPED


def test_a_job_outlives_the_process_that_started_it(board, tmp_path):
    starter = (
        "import functools, pathlib; from tests.pipeline.background import jobs;"
        "from whodoes.pipeline.workers import background, job_store;"
        f"work = functools.partial(jobs.answer_when_told, pathlib.Path({str(tmp_path / 'go')!r}));"
        f"jobs = job_store.JobStore(pathlib.Path({str(board.path)!r}));"
        "background.launch(jobs, 'induce', 'Waiting', 'ada', work)"
    )
    subprocess.run([sys.executable, "-c", starter], check=True)
    assert board.get(1).running
    (tmp_path / "go").touch()
    assert (ended(board, 1).state, board.result(1)) == (JobState.DONE, {"answer": 42})


def test_a_failure_is_told_in_plain_words(board):
    refused = launch(board, "crawl", "Refusing", "ada", jobs.refuse)
    crashed = launch(board, "induce", "Crashing", "ada", jobs.crash)
    assert ended(board, refused).error == "The file is empty. Give another."
    error = ended(board, crashed).error
    assert "jobs.log" in error
    assert "a secret" not in error
    eventually(lambda: "a secret" in board.path.with_suffix(".log").read_text())


def test_a_killed_job_has_failed_and_makes_way(board):
    job_id = launch(board, "crawl", "Doomed", "ada", jobs.idle)
    with board.reading() as connection:
        psutil.Process(connection.scalar(select(job_table.c.pid))).kill()
    assert "ended without a word" in ended(board, job_id).error
    assert board.add("crawl", "Next", "ada") == job_id + 1


def test_one_job_writes_matches_at_a_time_and_one_other_runs_beside_it(board):
    board.add("crawl", "First crawl", "ada")
    board.add("cluster", "Clusters", "ada")
    with pytest.raises(BusyError, match="First crawl"):
        board.add("reclassify", "Again", "ada")
    with pytest.raises(BusyError, match="Clusters"):
        board.add("evaluate", "Evaluation", "ada")


def test_old_jobs_are_forgotten_unless_they_still_run(board):
    long = board.add("crawl", "Long", "ada")
    for _ in range(KEPT + 1):
        board.end(board.add("cluster", "Short", "ada"), JobState.DONE)
    assert (len(board.latest("cluster")), board.get(long).running) == (KEPT, True)
