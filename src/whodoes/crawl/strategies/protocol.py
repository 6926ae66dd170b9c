"""The interface of link strategies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from whodoes.model import Link, Record

if TYPE_CHECKING:
    from whodoes.text.vectors import Matrix

STRATEGY_NAMES = ("focused", "breadth", "depth", "pagerank")


@dataclass(slots=True)
class Candidate:
    """A link to a page that is in scope and not yet fetched."""

    link: Link
    depth: int
    score: float | None = None
    """The URL's previous score, if it has one."""
    notes: bytes | None = None
    """Bytes for the strategy's own use. They are stored with the URL."""
    settled: bool = False
    """Set this if more links to the URL would change nothing. It saves looking them up."""


@dataclass(frozen=True, slots=True)
class Visited:
    """A page that has just been requested. One that failed has only its first fields."""

    url: str
    depth: int
    step: int
    """How many pages of its host came before it."""
    score: float = 0
    """The score that its URL had in the queue. `notes` are that URL's notes."""
    notes: bytes | None = None
    barren: int = 0
    """Consecutive off-topic pages with no new record on the path here, this one included."""
    topic: float = 0
    """How well its text fits the ontology, from 0 to 1."""
    records: int = 0
    matched: int = 0
    new_records: int = 0
    new_matched: int = 0
    completed: int = 0
    """Known, matched records to which this page added details."""
    link_count: int = 0
    prose: int = 0
    """The length of its opening text, without menus and links."""
    next_url: str | None = None
    is_company: bool = False
    """Whether it is a page of a business's own site."""
    is_doubtful: bool = False
    """Whether its only record is new and has no contacts, like an article taken for a profile."""
    profiles: Mapping[str, bool | None] = field(default_factory=dict)
    """For each record's profile URL, whether the record matched; None if it has no description."""
    vector: "Matrix | None" = None
    """The embedding of its text."""


def is_doubtful(records: Sequence[Record]) -> bool:
    """Whether these are a single record with no contacts, which may be a misread article."""
    if len(records) != 1:
        return False
    [record] = records
    place = record.address and (record.address.locality or record.address.postcode)
    return not (place or record.phones or record.emails or record.website or record.operations)


class Strategy(Protocol):
    """Orders each host's queue. Among equals, the URL that was found first goes first."""

    @property
    def name(self) -> str:
        """A crawl that resumes under another name scores its queue again."""

    def score(self, candidates: Sequence[Candidate], page: Visited | None) -> Sequence[float]:
        """Return a number from 0 to 100 million for each. A URL keeps its highest.

        `page` holds the links. It is None for the URLs of a sitemap or of the stored queue.
        """


@runtime_checkable
class Learner(Strategy, Protocol):
    """A strategy that learns during the crawl. A URL keeps its latest score, not its highest."""

    def recall(self, memory: bytes | None) -> None:
        """Load a host's state, as `memory` last returned it. None means a new host."""

    def learn(self, page: Visited) -> float:
        """Learn from a page and return the surprise, a measure of prediction error.

        Whenever the surprise adds up to 1, part of the queue is scored again.
        """

    def memory(self) -> bytes:
        """Serialise the state for the current host. It is committed with each page."""
