"""A strategy at work on the frontier: its memory, the user's preferences, and scoring again."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from whodoes.catalog import Catalog
from whodoes.catalog.dialect import among_given, listed, upsert
from whodoes.catalog.direct import Statement, Values, read, write
from whodoes.catalog.pages import unpack_links
from whodoes.catalog.properties import get_property, set_property
from whodoes.catalog.schema import courses, is_queued, pages, urls
from whodoes.crawl.frontier import FIRST, PREFERRED, Lead, own_score
from whodoes.crawl.scope import Pattern
from whodoes.crawl.settings import CrawlSettings
from whodoes.crawl.strategies import Candidate, Learner, Strategy, Visited
from whodoes.crawl.strategies.registry import load_strategy
from whodoes.crawl.tasks import Task
from whodoes.crawl.topic import Topic
from whodoes.errors import UsageError
from whodoes.model import Link

BATCH = 60
"""The URLs that are scored again at once: of the best, of the rest in turn, and of siblings."""
LEAST_SURPRISE = 0.02
LAYOUT = 1
"""The version of the notes and memories that strategies store. Older ones are dropped."""

_MAX_SCORE = 1e8
_REORDER_BATCH = 5000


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
class Course:
    """How the crawl of one host has gone so far. The fields are the columns of `courses`."""

    pages: int = 0
    barren_run: int = 0
    barren_chain: int = 0
    surprise: float = 0
    swept_priority: float = FIRST
    swept_id: int = 0
    memory: bytes | None = None


class Steering:
    def __init__(self, settings: CrawlSettings, topic: Topic) -> None:
        self.strategy = load_strategy(settings.strategy, topic)
        self._learner = self.strategy if isinstance(self.strategy, Learner) else None
        self._preferred = [Pattern(text) for text in settings.prefer]
        self._order = [
            f"{self.strategy.name} {LAYOUT}",
            topic.ontology.fingerprint,
            *sorted(settings.prefer),
        ]

    @contextmanager
    def course(self, connection: Connection, host_id: int) -> Iterator[Course]:
        """Turn to a host. Its course is read and written inside the commit of each page."""
        course = Course(*next(iter(read(connection, _LOAD, {"host": host_id})), ()))
        if self._learner:
            self._learner.recall(course.memory)
        yield course
        course.memory = self._learner.memory() if self._learner else None
        write(connection, _SAVE, {"host_id": host_id, **vars(course)})

    def judge(
        self, strategy: Strategy, page: Visited | None, found: Sequence[tuple[dict[str, Any], Lead]]
    ) -> list[bool]:
        """Set the priority and the notes in each URL's row. Return which are settled."""
        candidates = [
            Candidate(lead.link, row["depth"], own_score(row["priority"]) or None, row["notes"])
            for row, lead in found
        ]
        priorities = self._priorities(strategy, candidates, page)
        for (row, _), candidate, priority in zip(found, candidates, priorities, strict=True):
            before, row["notes"] = row["priority"], candidate.notes
            row["priority"] = _with_standing(
                priority, before, highest=strategy is not self._learner
            )
        return [candidate.settled for candidate in candidates]

    def learn(self, course: Course, page: Visited) -> None:
        course.pages += 1
        if self._learner:
            course.surprise += max(self._learner.learn(page), LEAST_SURPRISE)

    def reconsider(self, connection: Connection, course: Course, task: Task, *, paid: bool) -> None:
        """Score a few batches again, if enough has been learned. The queue's size plays no part."""
        if course.surprise < 1:
            return
        course.surprise = 0
        keys = {"host": task.host_id, "at": course.swept_priority, "after": course.swept_id}
        rows = _queued(connection, _EQUAL, keys)
        if len(rows) < BATCH:
            rows = [*rows, *_queued(connection, _BELOW, keys)][:BATCH]
        more = len(rows) == BATCH
        course.swept_priority, course.swept_id = (
            (rows[-1].priority, rows[-1].id) if more else (FIRST, 0)
        )
        rows += _queued(connection, _QUEUE, keys)
        if paid and (parent := read(connection, _OUT_LINKS, {"page": task.parent_id})):
            siblings = [url_id for url_id in unpack_links(parent[0][0]) if url_id > task.id]
            rows += _queued(connection, _AMONG, {"ids": listed(siblings[:BATCH])})
        rows = list({row.id: row for row in rows}.values())
        candidates = [_candidate(row, row.notes) for row in rows]
        priorities = self._priorities(self.strategy, candidates, None) if rows else []
        changes = [
            {"url_id": row.id, "priority": priority, "notes": candidate.notes}
            for row, candidate, score in zip(rows, candidates, priorities, strict=True)
            if abs((priority := _with_standing(score, row.priority)) - row.priority)
            > 0.02 * own_score(priority)
        ]
        write(connection, _SET, *changes)

    def reorder(self, catalog: Catalog) -> None:
        """Score every known URL again if the strategy, the ontology or the preferences are new."""
        with catalog.writing() as connection:
            if (before := get_property(connection, "order") or [None] * 2) == self._order:
                return
            # While this is under way, no order holds. So a kill makes the next run start over.
            set_property(connection, "order", None)
            if not (same_lessons := before[:2] == self._order[:2]):
                connection.execute(update(courses).values(memory=None))
                # These are not scored again, and another strategy could not read their notes.
                skipped = (urls.c.priority >= FIRST / 2) | urls.c.host_id.is_(None)
                noted = update(urls).where(skipped, urls.c.notes.is_not(None))
                connection.execute(noted.values(notes=None))
            if before[1] != self._order[1]:
                connection.execute(update(courses).values(barren_run=0, barren_chain=0))
        batch = _LINKS.add_columns(urls.c.host_id).order_by(urls.c.id).limit(_REORDER_BATCH)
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
                    with self.course(connection, host_id):
                        self._reorder(connection, its_rows, keep=same_lessons)
            after = rows[-1].id

    def _reorder(self, connection: Connection, rows: list[Any], *, keep: bool) -> None:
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
            score + PREFERRED * any(pattern.describes(c.link) for pattern in self._preferred)
            for score, c in zip(scores, candidates, strict=True)
        ]


def _queued(connection: Connection, query: Statement, values: Values) -> list[_Queued]:
    return list(map(_Queued._make, read(connection, query, values)))


def _candidate(row: Any, notes: bytes | None) -> Candidate:
    return Candidate(Link(row.url, row.anchor), row.depth, own_score(row.priority), notes)


def _with_standing(priority: float, before: float, *, highest: bool = False) -> float:
    """Change a URL's score. One that was preferred, or due first, stays so."""
    score, old = own_score(priority), own_score(before)
    return max(priority - score, before - old) + (max(score, old) if highest else score)
