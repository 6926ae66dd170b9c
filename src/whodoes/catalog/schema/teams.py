"""The state of teams. A plain crawl leaves all of this empty."""

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    Table,
)

from whodoes.catalog.schema.columns import (
    Id,
    SortedText,
    id_column,
    metadata,
    partial_index,
    ref,
    required,
)
from whodoes.catalog.schema.frontier import is_queued, urls, was_requested

_owned = urls.c.owner.is_not(None)
partial_index(
    "ix_urls_owner_queue",
    *(urls.c.owner, urls.c.host_id, urls.c.priority.desc(), urls.c.id),
    where=is_queued & _owned,
)
partial_index(
    "ix_urls_owner_read",
    *urls.c["owner", "checked_at"],
    where=_owned & was_requested,
)

agents = Table(  # those that crawl; a team's coordinator keeps no state
    "agents",
    metadata,
    Column("name", SortedText, primary_key=True),
    required("team", Integer),
    required("turns", Integer),
    required("queue", Integer),
    required("excluded", Boolean),
)

understanding = Table(  # how well one agent understood another at the latest review
    "understanding",
    metadata,
    Column("agent", SortedText, primary_key=True),
    Column("other", SortedText, primary_key=True),
    required("score", Double),
)

contracts = Table(  # those not yet reported on
    "contracts",
    metadata,
    id_column(),
    required("requester", SortedText),
    required("contractor", SortedText),
    required("links", Integer),
    sqlite_autoincrement=True,
)

awards = Table(  # their URLs. `forget` may remove one, so it is no foreign key
    "awards",
    metadata,
    Column("url_id", Id, primary_key=True, autoincrement=False),
    ref("contract_id", "contracts"),
    Index("ix_awards_contract", "contract_id"),
)

messages = Table(  # they count links and never name one, so `forget` has nothing to remove
    "messages",
    metadata,
    id_column(),
    required("sent_at", Double),
    Column("contract", Id),
    required("kind", SortedText),
    required("sender", SortedText),
    required("receiver", SortedText),
    required("text", SortedText),
)
