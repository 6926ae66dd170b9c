"""What is known about the teams, without a scan of the catalog on every request."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from whodoes.errors import NotFoundError
from whodoes.research.teams import (
    AgentReport,
    Lattice,
    agent_lattice,
    lattice_svg,
    list_agents,
    understanding_matrix,
)
from whodoes.research.teams.roster import read_roster, stored_settings
from whodoes.research.teams.settings import TeamSettings
from whodoes.web.crawl_status import is_moving
from whodoes.web.job_service import JobService
from whodoes.web.query_cache import Cached


@dataclass(frozen=True)
class Teams:
    settings: TeamSettings | None
    """None if no crawl had teams."""
    agents: Sequence[AgentReport]
    understanding: dict[str, dict[str, float]]
    """How well each agent understands each other."""


@dataclass(frozen=True, slots=True)
class Drawn:
    lattice: Lattice
    svg: str


def teams_of(desk: JobService, *, insist: bool = False) -> Cached[Teams]:
    return desk.tally("teams", _read_teams, insist=insist, moving=is_moving(desk))


def lattice_of(desk: JobService, agent: str, *, insist: bool = False) -> Cached[Drawn]:
    def draw(connection: Connection) -> Drawn:
        lattice = agent_lattice(connection, agent)
        return Drawn(lattice, lattice_svg(lattice))

    with desk.catalog.reading() as connection:
        if agent not in read_roster(connection):
            raise NotFoundError("No crawling agent has that name.")
    return desk.tally(("lattice", agent), draw, insist=insist, moving=is_moving(desk))


def _read_teams(connection: Connection) -> Teams:
    settings = stored_settings(connection)
    return Teams(settings, list_agents(connection), understanding_matrix(connection))
