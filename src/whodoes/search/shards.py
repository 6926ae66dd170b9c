"""Shards: stored arrays of record features, each for a range of ids, for vectorised scoring.

They are too slow to build during a crawl, so the first search that needs one builds it.
"""

import io
import logging
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
import zstandard
from numpy.typing import NDArray
from sqlalchemy import BigInteger, Connection, Row, bindparam, select, update

from whodoes.catalog import Catalog, sql
from whodoes.catalog.decisions import OWNER
from whodoes.catalog.entries import is_live
from whodoes.catalog.pages import compress
from whodoes.catalog.schema import matches, positions, records, shards
from whodoes.catalog.serialization import load_record
from whodoes.catalog.shards import SHARD_SIZE
from whodoes.catalog.sql import among
from whodoes.errors import CatalogError
from whodoes.geo.circle import unit_vector
from whodoes.model import Record
from whodoes.model.position import Position
from whodoes.ontology import Ontology
from whodoes.search.contacts import contact_keys
from whodoes.search.embeddings import CODE_WORDS, MODEL, binary_codes, embed, embedded_terms
from whodoes.search.index import text_of
from whodoes.search.words import fold, split_words
from whodoes.text.terms import STOP_WORDS

log = logging.getLogger(__name__)

SUMMARY = np.dtype(
    [
        ("site", "<u4"),  # 0 where there is no live record
        ("town", "<u4"),  # a digest, or 0
        ("name", "<u4"),  # a digest
        ("length", "<u4"),
        ("revision", "<u4"),  # of the record
        ("code", "<u8", CODE_WORDS),
    ]
)
MATCH = np.dtype([("record", "<u4"), ("concept", "<u4"), ("score", "<f8")])
OFFICE = np.dtype([("record", "<u4"), ("town", "<u4")])
CONTACT = np.dtype([("record", "<u4"), ("key", "<u4")])

POSITION = np.dtype(
    [
        ("record", "<u4"),
        ("provider", "<u4"),  # 0 for a closed or vanished record, which is none of its branches
        ("point", "<f4", 3),  # a unit vector, exact to half a metre
        ("is_exact", "?"),
    ]
)
MEMBER = np.dtype([("record", "<u4"), ("provider", "<u4")])

_VERSION = 5
_QUIET_SHARDS = 10
"""Building more shards than this logs a notice."""

_ID_RANGE = bindparam("first", type_=BigInteger), bindparam("last", type_=BigInteger)
_REVISIONS = select(*records.c["id", "revision"]).where(is_live, records.c.id.between(*_ID_RANGE))
_MATCHES = select(*matches.c["record_id", "concept_id", "score"]).where(
    matches.c.record_id.between(*_ID_RANGE)
)
_POSITIONS = (
    select(*positions.c["record_id", "latitude", "longitude", "precision"], OWNER)
    .add_columns(is_live & ~records.c.closed)
    .join_from(positions, records)
    .where(positions.c.record_id.between(*_ID_RANGE))
)
_MEMBERS = select(*records.c["id", "provider_id"]).where(
    records.c.id.between(*_ID_RANGE), records.c.provider_id != records.c.id
)


@dataclass(frozen=True, slots=True)
class Shard:
    revision: int
    summaries: NDArray[np.void]
    """One for each record id in its range."""
    matches: NDArray[np.void]
    """Its records' matches. Concepts are given by their position in the ontology."""
    packed_words: bytes
    offices: NDArray[np.void]
    """Its records' further towns."""
    contacts: NDArray[np.void]
    """The digests of its records' `contact_keys`."""
    positions: NDArray[np.void]
    members: NDArray[np.void]
    """Its records whose provider has another id than their own."""

    @classmethod
    def stored(cls, row: Row[Any]) -> Self:
        stream = io.BytesIO(row.summaries)
        summaries, *others = (np.load(stream) for _ in range(5))
        matched = np.frombuffer(row.matches, MATCH)
        return cls(row.revision, summaries, matched, row.words, *others)

    def columns(self) -> dict[str, bytes]:
        """Return the values to store."""
        stream = io.BytesIO()
        for array in (self.summaries, self.offices, self.contacts, self.positions, self.members):
            np.save(stream, array)
        matched = self.matches.tobytes()
        return {"summaries": stream.getvalue(), "matches": matched, "words": self.packed_words}

    @property
    def words(self) -> list[str]:
        return zstandard.decompress(self.packed_words).decode().split()


def towns_of(record: Record) -> dict[int, str]:
    """Return the towns of a record's offices by their digests, the head office's first."""
    addresses = filter(None, (record.address, *(each.address for each in record.offices[1:])))
    towns = filter(None, (address.locality or address.region for address in addresses))
    return {digest(town): town for town in towns}


def digest(text: str | None) -> int:
    return zlib.crc32(fold(text or "").encode(errors="replace"))


