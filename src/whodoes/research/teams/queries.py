"""Queries on a catalog's agents, their understanding and their messages."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, Connection, func, or_, select

from whodoes.catalog.schema import messages, pages, understanding, urls
from whodoes.errors import CatalogError, Setting, UsageError
from whodoes.research.lattices.lattice import Lattice
from whodoes.research.teams.agent_lattices import LatticeBuilder
from whodoes.research.teams.roster import coordinator, read_roster, stored_settings, team_name
from whodoes.research.teams.settings import TeamSettings


@dataclass(frozen=True, slots=True)
class AgentReport:
    name: str
    """Its team's letter and a number. The coordinator has 0."""
    team: str
    topic: str
    role: Literal["coordinator", "crawler"]
    pages: int = 0
    queued: int = 0
    excluded: bool = False


@dataclass(frozen=True, slots=True)
class Message:
    id: int
    sent_at: float
    contract: int | None
    kind: Literal["announce", "bid", "award", "report", "exclude"]
    sender: str
    receiver: str
    text: str


def list_agents(connection: Connection) -> list[AgentReport]:
    """Return each team's coordinator and then its crawlers; none if no crawl had teams."""
    if not (settings := stored_settings(connection)):
        return []
    roster = read_roster(connection)
    roster.count_queues(connection)
    read = select(urls.c.owner, func.count()).join_from(urls, pages).group_by(urls.c.owner)
    stored = dict(connection.execute(read).all())
    reports = []
    for team, topic in enumerate(settings.topics):
        about = team_name(team), topic
        reports.append(AgentReport(coordinator(team), *about, "coordinator"))
        reports += [
            AgentReport(name, *about, "crawler", stored.get(name, 0), agent.queue, agent.excluded)
            for name, agent in roster.items()
            if agent.team == team
        ]
    return reports


def understanding_matrix(connection: Connection) -> dict[str, dict[str, float]]:
    """Return how well each agent that has pages understands each other, at the latest review."""
    matrix: dict[str, dict[str, float]] = {}
    query = select(understanding).order_by(understanding.c.agent, understanding.c.other)
    for agent, other, score in connection.execute(query):
        matrix.setdefault(agent, {})[other] = score
    return matrix


def count_messages(connection: Connection, agent: str | None = None) -> int:
    query = select(func.count()).select_from(messages).where(*_about(agent))
    return connection.execute(query).scalar_one()


def list_messages(
    connection: Connection, limit: int = 50, offset: int = 0, agent: str | None = None
) -> list[Message]:
    """Return a page of the log, newest first; with `agent`, only what that one sent or got."""
    query = select(messages).where(*_about(agent)).order_by(messages.c.id.desc())
    return [Message(*row) for row in connection.execute(query.limit(limit).offset(offset))]


def _about(agent: str | None) -> list[ColumnElement[bool]]:
    return [or_(messages.c.sender == agent, messages.c.receiver == agent)] if agent else []


def team_settings(connection: Connection) -> TeamSettings:
    """Return the settings of the latest crawl in teams. Raises `CatalogError` if there was none."""
    if not (settings := stored_settings(connection)):
        raise CatalogError(
            "This catalog has no teams. Crawl with %s to form some.", Setting("teams")
        )
    return settings


def agent_lattice(connection: Connection, name: str) -> Lattice:
    """Build the lattice of a crawling agent's latest pages."""
    settings, roster = team_settings(connection), read_roster(connection)
    if agent := roster.get(name.strip().upper()):
        return LatticeBuilder(settings).build(connection, agent).lattice
    what = "a coordinator, which reads no pages" if name.endswith("0") else "not an agent"
    raise UsageError(f"{name!r} is {what}. Choose from: {', '.join(roster)}.")
