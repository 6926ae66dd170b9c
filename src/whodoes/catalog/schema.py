"""The tables. Times are seconds since 1970. There are no triggers, and nothing cascades."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    literal_column,
    true,
)

FORMAT = 1
"""The format that this version writes: the number of the newest migration."""

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
    }
)

# SQLite numbers rows only through a key whose type is spelt INTEGER.
_Id = BigInteger().with_variant(Integer, "sqlite")
# Text sorts by code point on both databases, whatever the locale of a server.
_Text = Text().with_variant(Text(collation="C"), "postgresql")
_Json = JSON(none_as_null=True)


def _id() -> Column[int]:
    return Column("id", _Id, primary_key=True)


def _ref(name: str, table: str, *, optional: bool = False, key: bool = False) -> Column[int]:
    return Column(name, _Id, ForeignKey(f"{table}.id"), nullable=optional, primary_key=key)


def _required(name: str, kind: Any, default: str | None = None) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default=default)


def _partial_index(name: str, *columns: Any, where: Any) -> Index:
    return Index(name, *columns, sqlite_where=where, postgresql_where=where)


# Alembic keeps its revision here.
catalog_format = Table("catalog_format", metadata, Column("version_num", _Text, primary_key=True))

properties = Table(
    "properties", metadata, Column("name", _Text, primary_key=True), Column("value", _Json)
)

runs = Table(
    "runs",
    metadata,
    _id(),
    _required("command", _Text),
    _required("settings", _Json),
    _required("started_at", Double),
    Column("ended_at", Double),
    Column("outcome", _Text),
    Column("budget", Integer),  # page requests left, shared by all workers
    _required("stopping", Boolean, "0"),  # tells all its workers, wherever they are
    _required("pages", Integer, "0"),
    _required("failures", Integer, "0"),
    _required("records", Integer, "0"),
    _required("matches", Integer, "0"),
)

# The frontier

sites = Table(
    "sites",
    metadata,
    _id(),
    Column("name", _Text, nullable=False, unique=True),
    Column("template", _Json),
)

boundaries = Table(  # the sites that a run works on
    "boundaries",
    metadata,
    _ref("run_id", "runs", key=True),
    _ref("site_id", "sites", key=True),
    _required("role", _Text),
    _required("seeds", Integer, "0"),
    Column("budget", Integer),
)

hosts = Table(
    "hosts",
    metadata,
    _id(),
    _ref("site_id", "sites"),
    Column("name", _Text, nullable=False, unique=True),
    _required("ready_at", Double, "0"),  # no request before this
    Column("parked_until", Double),
    Column("parked_reason", _Text),
    Column("lease_token", _Text),
    Column("lease_owner", _Text),
    Column("lease_until", Double),
    Index("ix_hosts_site", "site_id"),
)

courses = Table(  # each host's crawl progress, and its link strategy's state
    "courses",
    metadata,
    _ref("host_id", "hosts", key=True),
    _required("pages", Integer),
    _required("barren_run", Integer),
    _required("barren_chain", Integer),
    _required("surprise", Double),  # since some of the queue was last scored again
    _required("swept_priority", Double),  # how far down the queue that has come
    _required("swept_id", _Id),
    Column("memory", LargeBinary),
)

robots = Table(
    "robots",
    metadata,
    Column("origin", _Text, primary_key=True),
    _required("text", _Text),
    _required("fetched_at", Double),
)

urls = Table(
    "urls",
    metadata,
    _id(),
    Column("key", BigInteger, nullable=False, unique=True),
    _required("url", _Text),
    _required("kind", _Text, "page"),
    _ref("host_id", "hosts", optional=True),  # none while it lies outside every boundary
    Column("parent_id", _Id),  # the page that led to it
    _required("anchor", _Text, ""),
    _required("depth", Integer),
    _required("priority", Double, "0"),
    _required("staleness", Integer, "0"),  # stale pages in a row on the best way to it
    _required("barren", Integer, "0"),  # the same, of barren pages
    Column("notes", LargeBinary),  # the link strategy's own
    _required("hops", Integer, "0"),  # redirects, or sitemap indexes, since the last link
    _required("state", _Text),
    Column("cause", _Text),
    Column("same_as", _Id),  # where it redirects, or the page that it repeats
    _required("attempts", Integer, "0"),
    _required("due_at", Double, "0"),
    _required("ask_again", Boolean, "0"),  # the answer may be another in the next run
    Column("checked_at", Double),
    Column("owner", _Text),  # its one agent, in a crawl with teams
    sqlite_autoincrement=True,
)

# A literal, because a database uses a partial index only when it can see the value.
is_queued = urls.c.state == literal_column("'queued'")
_partial_index("ix_urls_queue", urls.c.host_id, urls.c.priority.desc(), urls.c.id, where=is_queued)
_partial_index("ix_urls_same_as", urls.c.same_as, where=urls.c.same_as.is_not(None))
_partial_index("ix_urls_tree", urls.c.parent_id, urls.c.id, where=urls.c.checked_at.is_not(None))

pages = Table(
    "pages",
    metadata,
    _ref("id", "urls", key=True),
    _ref("run_id", "runs"),
    _required("fetched_at", Double),
    _required("title", _Text),
    Column("content_type", _Text),
    Column("etag", _Text),
    Column("last_modified", _Text),
    _required("digest", BigInteger),
    _required("noindex", Boolean),
    Column("obstacle", _Text),
    Column("stated_total", BigInteger),
    Column("topic", Double),  # how well it fits the ontology; none until it has been classified
    Column("concept_id", _Text),  # its nearest leaf
    _required("pagerank", Double, "0"),  # adds up to 1 over all pages, once a run has ended
    _required("links", LargeBinary),  # URL ids, packed
    Column("text", LargeBinary),  # compressed, like the body; both are absent if not to be kept
    Column("body", LargeBinary),
    Index("ix_pages_digest", "digest"),
)

# Records, and what is derived from them

records = Table(
    "records",
    metadata,
    _id(),
    _ref("site_id", "sites"),
    _ref("first_run_id", "runs"),
    _required("name", _Text),
    _required("fields", _Json),  # all live sightings merged, with people's corrections on top
    Column("ranking", _Json),  # the best leaves, matched or not, as [id, score]
    Column("provider_id", _Id),  # its provider's oldest record; none until it has been merged
    _required("vanished", Boolean, "0"),
    _required("revision", Integer, "0"),  # tells a stage that the record changed under it
    _required("to_settle", Boolean, "0"),  # the queues of the stages
    _required("to_classify", Boolean, "1"),
    _required("to_merge", Boolean, "1"),
    _required("to_index", Boolean, "1"),
    Index("ix_records_site", "site_id"),
    sqlite_autoincrement=True,
)
for _queue in (records.c.to_settle, records.c.to_classify, records.c.to_merge, records.c.to_index):
    # Spelt as a query on the bare column is, or SQLite would not use the index.
    _partial_index(f"ix_records_{_queue.name}", records.c.id, where=_queue == true())
_partial_index(
    "ix_records_provider", records.c.provider_id, where=records.c.provider_id.is_not(None)
)

blocks = Table(  # derived: digests of contact details, to find a record's duplicates on any site
    "blocks",
    metadata,
    Column("key", BigInteger, primary_key=True),
    Column("record_id", _Id, primary_key=True),
    sqlite_with_rowid=False,
)

record_keys = Table(  # digests of names and profile URLs, to recognise a record
    "record_keys",
    metadata,
    Column("key", BigInteger, primary_key=True),
    _ref("record_id", "records", key=True),
    sqlite_with_rowid=False,
)

sightings = Table(
    "sightings",
    metadata,
    _ref("page_id", "pages", key=True),
    _ref("record_id", "records", key=True),
    _ref("run_id", "runs"),
    _required("fields", _Json),
    _required("gone", Boolean, "0"),
    Index("ix_sightings_record", "record_id"),
)

changes = Table(  # a record before and after a run; no value where it was not listed
    "changes",
    metadata,
    _ref("run_id", "runs", key=True),
    _ref("record_id", "records", key=True),
    Column("before", _Json),
    Column("after", _Json),
)

concepts = Table(
    "concepts",
    metadata,
    Column("id", _Text, primary_key=True),
    Column("background", Boolean, primary_key=True),
    _required("position", Integer),
    _required("label", _Text),
    _required("fields", _Json),
)

matches = Table(
    "matches",
    metadata,
    _ref("record_id", "records", key=True),
    Column("concept_id", _Text, primary_key=True),
    _required("score", Double),
    _required("matcher", _Text),
    _required("evidence", _Json),
    Index("ix_matches_concept", "concept_id"),
)

clusters = Table(  # derived: `whodoes cluster` replaces all those of one kind
    "clusters",
    metadata,
    _id(),
    _required("kind", _Text),  # "group" or "duplicates"; a record is in at most one of each
    _required("label", _Text),
    Column("concept_id", _Text),  # the nearest concept
    sqlite_autoincrement=True,
)

cluster_members = Table(
    "cluster_members",
    metadata,
    _ref("cluster_id", "clusters", key=True),
    _ref("record_id", "records", key=True),
    Index("ix_cluster_members_record", "record_id"),
    sqlite_with_rowid=False,
)

shards = Table(  # derived, for search: see catalog/shards.py
    "shards",
    metadata,
    Column("number", _Id, primary_key=True, autoincrement=False),
    _required("revision", Integer, "0"),
    Column("stamp", _Text),  # the version, model and ontology that it was built with
    Column("summaries", LargeBinary),
    Column("matches", LargeBinary),
    Column("words", LargeBinary),
)

indexed_pages = Table(  # derived: the copy of each page that its text index holds
    "indexed_pages", metadata, _id(), _required("fetched_at", Double)
)

# Teams. A plain crawl leaves all of this empty.

_owned = urls.c.owner.is_not(None)
_partial_index(
    "ix_urls_owner_queue",
    *(urls.c.owner, urls.c.host_id, urls.c.priority.desc(), urls.c.id),
    where=is_queued & _owned,
)
_partial_index(
    "ix_urls_owner_read",
    *urls.c["owner", "checked_at"],
    where=_owned & urls.c.checked_at.is_not(None),
)

agents = Table(  # those that crawl; a team's coordinator keeps no state
    "agents",
    metadata,
    Column("name", _Text, primary_key=True),
    _required("team", Integer),
    _required("turns", Integer),
    _required("queue", Integer),
    _required("excluded", Boolean),
)

understanding = Table(  # how well one agent understood another at the latest review
    "understanding",
    metadata,
    Column("agent", _Text, primary_key=True),
    Column("other", _Text, primary_key=True),
    _required("score", Double),
)

contracts = Table(  # those not yet reported on
    "contracts",
    metadata,
    _id(),
    _required("requester", _Text),
    _required("contractor", _Text),
    _required("links", Integer),
    sqlite_autoincrement=True,
)

awards = Table(  # their URLs. `forget` may remove one, so it is no foreign key
    "awards",
    metadata,
    Column("url_id", _Id, primary_key=True, autoincrement=False),
    _ref("contract_id", "contracts"),
    Index("ix_awards_contract", "contract_id"),
)

messages = Table(  # they count links and never name one, so `forget` has nothing to remove
    "messages",
    metadata,
    _id(),
    _required("sent_at", Double),
    Column("contract", _Id),
    _required("kind", _Text),
    _required("sender", _Text),
    _required("receiver", _Text),
    _required("text", _Text),
)

# People's decisions. They outlive the records and concepts that they name.

decisions = Table(  # append-only; of two about the same thing, the later counts
    "decisions",
    metadata,
    _id(),
    _required("made_at", Double),
    _required("record_id", _Id),
    _required("verdict", _Text),
    _required("subject", _Text),  # a concept's id, a field's name, a group's id, yes or no
    Column("value", _Json),
    Index("ix_decisions_record", "record_id"),
    sqlite_autoincrement=True,
)

learned_descriptions = Table(
    "learned_descriptions",
    metadata,
    _id(),
    _required("concept_id", _Text),
    _required("phrase", _Text),
    _required("learner", _Text),
    _required("state", _Text),
    _required("sources", _Json),  # record ids
    Index("ix_learned_descriptions_phrase", "concept_id", "phrase", unique=True),
    sqlite_autoincrement=True,
)

# Digests only, so that the list does not keep what it was meant to remove.
forgotten = Table("forgotten", metadata, Column("key", BigInteger, primary_key=True))
