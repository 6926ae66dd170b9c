"""The teams of the latest crawl that had any."""

from fastapi import Request, Response
from markupsafe import Markup

from whodoes.research.teams import list_messages
from whodoes.web.access.guard import needs, page_router
from whodoes.web.job_service import Jobs
from whodoes.web.paging import PageNumber
from whodoes.web.rendering import render
from whodoes.web.research.team_queries import lattice_of, teams_of

router = page_router()

_MESSAGES = 25


@router.get("/research/teams")
@needs("viewer")
def teams_page(request: Request, desk: Jobs, page: PageNumber = 1) -> Response:
    teams = teams_of(desk)
    return render(
        request,
        "research/teams.html",
        teams=teams.value,
        live=not teams.current,
        **_log(desk, page, None),
    )


@router.get("/research/teams/{agent}")
@needs("viewer")
def agent_page(request: Request, desk: Jobs, agent: str, page: PageNumber = 1) -> Response:
    drawn, teams = lattice_of(desk, agent), teams_of(desk)
    return render(
        request,
        "research/agent.html",
        name=agent,
        agents=[a for a in teams.value.agents if a.role == "crawler"] if teams.value else [],
        lattice=drawn.value and drawn.value.lattice,
        diagram=drawn.value and Markup(drawn.value.svg),  # it escapes its labels
        live=not (drawn.current and teams.current),
        **_log(desk, page, agent),
    )


def _log(desk: Jobs, page: int, agent: str | None) -> dict[str, object]:
    with desk.catalog.reading() as connection:
        found = list_messages(connection, _MESSAGES + 1, (page - 1) * _MESSAGES, agent)
    return {"messages": found[:_MESSAGES], "page": page, "has_next": len(found) > _MESSAGES}
