"""Teams of crawling agents: their concept lattices, their understanding and their contracts."""

from whodoes.research.lattices.formats import format_of, read_context, serialize_lattice
from whodoes.research.lattices.formats.svg import lattice_svg
from whodoes.research.lattices.lattice import Context, Lattice, build_lattice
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
    "Context",
    "Lattice",
    "Message",
    "agent_lattice",
    "build_lattice",
    "count_messages",
    "format_of",
    "joined_ontology",
    "lattice_svg",
    "list_agents",
    "list_messages",
    "read_context",
    "serialize_lattice",
    "team_settings",
    "understanding_matrix",
]
