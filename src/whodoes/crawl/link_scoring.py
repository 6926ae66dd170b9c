"""Applying a link strategy to the frontier: scoring new links, and rescoring as it learns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from whodoes.catalog import Catalog
from whodoes.catalog.pages import unpack_links
from whodoes.catalog.properties import get_property, set_property
from whodoes.catalog.schema import courses, is_queued, pages, urls
from whodoes.catalog.sql import Statement, Values, among_given, listed, read, upsert, write
from whodoes.crawl.frontier import FIRST, PREFERRED_BOOST, FoundUrl, strategy_score
from whodoes.crawl.scope import Pattern
from whodoes.crawl.settings import CrawlSettings
from whodoes.crawl.strategies import Candidate, Learner, Strategy, Visited
from whodoes.crawl.strategies.registry import load_strategy
from whodoes.crawl.tasks import Task
from whodoes.crawl.topic import Topic
from whodoes.errors import UsageError
from whodoes.model import Link

BATCH = 60
"""The size of each group that `rescore_some` takes from the queue."""
MIN_SURPRISE = 0.02
"""The minimum surprise counted for a page, so that rescoring happens at least every 50 pages."""
FORMAT_VERSION = 1
"""The format version of the strategies' stored notes and memory. Older data is dropped."""

_MAX_SCORE = 1e8
_RESCORE_BATCH = 5000


class _Queued(NamedTuple):
    id: int
    url: str
    anchor: str
    depth: int
    priority: float
    notes: bytes | None


_LINKS = select(*urls.c[_Queued._fields]).where(urls.c.kind == "page", urls.c.priority < FIRST / 2)
_QUEUE = (
    _LINKS.where(urls.c.host_id == bindparam("host"), is_queued, urls.c.priority >= 0)
    .order_by(urls.c.priority.desc(), urls.c.id)
    .limit(BATCH)
)
_EQUAL = _QUEUE.where(urls.c.priority == bindparam("at"), urls.c.id > bindparam("after"))
_BELOW = _QUEUE.where(urls.c.priority < bindparam("at"))
_AMONG = _LINKS.where(among_given(urls.c.id, "ids"), is_queued)
_AMONG = _AMONG.where(urls.c.priority >= 0).order_by(urls.c.id)
_OUT_LINKS = select(pages.c.links).where(pages.c.id == bindparam("page"))
_SET = update(urls).where(urls.c.id == bindparam("url_id"))
_LOAD = select(*courses.c[1:]).where(courses.c.host_id == bindparam("host"))
_SAVE = upsert(courses)
_SAVE = _SAVE.on_conflict_do_update(
    index_elements=["host_id"], set_=dict(_SAVE.excluded.items()[1:])
)


@dataclass
class HostState:
    """The crawl state of one host. The fields are the columns of the `courses` table."""

    pages: int = 0
    barren_run: int = 0
    """This and `barren_chain` are the counters of `stopping_rule`."""
    barren_chain: int = 0
    surprise: float = 0
    """The strategy's prediction error, summed since the last rescoring."""
    swept_priority: float = FIRST
    """With `swept_id`, the cursor of the rescoring sweep through the queue."""
    swept_id: int = 0
    memory: bytes | None = None
    """The strategy's serialised model for this host."""
    sample: str | None = None
    """A serialised `sampling.Sample`."""