def load_shards(
    catalog: Catalog,
    connection: Connection,
    ontology: Ontology,
    revisions: Mapping[int, int],
    held: Mapping[int, Shard],
) -> dict[int, Shard]:
    """Load these shards. Rebuild the stale ones, and store them if the catalog is writable.

    `held` are older versions in memory, whose rows are reused for unchanged records.
    """
    stamp = f"{_VERSION} {MODEL} {ontology.fingerprint}"
    loaded = {
        row.number: Shard.stored(row)
        for row in connection.execute(
            select(shards).where(shards.c.number.in_(revisions), shards.c.stamp == stamp)
        )
    }
    stale = sorted(revisions.keys() - loaded.keys())
    if (new := len(set(stale) - held.keys())) > _QUIET_SHARDS:
        log.info("Preparing about %s records for search.", f"{round(new * SHARD_SIZE, -3):,}")
    numbers = {concept.id: position for position, concept in enumerate(ontology)}
    for number in stale:
        summaries, words, offices, contacts = _summarise(connection, number, held.get(number))
        matched = _matches(connection, number, numbers)
        placed = _positions(connection, number)
        shard = Shard(revisions[number], summaries, matched, words, offices, contacts, *placed)
        loaded[number] = shard
        unchanged = (shards.c.number == number) & (shards.c.revision == shard.revision)
        values = {"stamp": stamp, **shard.columns()}
        with suppress(CatalogError), catalog.writing() as writer:
            writer.execute(update(shards).where(unchanged).values(values))
    return loaded


def _id_range(number: int) -> dict[str, int]:
    return {"first": number * SHARD_SIZE, "last": (number + 1) * SHARD_SIZE - 1}


def _summarise(
    connection: Connection, number: int, old: Shard | None
) -> tuple[NDArray[np.void], bytes, NDArray[np.void], NDArray[np.void]]:
    """Return a shard's summaries, its packed words, its offices and its contacts."""
    first = number * SHARD_SIZE
    now = np.full(SHARD_SIZE, -1)
    for key, revision in sql.read(connection, _REVISIONS, _id_range(number)):
        now[key - first] = revision
    # A missing record may have been forgotten, so rebuild from scratch to drop its words.
    if old and (now[old.summaries["site"] > 0] >= 0).all():
        summaries, words = old.summaries.copy(), set(old.words)
    else:
        summaries, words = np.zeros(SHARD_SIZE, SUMMARY), set()
    is_known = (summaries["site"] > 0) & (summaries["revision"] == now)
    at = np.flatnonzero((now >= 0) & ~is_known)

    changed = select(*records.c["site_id", "fields"]).where(
        among(records.c.id, (at + first).tolist())
    )
    rows = connection.execute(changed.order_by(records.c.id)).all()
    found = [load_record(row.fields) for row in rows]
    texts = [text_of(row.fields) for row in rows]
    record_terms = list(map(embedded_terms, texts))
    summaries["site"][at] = [row.site_id for row in rows]
    towns = [list(towns_of(record)) or [0] for record in found]
    summaries["town"][at] = [own[0] for own in towns]
    offices = [each for each in old.offices.tolist() if is_known[each[0] - first]] if old else []
    offices += [(key, town) for key, own in zip(at + first, towns, strict=True) for town in own[1:]]
    contacts = [each for each in old.contacts.tolist() if is_known[each[0] - first]] if old else []
    for key, record in zip(at + first, found, strict=True):
        contacts += [(key, digest(text)) for text in dict.fromkeys(contact_keys(record))]
    summaries["name"][at] = [name_digest(record.name) for record in found]
    summaries["length"][at] = list(map(len, record_terms))
    summaries["revision"][at] = now[at]
    summaries["code"][at] = binary_codes(embed(record_terms))
    words.update(filter(str.isalpha, split_words(" ".join(chain.from_iterable(texts)))))
    packed = compress(" ".join(words).encode())
    return summaries, packed, np.array(offices, OFFICE), np.array(contacts, CONTACT)


def _positions(connection: Connection, number: int) -> tuple[NDArray[np.void], NDArray[np.void]]:
    rows = sql.read(connection, _POSITIONS, _id_range(number))
    found = [
        (key, owner if is_open else 0, unit_vector(Position(north, east)), precision == "exact")
        for key, north, east, precision, owner, is_open in rows
    ]
    members = map(tuple, sql.read(connection, _MEMBERS, _id_range(number)))
    return np.array(found, POSITION), np.array(list(members), MEMBER)


def _matches(connection: Connection, number: int, numbers: Mapping[str, int]) -> NDArray[np.void]:
    rows = sql.read(connection, _MATCHES, _id_range(number))
    return np.array([(key, numbers[c], score) for key, c, score in rows if c in numbers], MATCH)


def name_digest(name: str) -> int:
    """Return a digest of a name that ignores punctuation, articles and legal suffixes."""
    words = split_words(name)
    return digest("".join([word for word in words if word not in STOP_WORDS] or words))
