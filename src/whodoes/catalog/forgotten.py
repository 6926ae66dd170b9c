"""The list of the forgotten: the digests that it holds, and recognising businesses by them.

Each digest is made from a short statement, such as "page directory.example/birch". Like those in
`digests`, their wording is part of the catalog's format.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from sqlalchemy import Connection, func, select

from whodoes.catalog.digests import (
    business_keys,
    contacts_of,
    core_name,
    key_of,
    own_pages,
    site_key,
    street_of,
    url_prefixes,
    url_text,
)
from whodoes.catalog.schema import forgotten
from whodoes.catalog.sql import read, upsert
from whodoes.model import Record

_COUNT = select(func.count()).select_from(forgotten)
_ANY_BUSINESS = "a business"


class Forgotten:
    """The digests of forgotten sites and businesses, which a crawl must not store again."""

    def __init__(self, connection: Connection | None, statements: Iterable[str] = ()) -> None:
        """Load a catalog's list, or with no connection make one of these statements."""
        self._keys = frozenset(map(key_of, statements))
        self.starts_name = lru_cache(50_000)(lambda text: f"starts {text}" in self)
        """Whether a forgotten name starts with these words, folded and joined."""
        if connection:
            self.update(connection)

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, statement: str) -> bool:
        return key_of(statement) in self._keys

    def update(self, connection: Connection) -> None:
        """Load what other processes have added. The table only grows, so its count shows that."""
        [[count]] = read(connection, _COUNT, {})
        if count != len(self._keys):
            self._keys = frozenset(connection.scalars(select(forgotten.c.key)))
            self.starts_name.cache_clear()

    @property
    def has_traces(self) -> bool:
        """Whether it knows a name or a URL to look for. Format 1 stored neither."""
        return _ANY_BUSINESS in self

    def has_site(self, name: str) -> bool:
        return bool(self._keys) and site_key(name) in self._keys

    def has_url(self, url: str) -> bool:
        """Whether this is a forgotten business's profile, or a page of its website."""
        prefixes = list(url_prefixes(url))
        page, _, query = prefixes[-1].partition("?")
        websites = (*prefixes, *(f"{page}?{pair}" for pair in query.split("&") if pair))
        return f"page {prefixes[-1]}" in self or any(f"under {each}" in self for each in websites)

    def has_business(self, record: Record, site_id: int) -> bool:
        if not self._keys:
            return False
        if not self._keys.isdisjoint(business_keys(record)):
            return True
        if any(statement in self for statement in _proofs(record)):
            return True
        clues = [clue for clue in _clues(record, site_id) if clue in self]
        street = street_of(record)
        # A namesake, or the next holder of a phone number, is told apart by its address.
        return len(clues) > 1 or any(
            not street or f"{clue} has a street" not in self or f"{clue} at {street}" in self
            for clue in clues
        )


def _proofs(record: Record) -> set[str]:
    """Return the statements of which any one identifies a business."""
    name = "".join(core_name(record.name))
    details = contacts_of(record)
    if street := street_of(record):
        details.add(f"street {street}")
    if record.kind == "service" and record.url:
        details.add(f"document {url_text(record.url)}")
    named = {f"named {name} with {detail}" for detail in details}
    return named | {f"page {page}" for page in own_pages(record)}


def _clues(record: Record, site_id: int) -> set[str]:
    """Return the statements that identify a business unless its address says otherwise."""
    if record.kind == "service":  # the services of a document share its contacts
        return set()
    return contacts_of(record) | {f"listed {''.join(core_name(record.name))} on {site_id}"}


def marks_of(record: Record, site_id: int) -> set[str]:
    """Return the statements that would make this record, or its URLs, count as forgotten."""
    marks = _proofs(record) | _clues(record, site_id)
    marks.update(f"page {url_text(url)}" for url in record.social_profiles)
    return marks | {f"under {url_text(record.website)}"} if record.website else marks


def identifying(forms: Collection[tuple[Record, int]]) -> set[str]:
    """Return the statements about one business, given its records with their sites' ids."""
    statements = {_ANY_BUSINESS}.union(*(marks_of(*form) for form in forms))
    streets = {street for record, _ in forms if (street := street_of(record))}
    for clue in {clue for form in forms for clue in _clues(*form)} if streets else ():
        statements.add(f"{clue} has a street")
        statements.update(f"{clue} at {street}" for street in streets)
    return statements


def naming(words: list[str], site_ids: Iterable[int]) -> Iterator[str]:
    """Yield the statements by which `Traces` finds a name in a text, word by word."""
    name = "".join(words)
    yield from (f"starts {''.join(words[: end + 1])}" for end in range(len(words)))
    yield from (f"name {name} on {site_id}" for site_id in site_ids)
    if len(words) > 1:  # on other sites, one word is too often something else
        yield f"name {name}"


def remember(connection: Connection, keys: Iterable[int]) -> None:
    if rows := [{"key": key} for key in sorted(keys)]:
        connection.execute(upsert(forgotten).on_conflict_do_nothing(), rows)