class LinkScorer:
    """Turns a strategy's scores and the user's `prefer` patterns into URL priorities."""

    def __init__(self, settings: CrawlSettings, topic: Topic) -> None:
        self.strategy = load_strategy(settings.strategy, topic)
        self._learner = self.strategy if isinstance(self.strategy, Learner) else None
        self._preferred = [Pattern(text) for text in settings.prefer]
        self._order = [
            f"{self.strategy.name} {FORMAT_VERSION}",
            topic.ontology.fingerprint,
            *sorted(settings.prefer),
        ]

    @contextmanager
    def host_state(self, connection: Connection, host_id: int) -> Iterator[HostState]:
        """Load a host's state and the strategy's model for it, and save both after the block."""
        host_state = HostState(*next(iter(read(connection, _LOAD, {"host": host_id})), ()))
        if self._learner:
            self._learner.recall(host_state.memory)
        yield host_state
        host_state.memory = self._learner.memory() if self._learner else None
        write(connection, _SAVE, {"host_id": host_id, **vars(host_state)})

    def score_links(
        self,
        strategy: Strategy,
        page: Visited | None,
        found: Sequence[tuple[dict[str, Any], FoundUrl]],
    ) -> list[bool]:
        """Set the priority and the notes in each URL's row. Return which are settled."""
        candidates = [
            Candidate(
                lead.link, row["depth"], strategy_score(row["priority"]) or None, row["notes"]
            )
            for row, lead in found
        ]
        priorities = self._priorities(strategy, candidates, page)
        for (row, _), candidate, priority in zip(found, candidates, priorities, strict=True):
            before, row["notes"] = row["priority"], candidate.notes
            row["priority"] = _keep_boost(priority, before, highest=strategy is not self._learner)
        return [candidate.settled for candidate in candidates]

    def learn(self, host_state: HostState, page: Visited) -> None:
        host_state.pages += 1
        if self._learner:
            host_state.surprise += max(self._learner.learn(page), MIN_SURPRISE)

    def rescore_some(
        self, connection: Connection, host_state: HostState, task: Task, *, productive: bool
    ) -> None:
        """Rescore part of the queue, once the surprise adds up to 1.

        This takes the next batch of a sweep, the top of the queue and, after a productive page, its
        sibling links. So the cost does not depend on the size of the queue.
        """
        if host_state.surprise < 1:
            return
        host_state.surprise = 0
        keys = {"host": task.host_id, "at": host_state.swept_priority, "after": host_state.swept_id}
        rows = _queued(connection, _EQUAL, keys)
        if len(rows) < BATCH:
            rows = [*rows, *_queued(connection, _BELOW, keys)][:BATCH]
        more = len(rows) == BATCH
        host_state.swept_priority, host_state.swept_id = (
            (rows[-1].priority, rows[-1].id) if more else (FIRST, 0)
        )
        rows += _queued(connection, _QUEUE, keys)
        if productive and (parent := read(connection, _OUT_LINKS, {"page": task.parent_id})):
            siblings = [url_id for url_id in unpack_links(parent[0][0]) if url_id > task.id]
            rows += _queued(connection, _AMONG, {"ids": listed(siblings[:BATCH])})
        rows = list({row.id: row for row in rows}.values())
        candidates = [_candidate(row, row.notes) for row in rows]
        priorities = self._priorities(self.strategy, candidates, None) if rows else []
        changes = [
            {"url_id": row.id, "priority": priority, "notes": candidate.notes}
            for row, candidate, score in zip(rows, candidates, priorities, strict=True)
            if abs((priority := _keep_boost(score, row.priority)) - row.priority)
            > 0.02 * strategy_score(priority)
        ]
        write(connection, _SET, *changes)

    def rescore_all(self, catalog: Catalog) -> None:
        """Score every known URL again if the strategy, the ontology or the preferences are new."""
        with catalog.writing() as connection:
            if (before := get_property(connection, "order") or [None] * 2) == self._order:
                return
            # Unset until the rescoring ends, so that the next run starts over if this one is
            # killed.
            set_property(connection, "order", None)
            if not (same_model := before[:2] == self._order[:2]):
                connection.execute(update(courses).values(memory=None))
                # These are not scored again, and another strategy could not read their notes.
                skipped = (urls.c.priority >= FIRST / 2) | urls.c.host_id.is_(None)
                noted = update(urls).where(skipped, urls.c.notes.is_not(None))
                connection.execute(noted.values(notes=None))
            if before[1] != self._order[1]:
                connection.execute(update(courses).values(barren_run=0, barren_chain=0))
        batch = _LINKS.add_columns(urls.c.host_id).order_by(urls.c.id).limit(_RESCORE_BATCH)
        after = 0
        while True:
            with catalog.writing() as connection:
                query = batch.where(urls.c.id > after, urls.c.host_id.is_not(None))
                if not (rows := connection.execute(query).all()):
                    set_property(connection, "order", self._order)
                    return
                by_host: dict[int, list[Any]] = {}
                for row in rows:
                    by_host.setdefault(row.host_id, []).append(row)
                for host_id, its_rows in by_host.items():
                    with self.host_state(connection, host_id):
                        self._rescore(connection, its_rows, keep=same_model)
            after = rows[-1].id

    def _rescore(self, connection: Connection, rows: list[Any], *, keep: bool) -> None:
        candidates = [_candidate(row, row.notes if keep else None) for row in rows]
        for candidate in candidates:
            candidate.score = candidate.score if keep else None
        priorities = self._priorities(self.strategy, candidates, None)
        changes = zip(rows, candidates, priorities, strict=True)
        connection.execute(
            _SET, [{"url_id": row.id, "priority": p, "notes": c.notes} for row, c, p in changes]
        )

    def _priorities(
        self, strategy: Strategy, candidates: Sequence[Candidate], page: Visited | None
    ) -> list[float]:
        scores = list(map(float, strategy.score(candidates, page)))
        if len(scores) != len(candidates) or not all(0 <= s <= _MAX_SCORE for s in scores):
            raise UsageError(
                f"The strategy {strategy.name!r} must give each link a score from 0 to "
                f"{_MAX_SCORE:,.0f}. Mend its `score` method."
            )
        if not self._preferred:
            return scores
        return [
            score
            + PREFERRED_BOOST * any(pattern.matches_link(c.link) for pattern in self._preferred)
            for score, c in zip(scores, candidates, strict=True)
        ]


def _queued(connection: Connection, query: Statement, values: Values) -> list[_Queued]:
    return list(map(_Queued._make, read(connection, query, values)))


def _candidate(row: Any, notes: bytes | None) -> Candidate:
    return Candidate(Link(row.url, row.anchor), row.depth, strategy_score(row.priority), notes)


def _keep_boost(priority: float, before: float, *, highest: bool = False) -> float:
    """Return a priority with the new score, keeping any `FIRST` or `PREFERRED_BOOST` boost."""
    score, old = strategy_score(priority), strategy_score(before)
    return max(priority - score, before - old) + (max(score, old) if highest else score)
