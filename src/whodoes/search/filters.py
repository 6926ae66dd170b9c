"""Narrowing a search or an export."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, Select, and_, exists, select

from whodoes.catalog.entries import is_live
from whodoes.catalog.ontologies import stored_ontology
from whodoes.catalog.schema import cluster_members, clusters, matches, records, sites
from whodoes.errors import UsageError, unknown_name
from whodoes.ontology import Ontology
from whodoes.ontology.loading import find_concept
from whodoes.providers import is_shortlisted
from whodoes.search.fulltext import records_at
from whodoes.search.words import split_words
from whodoes.urls import resolve, site_of


@dataclass(frozen=True, slots=True)
class Filters:
    """Which records count. A record must pass every filter that is set."""

    concepts: Sequence[str] = ()
    """Ids or labels, of which any will do. Each includes all below it."""
    place: str | None = None
    """Words that are all in the address or the area served."""
    site: str | None = None
    """A site's name, or any address on it."""
    min_score: float | None = None
    """The least score of a match: with one of `concepts`, if there are any."""
    shortlisted: bool = False
    cluster: int | None = None
    unmatched: bool = False
    """Whether records that match no concept count too."""

    def condition(self, connection: Connection) -> ColumnElement[bool]:
        """Return these filters as a condition on `records`. Unknown names are refused.

        `place` is looked up in the text index, so call `index.catch_up` first.
        """
        wanted = [is_live, *(records.c.id.in_(ids) for ids in self.id_lists(connection))]
        if self.needs_match:
            match = exists().where(matches.c.record_id == records.c.id)
            if self.concepts:
                ids = self.concept_ids(stored_ontology(connection) or Ontology("", ()))
                match = match.where(matches.c.concept_id.in_(sorted(ids)))
            if self.min_score is not None:
                match = match.where(matches.c.score >= self.min_score)
            wanted.append(match.correlate(records))
        if site_id := self.site_id(connection):
            wanted.append(records.c.site_id == site_id)
        if self.place:
            wanted.append(records.c.id.in_(records_at(connection, split_words(self.place))))
        return and_(*wanted)

    @property
    def needs_match(self) -> bool:
        return not self.unmatched or bool(self.concepts) or self.min_score is not None

    @property
    def is_about_records(self) -> bool:
        """Whether any filter is set that only a record can pass."""
        chosen = self.concepts or self.place or self.shortlisted
        return bool(chosen) or self.min_score is not None or self.cluster is not None

    def concept_ids(self, ontology: Ontology) -> set[str]:
        tops = [find_concept(ontology, name) for name in self.concepts]
        return {concept.id for top in tops for concept in (top, *ontology.descendants(top.id))}

    def site_id(self, connection: Connection) -> int | None:
        if not self.site:
            return None
        known = {row.name: row.id for row in connection.execute(select(sites.c.name, sites.c.id))}
        url = resolve("http://host/", self.site if "://" in self.site else f"http://{self.site}")
        if found := known.get(self.site) or known.get(url and site_of(url)):
            return int(found)
        raise unknown_name("site", self.site, known)

    def id_lists(self, connection: Connection) -> list[Select[int]]:
        """Return queries for the ids of the records that have been put on a chosen list."""
        lists = [select(records.c.id).where(is_shortlisted)] if self.shortlisted else []
        if self.cluster is not None:
            if self.cluster not in set(connection.scalars(select(clusters.c.id))):
                raise UsageError(
                    f"There is no cluster {self.cluster}. `whodoes cluster` shows their ids."
                )
            members = cluster_members.c
            lists.append(select(members.record_id).where(members.cluster_id == self.cluster))
        return lists
