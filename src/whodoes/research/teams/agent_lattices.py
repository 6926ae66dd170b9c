"""The concept lattice of an agent's latest pages. It is computed on demand, never stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import zstandard
from sqlalchemy import Connection, bindparam, select

from whodoes.catalog.pages import unpack_links
from whodoes.catalog.schema import pages, sightings, urls
from whodoes.catalog.serialization import load_record
from whodoes.catalog.sql import among
from whodoes.crawl.states import State
from whodoes.research.lattices.lattice import Context, Lattice, build_lattice
from whodoes.research.teams.keywords import KeywordFinder, top_terms
from whodoes.research.teams.roster import Agent
from whodoes.research.teams.settings import TeamSettings
from whodoes.research.teams.topics import parse_topic

_CACHED_PAGES = 500
_LATEST = (
    select(urls.c.id, urls.c.url, pages.c.title, pages.c.text, pages.c.links)
    .join_from(urls, pages)
    .where(urls.c.owner == bindparam("agent"), urls.c.checked_at.is_not(None))
    .where(urls.c.state == State.FETCHED, pages.c.text.is_not(None))
    .order_by(urls.c.checked_at.desc(), urls.c.id.desc())
    .limit(bindparam("count"))
)


@dataclass(frozen=True, slots=True)
class AgentLattice:
    lattice: Lattice
    page_ids: Sequence[int]
    """For each object."""
    links: Sequence[bytes]
    """For each object, the packed ids that it links to."""


class LatticeBuilder:
    """Builds agents' lattices. Caches the words of recent pages, which each review needs."""

    def __init__(self, settings: TeamSettings) -> None:
        self._settings = settings
        self._page_words = lru_cache(_CACHED_PAGES)(_page_words)

    def build(self, connection: Connection, agent: Agent) -> AgentLattice:
        settings = self._settings
        keys = {"agent": agent.name, "count": settings.lattice_pages}
        rows = connection.execute(_LATEST, keys).all()[::-1]
        ids = [row.id for row in rows]
        descriptions = _descriptions(connection, ids)
        finders = [self._page_words(row.title, row.text, descriptions[row.id]) for row in rows]
        given = parse_topic(settings.topics[agent.team]).keywords
        keywords = given or top_terms(finders, settings.lattice_keywords)
        found = [
            (row.url, [keyword for keyword in keywords if finder.has(keyword)])
            for row, finder in zip(rows, finders, strict=True)
        ]
        # Keywords on none of the agent's pages are left out of its context.
        present = [keyword for keyword in keywords if any(keyword in its for _, its in found)]
        context = Context.of(found, present).within(settings.lattice_concepts)
        return AgentLattice(build_lattice(context), ids, [row.links for row in rows])


def _page_words(title: str, text: bytes, descriptions: str) -> KeywordFinder:
    whole = f"{title}\n{zstandard.decompress(text).decode()}"
    return KeywordFinder(whole, f"{title}\n{descriptions}" if descriptions.strip() else "")


def _descriptions(connection: Connection, page_ids: Sequence[int]) -> dict[int, str]:
    """Return, for each page, the descriptions of the records on it."""
    query = select(sightings.c.page_id, sightings.c.fields).order_by(sightings.c.record_id)
    query = query.where(among(sightings.c.page_id, page_ids), ~sightings.c.gone)
    descriptions = dict.fromkeys(page_ids, "")
    for page_id, fields in connection.execute(query):
        descriptions[page_id] += f"{load_record(fields).description or ''}\n"
    return descriptions


def links_among(connection: Connection, lattices: Sequence[AgentLattice]) -> dict[str, set[str]]:
    """Return the hyperlinks among the agents' pages. One that redirects counts for its target."""
    names = {
        page_id: url
        for each in lattices
        for page_id, url in zip(each.page_ids, each.lattice.context.objects, strict=True)
    }
    aliases = select(urls.c.id, urls.c.same_as).where(among(urls.c.same_as, names))
    names |= {alias: names[page_id] for alias, page_id in connection.execute(aliases)}
    return {
        url: {names[target] for target in unpack_links(packed) if target in names} - {url}
        for each in lattices
        for url, packed in zip(each.lattice.context.objects, each.links, strict=True)
    }
