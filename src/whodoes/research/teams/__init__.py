"""Teams of crawling agents: their concept lattices, their understanding and their contracts."""

from whodoes.research.teams.queries import (
    AgentReport,
    Message,
    agent_lattice,
    count_messages,
    list_agents,
    list_messages,
    team_settings,
    understanding_matrix,
)
from whodoes.research.teams.topics import joined_ontology

__all__ = [
    "AgentReport",
    "Message",
    "agent_lattice",
    "count_messages",
    "joined_ontology",
    "list_agents",
    "list_messages",
    "team_settings",
    "understanding_matrix",
]
