"""Teams of crawling agents: their concept lattices, their understanding and their contracts."""

from whodoes.teams.formats import format_of, read_context, serialize_lattice
from whodoes.teams.formats.svg import lattice_svg
from whodoes.teams.lattice import Context, Lattice, build_lattice
from whodoes.teams.reading import (
    AgentReport,
    Message,
    agent_lattice,
    count_messages,
    list_agents,
    list_messages,
    team_settings,
    understanding_matrix,
)
from whodoes.teams.topics import joined_ontology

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
