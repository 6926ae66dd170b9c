"""The job store: a small SQLite file with the state and progress of each background job.

It is no part of the catalog, so a job can be started, monitored and stopped while the catalog is
busy, and a catalog that is passed on holds no user names.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

import psutil
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    Double,
    Integer,
    MetaData,
    Row,
    Table,
    Text,
    delete,
    insert,
    select,
    update,
)

from whodoes.catalog.state_file import StateFile
from whodoes.errors import WhodoesError

FORMAT = 1
KEPT = 200
"""How many of the latest jobs are remembered."""

WRITERS = ("crawl", "find", "import", "enrich", "reclassify")
"""One of these may run at a time, and one job of any other kind beside it."""

ENRICHED = "enriched"
"""The folder beside the store that holds the lists which jobs have enriched."""

WARNING = "warning: "

_DIED = (
    "The job's process ended unexpectedly: the machine was restarted, or ran out of memory. "
    "Nothing that it had stored is lost. Start it again."
)


class JobState(StrEnum):
    RUNNING = "running"
    DONE = "done"
    STOPPED = "stopped"
    FAILED = "failed"


metadata = MetaData()
jobs = Table(
    "jobs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("user", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("ended_at", Double),
    Column("pid", Integer, nullable=False),
    Column("born", Double, nullable=False),  # the process's start time, as pids are reused
    Column("stopping", Boolean, nullable=False, default=False),
    Column("stage", Text),
    Column("done", Integer, nullable=False, default=0),
    Column("total", Integer, nullable=False, default=0),
    Column("run_id", Integer),
    Column("notes", JSON, nullable=False, default=[]),
    Column("error", Text),
    Column("result", JSON),
    sqlite_autoincrement=True,
)

# Ontologies that a job has induced or a user has uploaded.
drafts = Table(
    "drafts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("token", Text, nullable=False, unique=True),
    Column("content", JSON, nullable=False),
)


class BusyError(WhodoesError):
    """Another job has to end first."""


@dataclass(frozen=True, slots=True)
class Job:
    id: int
    kind: str
    title: str
    user: str
    state: JobState
    started_at: float
    ended_at: float | None
    stopping: bool
    """Whether someone has asked it to stop."""
    stage: str | None
    """The stage of its latest progress report."""
    done: int
    total: int
    """Records while classifying, and sites while enriching."""
    run_id: int | None
    """A crawl's run in the catalog."""
    notes: Sequence[str]
    """Its warnings, which start with `WARNING`, and its remarks."""
    error: str | None

    @property
    def warnings(self) -> list[str]:
        return [note.removeprefix(WARNING) for note in self.notes if note.startswith(WARNING)]

    @property
    def remarks(self) -> list[str]:
        return [note for note in self.notes if not note.startswith(WARNING)]

    @property
    def running(self) -> bool:
        return self.state == JobState.RUNNING


class JobStore(StateFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path, metadata, FORMAT)
        self.log_path = path.with_suffix(".log")

    def add(self, kind: str, title: str, user: str, run_id: int | None = None) -> int:
        """Add a job that this process runs, or raise `BusyError`."""
        self.running()  # marks dead jobs as failed, so that they block nothing
        conflicting = jobs.c.kind.in_(WRITERS) if kind in WRITERS else jobs.c.kind.not_in(WRITERS)
        running = select(jobs.c.title).where(conflicting, jobs.c.state == JobState.RUNNING)
        about = {"kind": kind, "title": title, "user": user, "run_id": run_id}
        start = {"state": JobState.RUNNING, "started_at": time.time(), **_identity(None)}
        with self.writing() as connection:
            if other := connection.scalar(running):
                raise BusyError(f"“{other}” is still running. Wait for it to end, or stop it.")
            added = insert(jobs).values(about | start).returning(jobs.c.id)
            job_id: int = connection.execute(added).scalar_one()
            old = (jobs.c.id <= job_id - KEPT) & (jobs.c.state != JobState.RUNNING)
            connection.execute(delete(jobs).where(old))
        return job_id

    def set_process(self, job_id: int, pid: int) -> None:
        """Name the process that runs the job. If that dies, the job has failed."""
        self.change(job_id, **_identity(pid))

    def change(self, job_id: int, **values: Any) -> None:
        """Change a job that is running. What has ended stays as it ended."""
        running = (jobs.c.id == job_id) & (jobs.c.state == JobState.RUNNING)
        with self.writing() as connection:
            connection.execute(update(jobs).where(running).values(values))

    def end(self, job_id: int, state: JobState, **values: Any) -> None:
        self.change(job_id, state=state, ended_at=time.time(), **values)

    def ask_to_stop(self, job_id: int) -> None:
        self.change(job_id, stopping=True)

    def get(self, job_id: int) -> Job | None:
        return next(iter(self._where(jobs.c.id == job_id)), None)

    def latest(self, *kinds: str) -> list[Job]:
        """Return the jobs of these kinds, or of all, the newest first."""
        return self._where(*([jobs.c.kind.in_(kinds)] if kinds else []))

    def running(self) -> list[Job]:
        return self._where(jobs.c.state == JobState.RUNNING)

    def result(self, job_id: int) -> Any:
        with self.reading() as connection:
            return connection.scalar(select(jobs.c.result).where(jobs.c.id == job_id))

    def _where(self, *conditions: ColumnElement[bool]) -> list[Job]:
        query = select(*jobs.c[(*Job.__slots__, "pid", "born")]).where(*conditions)
        with self.reading() as connection:
            rows = connection.execute(query.order_by(jobs.c.id.desc())).all()
        unended = (row for row in rows if row.state == JobState.RUNNING)
        if dead := [row.id for row in unended if not _is_alive(row.pid, row.born)]:
            for job_id in dead:
                self.end(job_id, JobState.FAILED, error=_DIED)
            return self._where(*conditions)
        return list(map(_job, rows))


def _job(row: Row[Any]) -> Job:
    values = {name: getattr(row, name) for name in Job.__slots__}
    return replace(Job(**values), state=JobState(row.state))


def _identity(pid: int | None) -> dict[str, Any]:
    process = psutil.Process(pid)
    return {"pid": process.pid, "born": process.create_time()}


def _is_alive(pid: int, born: float) -> bool:
    try:
        process = psutil.Process(pid)
        return abs(process.create_time() - born) < 5 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)
