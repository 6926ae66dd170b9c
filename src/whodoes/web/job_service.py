"""Starts the web app's background jobs, and finds them again."""

from functools import partial

from whodoes.errors import NotFoundError
from whodoes.pipeline.workers.background import Task, launch
from whodoes.pipeline.workers.job_store import Job, JobStore
from whodoes.web.access.users import User
from whodoes.web.wording import web_wording


class JobService:
    def __init__(self, store: JobStore) -> None:
        self.store = store

    def start(
        self, kind: str, title: str, user: User, task: Task, run_id: int | None = None
    ) -> Job:
        """Raise `BusyError` if a running job conflicts with this one."""
        wording = partial(web_wording, job=kind)
        return self.get(launch(self.store, kind, title, user.name, task, wording, run_id))

    def get(self, job_id: int) -> Job:
        if not (job := self.store.get(job_id)):
            raise NotFoundError(f"There is no job {job_id}. Only the latest are remembered.")
        return job
