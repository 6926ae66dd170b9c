"""The teams of the latest crawl that had any, and their lattices: pages and API routes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Query, Request, Response
from markupsafe import Markup
from sqlalchemy import Connection

from whodoes.errors import NotFoundError
from whodoes.research.lattices.formats import serialize_lattice
from whodoes.research.lattices.formats.svg import lattice_svg
from whodoes.research.lattices.lattice import Lattice
from whodoes.research.teams import (
    AgentReport,
    Message,
    agent_lattice,
    count_messages,
    list_agents,
    list_messages,
    understanding_matrix,
)
from whodoes.research.teams.roster import read_roster, stored_settings
from whodoes.research.teams.settings import TeamSettings
from whodoes.web.access.guard import api_router, needs, page_router
from whodoes.web.api.shapes import Listing, Shape
from whodoes.web.backend import Backend, Shared
from whodoes.web.crawl_status import is_catalog_changing
from whodoes.web.downloads import download, downloading
from whodoes.web.paging import PageNumber, Window
from whodoes.web.query_cache import Cached
from whodoes.web.rendering import render

pages, api = page_router(), api_router("Research")

_MESSAGES_PER_PAGE = 25
_LATTICE_TYPES = {"json": "application/json", "svg": "image/svg+xml", "cxt": "text/plain"}


@dataclass(frozen=True)
class Teams:
    settings: TeamSettings | None
    """None if no crawl had teams."""
    agents: Sequence[AgentReport]
    understanding: dict[str, dict[str, float]]
    """How well each agent understands each other."""


@dataclass(frozen=True, slots=True)
class LatticeDiagram:
    lattice: Lattice
    svg: str


class TeamsOut(Shape):
    settings: TeamSettings | None
    """None if no crawl had teams."""
    agents: Sequence[AgentReport]
    understanding: dict[str, dict[str, float]]
    """How well each agent understands each other."""
    current: bool
    """False while a newer count is being made."""


@pages.get("/research/teams")
@needs("viewer")
def teams_page(request: Request, backend: Shared, page: PageNumber = 1) -> Response:
    teams = _cached_teams(backend)
    return render(
        request,
        "research/teams.html",
        teams=teams.value,
        live=not teams.current,
        **_message_page(backend, page, None),
    )


@pages.get("/research/teams/{agent}")
@needs("viewer")
def agent_page(request: Request, backend: Shared, agent: str, page: PageNumber = 1) -> Response:
    diagram, teams = _cached_lattice(backend, agent), _cached_teams(backend)
    return render(
        request,
        "research/agent.html",
        name=agent,
        agents=[a for a in teams.value.agents if a.role == "crawler"] if teams.value else [],
        lattice=diagram.value and diagram.value.lattice,
        diagram=diagram.value and Markup(diagram.value.svg),  # it escapes its labels
        live=not (diagram.current and teams.current),
        **_message_page(backend, page, agent),
    )


@api.get("/teams")
@needs("viewer")
def get_teams(backend: Shared) -> TeamsOut:
    """The agents, and how well they understand each other."""
    teams = _cached_teams(backend, blocking=True)
    return TeamsOut(**vars(teams.awaited), current=teams.current)


@api.get("/teams/messages")
@needs("viewer")
def list_team_messages(
    backend: Shared, window: Window, agent: str | None = None
) -> Listing[Message]:
    """The log of the contract net, the newest first."""
    with backend.catalog.reading() as connection:
        results = list_messages(connection, window.limit, window.offset, agent)
        return Listing(total=count_messages(connection, agent), results=results)


@api.get("/teams/agents/{agent}/lattice", **downloading(_LATTICE_TYPES.values()))
@needs("viewer")
def export_lattice(
    backend: Shared,
    agent: str,
    form: Annotated[Literal["json", "svg", "cxt"], Query(alias="format")] = "json",
) -> Response:
    """Download a crawling agent's lattice, as `whodoes lattice` writes it."""
    content = serialize_lattice(
        _cached_lattice(backend, agent, blocking=True).awaited.lattice, form
    )
    return download(f"lattice-{agent}.{form}", _LATTICE_TYPES[form], content)


def _cached_teams(backend: Backend, *, blocking: bool = False) -> Cached[Teams]:
    return backend.cache.get(
        "teams", _read_teams, blocking=blocking, moving=is_catalog_changing(backend)
    )


def _cached_lattice(
    backend: Backend, agent: str, *, blocking: bool = False
) -> Cached[LatticeDiagram]:
    def draw(connection: Connection) -> LatticeDiagram:
        lattice = agent_lattice(connection, agent)
        return LatticeDiagram(lattice, lattice_svg(lattice))

    with backend.catalog.reading() as connection:
        if agent not in read_roster(connection):
            raise NotFoundError("No crawling agent has that name.")
    return backend.cache.get(
        ("lattice", agent), draw, blocking=blocking, moving=is_catalog_changing(backend)
    )


def _read_teams(connection: Connection) -> Teams:
    settings = stored_settings(connection)
    return Teams(settings, list_agents(connection), understanding_matrix(connection))


def _message_page(backend: Backend, page: int, agent: str | None) -> dict[str, object]:
    with backend.catalog.reading() as connection:
        found = list_messages(
            connection, _MESSAGES_PER_PAGE + 1, (page - 1) * _MESSAGES_PER_PAGE, agent
        )
    return {
        "messages": found[:_MESSAGES_PER_PAGE],
        "page": page,
        "has_next": len(found) > _MESSAGES_PER_PAGE,
    }
