"""The coordinators' periodic review: measure understanding, exclude agents, close contracts."""

from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement

from sqlalchemy import Connection, delete, insert

from whodoes.catalog.schema import understanding
from whodoes.research.teams.agent_lattices import LatticeBuilder, links_among
from whodoes.research.teams.contracts import ContractNet
from whodoes.research.teams.roster import Roster
from whodoes.research.teams.settings import TeamSettings
from whodoes.research.teams.understanding import Understanding
from whodoes.research.wordnet import load_wordnet

Matrix = Mapping[tuple[str, str], float]
"""By (agent, other): how well the agent understands the other."""

_INTERVAL, _DOUBLING = 10, 200


def is_due(turns: int) -> bool:
    """A review costs more as the frontier grows, so the gap doubles whenever the crawl does."""
    return turns % (_INTERVAL << (turns // _DOUBLING).bit_length()) == 0


def misunderstood(
    newcomer: str, members: Sequence[str], matrix: Matrix, settings: TeamSettings
) -> list[str]:
    """Return the members that a newcomer misunderstands, if enough to exclude it; else none."""
    failed = [
        member
        for member in members
        if matrix[newcomer, member] < settings.exclusion * matrix[member, member]
    ]
    return failed if len(failed) >= settings.majority * len(members) else []


class ExclusionReview:
    def __init__(self, settings: TeamSettings) -> None:
        self._settings = settings
        self._builder = LatticeBuilder(settings)
        self._wordnet = load_wordnet()

    def run(self, connection: Connection, roster: Roster) -> None:
        roster.count_queues(connection)
        known = {name: self._builder.build(connection, agent) for name, agent in roster.items()}
        links = links_among(connection, list(known.values()))
        measure = Understanding(self._wordnet, links, self._settings.measure)
        matrix = {}
        for a, b in combinations_with_replacement([n for n in known if known[n].page_ids], 2):
            matrix[b, a], matrix[a, b] = measure.mutual(known[a].lattice, known[b].lattice)
        connection.execute(delete(understanding))
        if rows := [{"agent": a, "other": b, "score": score} for (a, b), score in matrix.items()]:
            connection.execute(insert(understanding), rows)
        net = ContractNet(connection, roster, self._settings)
        net.report_finished()
        for team in range(len(self._settings.topics)):
            self._exclude_one(net, roster, team, matrix)

    def _exclude_one(self, net: ContractNet, roster: Roster, team: int, matrix: Matrix) -> None:
        """Exclude at most one agent. Those with fewer turns are checked first."""
        eligible = [
            agent
            for agent in sorted(roster.members(team), key=lambda agent: agent.turns)
            if agent.turns >= self._settings.probation and (agent.name, agent.name) in matrix
        ]
        for agent in eligible:
            others = [other.name for other in eligible if other is not agent]
            if failed := misunderstood(agent.name, others, matrix, self._settings):
                net.exclude(agent, f"understands too little of {', '.join(sorted(failed))}")
                return
