"""The tables of the board."""

from enum import StrEnum

from sqlalchemy import JSON, Boolean, Column, Double, Integer, MetaData, Table, Text

FORMAT = 1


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
    Column("born", Double, nullable=False),  # a process id alone may be used again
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

drafts = Table(
    "drafts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("token", Text, nullable=False, unique=True),
    Column("content", JSON, nullable=False),
)
