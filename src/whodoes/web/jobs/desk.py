"""Where the routes start jobs and ask for slow answers."""

import re
from collections.abc import AsyncIterator, Callable, Hashable, Sequence
from contextlib import asynccontextmanager, closing
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request
from pydantic import TypeAdapter
from sqlalchemy import Connection

from whodoes.background.board import Board, BusyError, Job, Kind
from whodoes.background.drafts import Draft, read_draft
from whodoes.background.launching import Work, launch
from whodoes.errors import NotFoundError
from whodoes.evaluate import Evaluation
from whodoes.evaluate.harvest import Harvest
from whodoes.monitor.tallies import Tallies, Tally
from whodoes.ontology import Ontology
from whodoes.web.access.users import User
from whodoes.web.backend import Backend
from whodoes.web.jobs.wording import reworded

T = TypeVar("T")

PAGE_SIZE = 50

PageNumber = Annotated[int, Query(ge=1, le=10**6)]

_EVALUATIONS: dict[Kind, TypeAdapter[Any]] = {
    "evaluate": TypeAdapter(Evaluation),
    "harvest": TypeAdapter(list[Harvest]),
}


def page_of(items: Sequence[T], page: int) -> Sequence[T]:
    return items[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]


class Desk:
    def __init__(self, backend: Backend) -> None:
        self.catalog = backend.catalog
        self.db = backend.catalog.address
        self.public_only = not backend.settings.allow_private
        self.board = Board(backend.settings.state / "jobs.db")
        self._tallies = Tallies(backend.catalog)
        self._backend = backend

    def close(self) -> None:
        """The jobs go on."""
        self._tallies.close()
        self.board.close()

    def start(
        self, kind: Kind, title: str, user: User, work: Work, run_id: int | None = None
    ) -> Job:
        try:
            return self.job(launch(self.board, kind, title, user.name, work, run_id))
        except BusyError as error:
            raise HTTPException(409, str(error)) from error

    def job(self, job_id: int) -> Job:
        if not (job := self.board.get(job_id)):
            raise NotFoundError(f"There is no job {job_id}. Only the latest are remembered.")
        return reworded(job)

    def evaluation(self, job_id: int) -> Evaluation | list[Harvest]:
        shape = _EVALUATIONS.get(self.job(job_id).kind)
        if not shape or not (result := self.board.result(job_id)):
            raise NotFoundError(f"Job {job_id} has made no evaluation.")
        evaluation: Evaluation | list[Harvest] = shape.validate_python(result)
        return evaluation

    def draft(self, token: str) -> Draft:
        if not (re.fullmatch(r"\w+", token) and (draft := read_draft(self.board, token))):
            raise NotFoundError("That ontology is no longer kept. Upload or induce it again.")
        return draft

    def ontology(self) -> Ontology | None:
        """Return the catalog's own."""
        return self._backend.ontology() or None

    def tally(
        self, key: Hashable, count: Callable[[Connection], T], *, insist: bool, moving: bool
    ) -> Tally[T]:
        return self._tallies.get(key, count, insist=insist, moving=moving)


@asynccontextmanager
async def _open_desk(app: FastAPI) -> AsyncIterator[None]:
    with closing(Desk(app.state.backend)) as app.state.desk:
        yield


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


router = APIRouter(lifespan=_open_desk)
"""It has no routes. Including it gives the app its desk."""

AtDesk = Annotated[Desk, Depends(_desk)]
