"""The teams of the latest crawl that had any."""

from typing import Annotated, Literal

from fastapi import Query, Response

from whodoes.teams import Message, list_messages, serialize_lattice
from whodoes.web.access.guard import api_router, needs
from whodoes.web.jobs.desk import PAGE_SIZE, AtDesk, PageNumber
from whodoes.web.jobs.teams import Teams, lattice_of, teams_of

router = api_router("Research")

_TYPES = {"json": "application/json", "svg": "image/svg+xml", "cxt": "text/plain"}


@router.get("/teams")
@needs("viewer")
def read_teams(desk: AtDesk) -> Teams:
    """The agents, and how well they understand each other."""
    return teams_of(desk, insist=True).certain


@router.get("/teams/messages")
@needs("viewer")
def team_messages(desk: AtDesk, agent: str | None = None, page: PageNumber = 1) -> list[Message]:
    """The log of the contract net, 50 to a page, the newest first."""
    with desk.catalog.reading() as connection:
        return list_messages(connection, PAGE_SIZE, (page - 1) * PAGE_SIZE, agent)


@router.get(
    "/teams/{agent}/lattice",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in _TYPES.values()}}},
)
@needs("viewer")
def team_lattice(
    desk: AtDesk,
    agent: str,
    form: Annotated[Literal["json", "svg", "cxt"], Query(alias="format")] = "json",
) -> Response:
    """A crawling agent's lattice, as `whodoes lattice` writes it."""
    content = serialize_lattice(lattice_of(desk, agent, insist=True).certain.lattice, form)
    saved = {"Content-Disposition": f'attachment; filename="lattice-{agent}.{form}"'}
    return Response(content, media_type=_TYPES[form], headers=saved)
