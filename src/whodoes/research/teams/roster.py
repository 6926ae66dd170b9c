"""The agents of a crawl, read and written inside one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from string import ascii_uppercase

from sqlalchemy import Connection, bindparam, func, select, update

from whodoes.catalog.properties import get_property
from whodoes.catalog.schema import agents, is_queued, properties, urls
from whodoes.research.teams.settings import Measure, TeamSettings

PROPERTY = "teams"
"""Holds the settings. Its row is also the lock on all that the teams share."""

_LOCK = select(properties.c.name).where(properties.c.name == PROPERTY).with_for_update()
_AGENTS = select(agents).order_by(agents.c.name)
_SAVE = update(agents).where(agents.c.name == bindparam("agent"))
_QUEUES = (
    select(urls.c.owner, func.count())
    .where(is_queued, urls.c.owner.is_not(None), urls.c.kind == "page")
    .group_by(urls.c.owner)
)


@dataclass(slots=True)
class Agent:
    """A crawling agent. The fields are the columns of `agents`."""

    name: str
    team: int
    turns: int = 0
    """The pages that it has asked for."""
    queue: int = 0
    """Its waiting links. Refusals and redirects make this drift, until the next review."""
    excluded: bool = False


def team_name(team: int) -> str:
    return ascii_uppercase[team]


def agent_name(team: int, number: int) -> str:
    return f"{team_name(team)}{number}"


def coordinator(team: int) -> str:
    return agent_name(team, 0)


class Roster(dict[str, Agent]):
    """The crawling agents by name."""

    def members(self, team: int) -> list[Agent]:
        return [agent for agent in self.values() if agent.team == team and not agent.excluded]

    def least_busy(self, team: int) -> Agent:
        """A team always keeps one member."""
        return min(self.members(team), key=lambda agent: agent.queue)

    def count_queues(self, connection: Connection) -> None:
        queues = dict(connection.execute(_QUEUES).all())
        for agent in self.values():
            agent.queue = queues.get(agent.name, 0)


def read_roster(connection: Connection) -> Roster:
    return Roster({row.name: Agent(*row) for row in connection.execute(_AGENTS)})


@contextmanager
def locked_roster(connection: Connection) -> Iterator[Roster]:
    """Lock the agents against other workers until the transaction ends, and save changes."""
    connection.execute(_LOCK)
    roster = read_roster(connection)
    before = [_state(agent) for agent in roster.values()]
    yield roster
    if changed := [state for state in map(_state, roster.values()) if state not in before]:
        connection.execute(_SAVE, changed)


def _state(agent: Agent) -> dict[str, object]:
    queue = max(agent.queue, 0)
    return {"agent": agent.name, "turns": agent.turns, "queue": queue, "excluded": agent.excluded}


def stored_settings(connection: Connection) -> TeamSettings | None:
    """Return the settings of the catalog's latest crawl in teams."""
    if not (stored := get_property(connection, PROPERTY)):
        return None
    typed = {"topics": tuple(stored["topics"]), "measure": Measure(**stored["measure"])}
    return TeamSettings(**stored | typed)
