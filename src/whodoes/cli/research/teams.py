"""`whodoes teams`, and the options by which a crawl forms them."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

from whodoes.cli import options
from whodoes.cli.console import count, print_json, say
from whodoes.cli.options import RESEARCH, listed
from whodoes.errors import UsageError, unknown_name

if TYPE_CHECKING:
    from whodoes.research.teams import AgentReport, Message
    from whodoes.research.teams.settings import TeamSettings


@dataclass(frozen=True)
class TeamChoice:
    team: Annotated[
        list[str] | None,
        listed(
            RESEARCH,
            "--team TOPIC",
            "Add a team, for a built-in ontology, a branch as NAME:ID, or keywords with commas.",
        ),
    ] = None
    agents: Annotated[
        int | None,
        listed(RESEARCH, "--agents N", "The crawling agents of each team. 2 by default."),
    ] = None
    team_set: Annotated[
        list[str] | None,
        listed(
            RESEARCH,
            "--team-set KEY=VALUE",
            "A setting of the teams: w, alpha, beta, mode, cutoff, exclusion, majority, probation, "
            "margin, queue_limit, capacity, lattice_pages, lattice_keywords or lattice_concepts.",
        ),
    ] = None

    def as_settings(self) -> "TeamSettings | None":
        changes = [] if self.agents is None else [f"agents={self.agents}"]
        changes += self.team_set or ()
        if not self.team:
            if changes:
                raise UsageError("--agents and --team-set need a team. Add --team.")
            return None
        from whodoes.research.teams.settings import TeamSettings, with_assignments

        return with_assignments(TeamSettings(tuple(self.team)), changes)


def teams(
    db: options.Db = options.DEFAULT_DB,
    limit: Annotated[
        int, Option(min=0, max=10**9, metavar="N", help="How many of the latest messages.")
    ] = 20,
    agent: Annotated[str | None, Option(metavar="NAME", help="Only this agent's messages.")] = None,
    as_json: options.Json = False,
) -> None:
    """Show a crawl's agents, how well they understand each other, and their messages."""
    from whodoes.catalog import Catalog
    from whodoes.research.teams import (
        count_messages,
        list_agents,
        list_messages,
        team_settings,
        understanding_matrix,
    )

    name = agent.upper() if agent else None
    with Catalog(db) as catalog, catalog.reading() as connection:
        settings, agents = team_settings(connection), list_agents(connection)
        if agent and name not in (names := [each.name for each in agents]):
            raise unknown_name("agent", agent, names)
        matrix, total = understanding_matrix(connection), count_messages(connection, name)
        messages = list_messages(connection, limit, agent=name)[::-1]
    if as_json:
        print_json(
            {
                "settings": asdict(settings),
                "agents": list(map(asdict, agents)),
                "understanding": matrix,
                "message_count": total,
                "messages": list(map(asdict, messages)),
            }
        )
        return
    _show_agents(agents)
    _show_matrix(matrix)
    _show_messages(messages, total)


def _show_agents(agents: Sequence["AgentReport"]) -> None:
    for agent in agents:
        if agent.role == "coordinator":
            say(f"Team {agent.team}: {agent.topic}")
            say(f"    {agent.name}  coordinator")
        else:
            state = ", excluded" if agent.excluded else ""
            say(f"    {agent.name}  {count(agent.pages, 'page')}, {agent.queued:,} queued{state}")


def _show_matrix(matrix: Mapping[str, Mapping[str, float]]) -> None:
    if matrix:
        say()
        say("How well the agent of each row understands that of each column")
        say("      " + "".join(f"{name:>7}" for name in matrix))
        for name, scores in matrix.items():
            say(f"    {name}" + "".join(f"{score:7.3f}" for score in scores.values()))


def _show_messages(messages: Sequence["Message"], total: int) -> None:
    say()
    say(count(total, "message") + (f", the last {len(messages):,}" * (0 < len(messages) < total)))
    for message in messages:
        when = time.strftime("%H:%M:%S", time.localtime(message.sent_at))
        contract = f"#{message.contract}" if message.contract else ""
        way = f"{message.sender} → {message.receiver}"
        say(f"    {when} {contract:>6}  {message.kind:9}{way}  {message.text}")
