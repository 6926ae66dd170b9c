"""Comparing a row with what was found, with the list's other rows, and with the last run."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from whodoes.catalog.digests import key_of
from whodoes.catalog.properties import get_property
from whodoes.catalog.providers import Provider
from whodoes.catalog.schema import list_rows, records
from whodoes.catalog.sql import Now, among
from whodoes.extract.site.identity import names_agree
from whodoes.extract.values.websites import is_platform
from whodoes.model import Record
from whodoes.pipeline.enrich.lookup import are_namesakes_apart, traits
from whodoes.pipeline.enrich.results import EnrichedRow, Pairs
from whodoes.providers.contacts import email_key, phone_tail, share_a_phone, website_key
from whodoes.providers.evidence import MERGE_WEIGHT, Sharing, sharing_among, weigh
from whodoes.providers.names import name_words
from whodoes.providers.numbers import differing, numbers_of
from whodoes.providers.places import Nearness, nearness, place_of
from whodoes.providers.traits import Traits
from whodoes.text.contact_links import spaced_phone

_MAX_COMPARED = 50
"""Of the earlier rows that share a name or a contact with a row."""
_MAX_SHOWN = 3
_ONTOLOGY = "ontology"


def differences(business: Record, provider: Provider) -> Pairs:
    """Return each contact of the list that the provider has only other values for."""
    found, pairs = provider.record, {}
    if business.name and not names_agree(business.name, found.name):
        pairs["name"] = business.name, found.name
    if found.phones and (
        others := [x for x in business.phones if not share_a_phone([x], found.phones)]
    ):
        pairs["phone"] = (
            _listed(map(spaced_phone, others)),
            _listed(map(spaced_phone, found.phones)),
        )
    known = set(map(email_key, found.emails))
    if known and (others := [x for x in business.emails if email_key(x) not in known]):
        pairs["email"] = _listed(others), _listed(found.emails)
    if (at := business.address) and provider.branches:
        place = place_of(at.text, at.locality, at.postcode)
        theirs = (branch.address for branch in provider.branches)
        places = (place_of(x.text, x.locality, x.postcode) for x in theirs)
        if all(nearness(place, other) is Nearness.APART for other in places):
            pairs["address"] = at.text, provider.branches[0].address.text
    ours, its = business.website, found.website
    ours = None if ours and is_platform(ours) else ours
    if ours and its and website_key(ours).host != website_key(its).host:
        pairs["website"] = ours, its
    registered = numbers_of(found.register_numbers)
    if others := [
        text
        for text in business.register_numbers
        if differing(numbers_of([text]), registered, same_name=False)
    ]:
        pairs["register number"] = _listed(others), _listed(found.register_numbers)
    return pairs


def _listed(texts: Iterable[str]) -> str:
    return ", ".join(list(texts)[:_MAX_SHOWN])


def with_duplicates(rows: Sequence[EnrichedRow]) -> list[EnrichedRow]:
    """Point each row to the first of its business: by their provider, or by their own cells."""
    own = {at: traits(row.business) for at, row in enumerate(rows) if row.business}
    keys = {at: _keys(rows[at], each) for at, each in own.items()}
    having: dict[str, list[int]] = defaultdict(list)
    for at, its_keys in keys.items():
        for key in its_keys:
            if len(having[key]) < _MAX_COMPARED:
                having[key].append(at)
    shared = {key: sharing_among(own[at] for at in members) for key, members in having.items()}

    def are_one(one: int, other: int) -> bool:
        ours, theirs = rows[one].provider, rows[other].provider
        if ours and theirs:
            return ours.id == theirs.id
        if rows[one].business == rows[other].business:
            return True
        a, b = own[one], own[other]
        weight = weigh(a, b, lambda key: shared.get(key, Sharing.PRIVATE), merged_before=False)
        # In one list, one name is one business unless a contact says otherwise.
        is_namesake = bool(a.name) and a.name == b.name and not are_namesakes_apart(a, [b])
        return weight >= MERGE_WEIGHT or is_namesake

    marked = list(rows)
    for at, its_keys in keys.items():
        earlier = sorted({other for key in its_keys for other in having[key] if other < at})
        if (first := next((other for other in earlier if are_one(other, at)), None)) is not None:
            marked[at] = replace(rows[at], duplicate_of=marked[first].duplicate_of or marked[first])
    return marked


def _keys(row: EnrichedRow, own: Traits) -> set[str]:
    keys = {*own.keys, f"name {''.join(own.name)}"} - {"name "}
    return keys | {f"provider {row.provider.id}"} if row.provider else keys


class ListHistory:
    """What the last run found for each row. Only digests of the user's own cells are stored."""

    def __init__(self, connection: Connection, rows: Sequence[EnrichedRow]) -> None:
        self._list = key_of(repr(list(rows[0].cells)))
        self._ontology = get_property(connection, _ONTOLOGY)["fingerprint"]
        keys = {_row_key(row.business) for row in rows if row.business}
        query = select(list_rows).where(among(list_rows.c.row_key, keys))
        # A list is known by its headings. Where they have changed, any list's last run will do.
        order = list_rows.c.list_key == self._list, list_rows.c.seen_at
        self._last = {row.row_key: row for row in connection.execute(query.order_by(*order))}

    @property
    def previous(self) -> date | None:
        at = max((row.seen_at for row in self._last.values()), default=None)
        return at and datetime.fromtimestamp(at, UTC).astimezone().date()

    def with_changes(self, row: EnrichedRow) -> EnrichedRow:
        if not row.business or not (last := self._last.get(_row_key(row.business))):
            return row
        old, new = last.found, self._summary(row)
        if old.get(_ONTOLOGY) != self._ontology:
            old = {name: text for name, text in old.items() if name != "main activity"}
        compared = (name for name in new if name in old and name != _ONTOLOGY)
        changes = {
            name: (old[name] or "", new[name])
            for name in compared
            if (old[name] or "") != new[name]
        }
        return replace(row, changes=changes)

    def store(self, connection: Connection, rows: Sequence[EnrichedRow]) -> None:
        """While a site cannot be read, what it last showed is kept to compare with."""
        now = connection.execute(select(Now())).scalar_one()
        stored: dict[int, dict[str, Any]] = {}
        for row in rows:
            if row.business and row.checked:
                last = self._last.get(key := _row_key(row.business))
                kept = last.found if last and not row.provider else {}
                record_id = row.provider.entries[0].id if row.provider else last and last.record_id
                stored[key] = {"record_id": record_id, "found": kept | self._summary(row)}
        # `forget` may have run meanwhile.
        ids = (each["record_id"] for each in stored.values() if each["record_id"])
        left = {None, *connection.scalars(select(records.c.id).where(among(records.c.id, ids)))}
        ours = (list_rows.c.list_key == self._list) & among(list_rows.c.row_key, stored)
        connection.execute(delete(list_rows).where(ours))
        values = [
            {"list_key": self._list, "row_key": key, "seen_at": now, **each}
            for key, each in stored.items()
            if each["record_id"] in left
        ]
        if values:
            connection.execute(insert(list_rows), values)

    def _summary(self, row: EnrichedRow) -> dict[str, str]:
        if not row.provider:
            return {"status": row.status.value}
        record = row.provider.record
        return {
            "status": row.status.value,
            "name": record.name,
            "phone": ", ".join(sorted(map(spaced_phone, record.phones))),
            "email": ", ".join(sorted(map(email_key, record.emails))),
            "address": record.address.text if record.address else "",
            "website": record.website or "",
            "main activity": row.matches[0].label if row.matches else "",
            "certifications": ", ".join(sorted(record.certifications)),
            "register numbers": ", ".join(sorted(record.register_numbers)),
            _ONTOLOGY: self._ontology,
        }


def _row_key(business: Record) -> int:
    """A row with a website keeps its key when the user corrects its other contacts."""
    site = business.website and tuple(website_key(business.website))
    place = business.address and business.address.text
    return key_of(
        repr((name_words(business.name), site or ([*map(phone_tail, business.phones)], place)))
    )
