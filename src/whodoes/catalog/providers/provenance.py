"""Where each of a provider's facts and concepts came from, and when."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, exists, select

from whodoes.catalog import Entry
from whodoes.catalog.decisions import ON_FIELDS
from whodoes.catalog.field_edits import PERSON
from whodoes.catalog.providers.provider import Provider
from whodoes.catalog.schema import decisions, history, pages, records, sightings, urls
from whodoes.catalog.serialization import load_record
from whodoes.model import FIELDS, Record, without_folders

MAX_RECORDS, MAX_SIGHTINGS = 100, 1000
"""How much of a large provider is traced."""


@dataclass(frozen=True, slots=True)
class Source:
    """A page that showed something, or a person who decided it."""

    record_id: int
    how: str | None
    """The kind of evidence, the matcher, or "person"."""
    recorded_at: float | None
    """When the page was last fetched, or the decision made."""
    url: str | None = None
    page_id: int | None = None
    author: str | None = None
    """Who decided it, if that is known."""


@dataclass(frozen=True, slots=True)
class Fact:
    """One value of a field, as text."""

    value: str
    sources: Sequence[Source]


@dataclass(frozen=True, slots=True)
class Service:
    """The provider's best match with a concept."""

    id: str
    label: str
    score: float
    evidence: dict[str, Any]
    sources: Sequence[Source]


@dataclass(frozen=True, slots=True)
class Provenance:
    fields: dict[str, list[Fact]]
    """The field "address" has a fact for each branch, in their order."""
    concepts: list[Service]
    records: dict[int, Source]
    vanished: bool
    """Whether no page shows it any more."""


def trace(connection: Connection, provider: Provider) -> Provenance:
    entries = provider.entries[:MAX_RECORDS]
    origin = _Origins(connection, [entry.id for entry in entries])
    fields: dict[str, list[Fact]] = {}
    for name in (name for name, spec in FIELDS.items() if spec.section):
        sources = defaultdict(list)
        for entry in entries:
            for value in _texts(entry.record, name):
                sources[value].append(origin.of_value(entry, name, value))
        shown = _texts(provider.record, name)
        if name == "address":
            shown = [branch.address.text for branch in provider.branches]
        fields[name] = [Fact(value, sources[value]) for value in shown]
    matched = defaultdict(list)
    pairs = ((entry, match) for entry in entries for match in entry.matches)
    for entry, match in sorted(pairs, key=lambda pair: (-pair[1].rank, -pair[1].score)):
        matched[match.concept_id].append(origin.of(entry, match.matcher, match.concept_id))
    concepts = [
        Service(m.concept_id, m.label, m.score, dict(m.evidence), matched[m.concept_id])
        for m in provider.matches
    ]
    shown_by_a_page = ~records.c.vanished | records.c.doubtful
    on_a_page = exists().where(records.c.id.in_([entry.id for entry in entries]), shown_by_a_page)
    origins = {entry.id: origin.of(entry) for entry in entries}
    return Provenance(fields, concepts, origins, not connection.scalar(select(on_a_page)))


def _texts(record: Record, name: str) -> list[str]:
    further = record.offices[1:] if name == "address" else ()
    return [*FIELDS[name].texts(getattr(record, name)), *(x.address.text for x in further)]


class _Origins:
    """The pages that show some records, and who decided what about them."""

    def __init__(self, connection: Connection, ids: Sequence[int]) -> None:
        self._seen = defaultdict(list)
        for row in connection.execute(
            select(*sightings.c["record_id", "page_id", "fields"], pages.c.fetched_at, urls.c.url)
            .select_from(sightings.join(pages).join(urls))
            .where(sightings.c.record_id.in_(ids))
            .order_by(sightings.c.gone, sightings.c.page_id)
            .limit(MAX_SIGHTINGS)
        ):
            self._seen[row.record_id].append((load_record(row.fields), row))
        query = (
            select(*decisions.c["record_id", "subject", "made_at"], history.c.author)
            .join_from(decisions, history, history.c.id == decisions.c.step_id)
            .where(decisions.c.record_id.in_(ids), ~decisions.c.undone)
            .where(decisions.c.verdict.in_(("accept", *ON_FIELDS)))
        )
        self._decided: dict[tuple[int | None, str], Any] = {}
        for row in connection.execute(query.order_by(decisions.c.id)):
            self._decided[row.record_id, row.subject] = self._decided[None, row.subject] = row

    def of(self, entry: Entry, how: str | None = None, subject: str = "") -> Source:
        """Return the decision about the subject if a person made one, or else the main page."""
        if how == PERSON:
            said = self._decided.get((entry.id, subject)) or self._decided.get((None, subject))
            return Source(entry.id, how, said and said.made_at, author=said and said.author)
        rows = [row for _, row in self._seen[entry.id]]
        if row := max(rows, key=lambda row: row.url == entry.record.url, default=None):
            return Source(entry.id, how, row.fetched_at, without_folders(row.url), row.page_id)
        return Source(entry.id, how, None, entry.record.shown_url)

    def of_value(self, entry: Entry, field: str, value: str) -> Source:
        showing = [pair for pair in self._seen[entry.id] if value in _texts(pair[0], field)]
        if not showing:
            return self.of(entry, entry.record.found_by.get(field), field)
        record, row = max(showing, key=lambda pair: pair[1].url == entry.record.url)
        how, url = record.found_by.get(field), without_folders(row.url)
        return Source(entry.id, how, row.fetched_at, url, row.page_id)
