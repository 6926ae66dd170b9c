"""Where the routes start jobs and ask for slow answers."""

from collections.abc import Callable, Hashable
from typing import Annotated, TypeVar

from fastapi import Depends, HTTPException
from pydantic import TypeAdapter
from sqlalchemy import Connection

from whodoes.errors import NotFoundError
from whodoes.ontology import Ontology
from whodoes.pipeline.workers.background import Work, launch
from whodoes.pipeline.workers.job_store import BusyError, Job
from whodoes.research.evaluation import Evaluation
from whodoes.research.evaluation.harvest import HarvestCurve
from whodoes.web.access.users import User
from whodoes.web.backend import Backend, Shared
from whodoes.web.drafts import Draft, read_draft
from whodoes.web.query_cache import Cached
from whodoes.web.wording import web_wording

T = TypeVar("T")

_EVALUATION, _CURVES = TypeAdapter(Evaluation), TypeAdapter(list[HarvestCurve])


class JobService:
    def __init__(self, backend: Backend) -> None:
        self.catalog = backend.catalog
        self.db = backend.catalog.address
        self.public_only = not backend.settings.allow_private
        self.board = backend.board
        self._backend = backend

    def start(
        self, kind: str, title: str, user: User, work: Work, run_id: int | None = None
    ) -> Job:
        try:
            return self.job(launch(self.board, kind, title, user.name, work, web_wording, run_id))
        except BusyError as error:
            raise HTTPException(409, str(error)) from error

    def job(self, job_id: int) -> Job:
        if not (job := self.board.get(job_id)):
            raise NotFoundError(f"There is no job {job_id}. Only the latest are remembered.")
        return job

    def evaluation(self, job_id: int) -> Evaluation | list[HarvestCurve]:
        kind, result = self.job(job_id).kind, self.board.result(job_id)
        if result and kind == "evaluate":
            return _EVALUATION.validate_python(result)
        if result and kind == "harvest":
            return _CURVES.validate_python(result["curves"])
        raise NotFoundError(f"Job {job_id} has made no evaluation.")

    def draft(self, token: str) -> Draft:
        if not (draft := read_draft(self.board, token)):
            raise NotFoundError("That ontology is no longer kept. Upload or induce it again.")
        return draft

    def ontology(self) -> Ontology | None:
        """Return the catalog's own."""
        return self._backend.ontology() or None

    def tally(
        self, key: Hashable, count: Callable[[Connection], T], *, insist: bool, moving: bool
    ) -> Cached[T]:
        return self._backend.tallies.get(key, count, insist=insist, moving=moving)


async def _desk(backend: Shared) -> JobService:
    return JobService(backend)


Jobs = Annotated[JobService, Depends(_desk)]
