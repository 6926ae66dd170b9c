"""Creating the agents before a crawl, and giving each queued URL an owner."""

import logging
from dataclasses import asdict

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from whodoes.catalog import Catalog, schema
from whodoes.catalog.properties import set_property
from whodoes.catalog.schema import agents, is_queued, urls
from whodoes.ontology import Ontology
from whodoes.research.teams.roster import (
    PROPERTY,
    Agent,
    agent_name,
    locked_roster,
    stored_settings,
)
from whodoes.research.teams.settings import TeamSettings
from whodoes.research.teams.strategy import TeamScores
from whodoes.research.teams.topics import joined_ontology, parse_topic
from whodoes.research.wordnet import load_wordnet

log = logging.getLogger(__name__)

_BATCH = 5000
_WAITING = (
    select(urls.c.id, urls.c.owner, urls.c.notes)
    .where(is_queued, urls.c.id > bindparam("after"))
    .order_by(urls.c.id)
    .limit(_BATCH)
)
_SET = update(urls).where(urls.c.id == bindparam("url_id"))


def check_teams(settings: TeamSettings) -> Ontology:
    """Check the topics and that WordNet is installed. Return the teams' joined ontology."""
    ontology = joined_ontology(settings.topics)
    load_wordnet()
    return ontology


def form_teams(catalog: Catalog, settings: TeamSettings) -> None:
    """Keep the catalog's teams if they are these, and give every waiting URL an owner."""
    with catalog.writing() as connection:
        before = stored_settings(connection)
        set_property(connection, PROPERTY, asdict(settings))
        if not before or _topics_and_size(before) != _topics_and_size(settings):
            if before:
                log.info("The teams have changed, so their agents and messages start afresh.")
            _reset_agents(connection, settings)
        elif before != settings:  # exclusions made under other settings no longer hold
            connection.execute(update(agents).values(excluded=False))
    after: int | None = 0
    while after is not None:
        with catalog.writing() as connection:
            after = _assign_owners(connection, after, len(settings.topics))


def _topics_and_size(settings: TeamSettings) -> object:
    return [parse_topic(text) for text in settings.topics], settings.agents


def _reset_agents(connection: Connection, settings: TeamSettings) -> None:
    for table in (schema.messages, schema.awards, schema.contracts, schema.understanding, agents):
        connection.execute(delete(table))
    connection.execute(update(urls).where(urls.c.owner.is_not(None)).values(owner=None))
    rows = [
        asdict(Agent(agent_name(team, number), team))
        for team in range(len(settings.topics))
        for number in range(1, settings.agents + 1)
    ]
    connection.execute(insert(agents), rows)


def _assign_owners(connection: Connection, after: int, teams: int) -> int | None:
    """Assign a batch: seeds to the teams in turn, the rest by score. Return its last id."""
    with locked_roster(connection) as roster:
        if not (rows := connection.execute(_WAITING, {"after": after}).all()):
            roster.count_queues(connection)
            return None
        changes = []
        for number, row in enumerate(rows):
            owner = roster.get(row.owner)
            unscored = owner.team if owner else number % teams
            team = TeamScores.unpack(row.notes).team if row.notes else unscored
            if not owner or owner.excluded or owner.team != team:
                owner = roster.least_busy(team)
                owner.queue += 1
                changes.append({"url_id": row.id, "owner": owner.name})
        if changes:
            connection.execute(_SET, changes)
        return int(rows[-1].id)
