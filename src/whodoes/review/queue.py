"""The records that are waiting for a person's decision."""

import time
from collections.abc import Collection

from sqlalchemy import Connection, func, select

from whodoes.catalog.decisions import ON_CONCEPTS, OWNER
from whodoes.catalog.entries import Entry, is_doubtful, is_live, read_entries
from whodoes.catalog.schema import decisions, history, records, runs
from whodoes.catalog.sql import among
from whodoes.classify import Classification, most_informative
from whodoes.model import Match, Record
from whodoes.ontology import Ontology
from whodoes.review.decisions import overruled_sites

SAMPLE = 5000
"""How many of the newest undecided records are ranked for the queue."""

_CACHED = 100
_RESERVED_SECONDS = 300
_DOUBTFUL_EVERY = 4
"""Every fourth place in the queue goes to a doubtful record, the likeliest first."""
_decided = records.alias("decided")
_ANSWERS = select(decisions.c.record_id).where(
    decisions.c.verdict.in_((*ON_CONCEPTS, "deny")), ~decisions.c.undone
)
_ANSWERED_PROVIDERS = select(_decided.c.provider_id).where(
    _decided.c.id.in_(_ANSWERS.where(~decisions.c.local)), _decided.c.provider_id.is_not(None)
)
_IS_UNDECIDED = records.c.id.not_in(_ANSWERS) & (
    is_doubtful | (is_live & OWNER.not_in(_ANSWERED_PROVIDERS))
)


def stored_ranking(connection: Connection, ontology: Ontology, record_id: int) -> list[Match]:
    """Return the leaves that ranked highest when the record was last classified."""
    ranking = connection.scalar(select(records.c.ranking).where(records.c.id == record_id))
    return _ranked(ontology, ranking)


def review_queue(connection: Connection, ontology: Ontology, limit: int) -> list[Entry]:
    """Return undecided records, first those whose review would teach the matcher most."""
    return read_entries(connection, _order(connection, ontology)[:limit])


class CachedQueue:
    """A server's review queue, cached until a run ends, a site is overruled or a step undone."""

    def __init__(self) -> None:
        self._cached: tuple[object, list[int]] = None, []
        self._shown: dict[str, tuple[int, float]] = {}
        """By reviewer, the record that they were last given, and when."""

    def next(
        self, connection: Connection, ontology: Ontology, skipped: Collection[int], reviewer: str
    ) -> Entry | None:
        """Return the first record that no other reviewer is looking at, or else the first."""
        now = time.monotonic()
        taken = {
            key
            for name, (key, since) in list(self._shown.items())
            if name != reviewer and now - since < _RESERVED_SECONDS
        }

        def first_of(ids: list[int]) -> int | None:
            undecided = select(records.c.id).where(among(records.c.id, ids), _IS_UNDECIDED)
            left = set(connection.scalars(undecided)).difference(skipped)
            return next(filter((left - taken or left).__contains__, ids), None)

        last_run = connection.scalar(select(func.max(runs.c.ended_at)))
        last_undo = connection.scalar(select(func.max(history.c.undone_by)))
        state = ontology, last_run, last_undo, overruled_sites(connection)
        known, ids = self._cached
        if state != known or not (key := first_of(ids)):
            ids = _order(connection, ontology)[: len(skipped) + _CACHED]
            self._cached, key = (state, ids), first_of(ids)
        if key:
            self._shown[reviewer] = key, now
        return read_entries(connection, [key])[0] if key else None


def _order(connection: Connection, ontology: Ontology) -> list[int]:
    # Whole records take five times as long to read, and their words serve only to spot copies.
    words = (records.c.fields[name].as_string() for name in ("descriptions", "tags"))
    undecided = select(*records.c["id", "name", "ranking"], *words).where(_IS_UNDECIDED, is_live)
    rows = connection.execute(undecided.order_by(records.c.id.desc()).limit(SAMPLE)).all()
    answers = [
        (
            Record(name, descriptions=(descriptions, tags)),
            Classification(tuple(_ranked(ontology, ranking and ranking[:1])), ()),
        )
        for _, name, ranking, descriptions, tags in rows
    ]
    order = [rows[position].id for position in most_informative(answers)]
    doubtful = select(records.c.id).where(_IS_UNDECIDED, is_doubtful).limit(SAMPLE)
    likeliest = doubtful.order_by(records.c.probability.desc(), records.c.id)
    for place, record_id in enumerate(connection.scalars(likeliest), 1):
        order.insert(place * _DOUBTFUL_EVERY - 1, record_id)
    return order


def _ranked(ontology: Ontology, ranking: list[tuple[str, float]] | None) -> list[Match]:
    return [
        Match(concept_id, ontology[concept_id].label, score, "")
        for concept_id, score in ranking or ()
        if concept_id in ontology
    ]
