"""What an exporter is, and the selection of records that it is given."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import BinaryIO, Literal

from sqlalchemy import ColumnElement, Connection, select

from whodoes.catalog import Entry
from whodoes.catalog.digests import key_of
from whodoes.catalog.entries import count_where, entries_where, read_entries
from whodoes.catalog.providers import Provider
from whodoes.catalog.providers.queries import count_providers, providers_where, read_providers
from whodoes.catalog.schema import runs
from whodoes.search.branches import BranchChoice

By = Literal["record", "provider"]

_BATCH = 500


@dataclass(frozen=True)
class Selection:
    """What to export. Iterating yields records as `Entry`, or providers, in constant memory."""

    connection: Connection
    by: By
    condition: ColumnElement[bool]
    """On `records`. A provider is selected, with all its records, if one of them meets it."""
    page_condition: ColumnElement[bool]
    order: Sequence[int] | None = None
    """All the records that meet the condition, if they are not to be sorted by id."""
    branch: BranchChoice = field(default_factory=BranchChoice)
    """Which of several addresses a business is listed by."""
    asked: Sequence[tuple[str, str]] = ()
    """The query and the filters, each with a label."""

    def __iter__(self) -> Iterator[Entry | Provider]:
        return map(self.branch.applied_to, self._stored())

    def _stored(self) -> Iterator[Entry | Provider]:
        if self.order is not None:
            return self._in_order(self.order)
        if self.by == "record":
            return entries_where(self.connection, self.condition)
        return (provider for provider, _ in providers_where(self.connection, self.condition))

    @cached_property
    def size(self) -> int:
        count = count_where if self.by == "record" else count_providers
        return count(self.connection, self.condition)

    def _in_order(self, ids: Sequence[int]) -> Iterator[Entry | Provider]:
        read = read_entries if self.by == "record" else read_providers
        written = set()
        for start in range(0, len(ids), _BATCH):
            for item in read(self.connection, ids[start : start + _BATCH]):
                if item.id not in written:
                    written.add(item.id)
                    yield item


@dataclass(frozen=True, slots=True)
class Exporter:
    """A file format that a catalog can be written in."""

    label: str
    """Its name in the web app's menu."""
    extension: str
    """Without the dot."""
    media_type: str
    write: Callable[[Selection, BinaryIO], int]
    """Writes the file, and returns the number of records, providers or pages in it."""
    _: KW_ONLY
    is_binary: bool = False
    """If so, it is never written to a terminal."""
    of_pages: bool = False
    """Whether it holds the stored pages, and not records or providers."""

    def unit(self, by: By) -> str:
        """Return what `write` counts."""
        return "page" if self.of_pages else by


def catalog_mark(connection: Connection) -> str:
    """Return an identifier of this catalog: a digest of the time of its first run."""
    begun = connection.scalar(select(runs.c.started_at).order_by(runs.c.id).limit(1))
    return f"{key_of(repr(begun)) % 2**48:012x}"


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
