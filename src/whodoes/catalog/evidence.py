"""Storing what each page contributes to the judgment of its site."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Text, bindparam, cast, delete, select

from whodoes.catalog.schema import page_evidence, urls
from whodoes.catalog.serialization import dump, from_json, load_record
from whodoes.catalog.sql import among, among_given, listed, upsert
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
_NEAREST = (
    select(page_evidence.c.page_id)
    .join(urls, urls.c.id == page_evidence.c.page_id)
    .where(page_evidence.c.site_id == bindparam("site"), page_evidence.c.evidence.is_not(None))
    .order_by(urls.c.depth, urls.c.url)
    .limit(bindparam("most"))
)
_TEXTS = select(page_evidence.c.page_id, cast(page_evidence.c.evidence, Text)).where(
    among_given(page_evidence.c.page_id, "ids")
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
    stored = stored_evidence(connection, site_id, limit, only)
    return {page_id: load_evidence(text) for page_id, text in stored.items()}


def stored_evidence(
    connection: Connection, site_id: int, limit: int, only: Collection[int] | None = None
) -> dict[int, str]:
    """Return by page the evidence nearest to the site's start, in an order that no run decides."""
    nearest = _NEAREST if only is None else _NEAREST.where(among(page_evidence.c.page_id, only))
    ids = connection.scalars(nearest, {"site": site_id, "most": limit}).all()
    texts: dict[int, str] = dict(connection.execute(_TEXTS, {"ids": listed(ids)}).all())
    return {page_id: texts[page_id] for page_id in ids}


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


def load_evidence(text: str) -> PageEvidence:
    stored = from_json(text)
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
