"""What is known about the teams, without a scan of the catalog on every request."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from whodoes.crawl.team_settings import TeamSettings
from whodoes.errors import NotFoundError
from whodoes.monitor.tallies import Tally
from whodoes.teams import (
    AgentReport,
    Lattice,
    agent_lattice,
    lattice_svg,
    list_agents,
    understanding_matrix,
)
from whodoes.teams.roster import read_roster, stored_settings
from whodoes.web.jobs.desk import Desk
from whodoes.web.jobs.watching import is_moving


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


def teams_of(desk: Desk, *, insist: bool = False) -> Tally[Teams]:
    return desk.tally("teams", _read_teams, insist=insist, moving=is_moving(desk))


def lattice_of(desk: Desk, agent: str, *, insist: bool = False) -> Tally[Drawn]:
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
