"""Storing what each page contributes to the judgment of its site."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Connection, delete, select

from whodoes.catalog.schema import page_evidence, urls
from whodoes.catalog.serialization import dump, load_record
from whodoes.catalog.sql import among, upsert
from whodoes.extract.site.evidence import (
    ContactMention,
    ListedEntry,
    NameMention,
    PageEvidence,
)
from whodoes.model import Address

_STORE = upsert(page_evidence)
_STORE = _STORE.on_conflict_do_update(
    index_elements=["page_id"],
    set_={name: _STORE.excluded[name] for name in ("site_id", "evidence", "to_judge")},
)


def store_evidence(
    connection: Connection, site_id: int, page_id: int, evidence: PageEvidence | None
) -> None:
    stored = evidence and _dump(evidence)
    row = {"page_id": page_id, "site_id": site_id, "evidence": stored, "to_judge": True}
    connection.execute(_STORE, row)


def drop_evidence(connection: Connection, page_ids: Collection[int]) -> None:
    connection.execute(delete(page_evidence).where(among(page_evidence.c.page_id, page_ids)))


def read_evidence(
    connection: Connection, site_id: int, limit: int, only: Collection[int] | None = None
) -> dict[int, PageEvidence]:
    """Return by page the evidence nearest to the site's start, in an order that no run decides."""
    nearest = (
        select(page_evidence.c.page_id)
        .join(urls, urls.c.id == page_evidence.c.page_id)
        .where(page_evidence.c.site_id == site_id, page_evidence.c.evidence.is_not(None))
        .order_by(urls.c.depth, urls.c.url)
    )
    if only is not None:
        nearest = nearest.where(among(page_evidence.c.page_id, only))
    ids = connection.scalars(nearest.limit(limit)).all()
    rows = select(*page_evidence.c["page_id", "evidence"]).where(
        among(page_evidence.c.page_id, ids)
    )
    stored = {row.page_id: row.evidence for row in connection.execute(rows)}
    return {page_id: _load(stored[page_id]) for page_id in ids}


def _dump(page: PageEvidence) -> dict[str, Any]:
    contacts = [
        [each.kind, each.value, sorted(each.clues), each.under, each.address and dump(each.address)]
        for each in page.contacts
    ]
    return {
        "company": dump(page.company),
        "names": page.names,
        "contacts": contacts,
        "listed": page.listed,
        "traits": page.traits,
    }


def _load(stored: Mapping[str, Any]) -> PageEvidence:
    contacts = (
        ContactMention(kind, value, frozenset(clues), under, address and Address(**address))
        for kind, value, clues, under, address in stored["contacts"]
    )
    return PageEvidence(
        load_record(stored["company"]),
        tuple(NameMention(*each) for each in stored["names"]),
        tuple(contacts),
        tuple(ListedEntry(*each) for each in stored["listed"]),
        stored["traits"],
    )
