"""The URLs that a catalog knows of, and what each new link does to them. It all stays on disk."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, select, update

from whodoes.catalog.dialect import among, among_given, listed, upsert
from whodoes.catalog.direct import insert_numbered, read, write
from whodoes.catalog.pages import unpack_links
from whodoes.catalog.schema import boundaries, pages, urls
from whodoes.crawl.normalise import clean, url_key
from whodoes.crawl.registry import register_host
from whodoes.crawl.scope import MAX_URL_LENGTH, Scope
from whodoes.crawl.states import Refusal, Role, State
from whodoes.errors import CatalogBusyError
from whodoes.model import Link
from whodoes.urls import host_of

FIRST = 1e12
"""Added to the score of a seed or of the target of a redirect, to make its priority."""
PREFERRED = 1e9
"""The same, for a link that the user prefers."""

_MAX_CACHED = 50_000
_MAX_ANCHOR = 200
_BATCH = 5000
_GIVEN_UP = (Refusal.TRAP, Refusal.DRY)
# Refusals that a new link, or a new boundary, can overturn.
_REVISABLE = (Refusal.OUTSIDE, Refusal.DENIED, Refusal.TOO_DEEP, *_GIVEN_UP)

_MUTABLE = (
    "host_id",
    "parent_id",
    "anchor",
    "depth",
    "priority",
    "staleness",
    "barren",
    "notes",
    "state",
    "cause",
)
_READ = ("id", "key", *_MUTABLE)
_KNOWN = select(*urls.c[_READ]).where(among_given(urls.c.key, "keys"))
_NEW = ("key", "url", "kind", "hops", *_MUTABLE)
_UPDATE = update(urls).where(urls.c.id == bindparam("url_id"))
_IMPROVE = _UPDATE.where(urls.c.state == bindparam("was"), urls.c.depth == bindparam("was_at"))


@dataclass(slots=True)
class Lead:
    """One reason to fetch a URL."""

    link: Link
    depth: int
    priority: float = 0
    parent_id: int | None = None
    staleness: int = 0
    kind: Literal["page", "sitemap"] = "page"
    hops: int = 0
    barren: int = 0
    notes: bytes | None = None
    urgent: bool = False
    """To be judged even if the URL is settled."""

    @property
    def identity(self) -> str:
        """What is asked for as a sitemap may be linked to as a page, and is then both."""
        return self.link.url if self.kind == "page" else f"{clean(self.link.url)}#sitemap"


Judge = Callable[[Sequence[tuple[dict[str, Any], Lead]]], Sequence[bool]]
"""Scores the rows of URLs that wait, and says of each whether more leads would change nothing."""


class _Seen(NamedTuple):
    id: int
    depth: int
    staleness: int
    barren: int
    settled: bool


class Frontier:
    """One worker's view of the frontier, with a bounded cache of the URLs that it has seen."""

    def __init__(self, run_id: int, scope: Scope, site_budget: int | None) -> None:
        self.discovered = 0
        """How many URLs this worker was the first to meet."""
        self._run_id = run_id
        self._scope = scope
        self._site_budget = site_budget
        self._seen: dict[str, _Seen] = {}
        self._hosts: dict[str, int] = {}

    def clear_cache(self) -> None:
        """For when the boundary has moved, and refused URLs deserve another look."""
        self._seen.clear()

    def forget(self) -> None:
        """For when a transaction has been rolled back, with the ids that it gave out."""
        self._seen.clear()
        self._hosts.clear()

    def add(
        self, connection: Connection, leads: Sequence[Lead], judge: Judge | None = None
    ) -> list[int]:
        """Queue or refuse new URLs, and let known ones gain from their leads. Return their ids."""
        if len(self._seen) > _MAX_CACHED:
            self._seen.clear()
        news: dict[int, list[Lead]] = {}
        identities = [lead.identity for lead in leads]
        for lead, identity in zip(leads, identities, strict=True):
            seen = self._seen.get(identity)
            if (
                not (seen and seen.settled)
                or seen.depth > lead.depth
                or seen.staleness > lead.staleness
                or seen.barren > lead.barren
                or lead.priority
                or lead.urgent
            ):
                news.setdefault(url_key(identity), []).append(lead)
        keys = list(news)
        for start in range(0, len(keys), _BATCH):
            self._add(connection, {key: news[key] for key in keys[start : start + _BATCH]}, judge)
        return [self._seen[identity].id for identity in identities]

    def _add(
        self, connection: Connection, news: dict[int, list[Lead]], judge: Judge | None
    ) -> None:
        known = read(connection, _KNOWN, {"keys": listed(news)})
        stored = {row[1]: dict(zip(_READ, row, strict=True)) for row in known}
        rows = {
            key: self._row(connection, key, stored.get(key), leads) for key, leads in news.items()
        }
        waiting = [(row, news[key][0]) for key, row in rows.items() if _may_be_fetched(row)]
        answers = judge(waiting) if judge and waiting else [False] * len(waiting)
        settled = {row["key"]: answer for (row, _), answer in zip(waiting, answers, strict=True)}
        if changed := [(old, rows[key]) for key, old in stored.items() if rows[key] != old]:
            _store_changes(connection, changed)
        added = [row for key, row in rows.items() if key not in stored]
        ids = insert_numbered(connection, urls, _NEW, list(map(itemgetter(*_NEW), added)))
        for row, url_id in zip(added, ids, strict=True):
            row["id"] = url_id
        self.discovered += len(added)
        for key, row in rows.items():
            done = row["state"] not in (State.QUEUED, State.REFUSED)
            staleness, barren = (0, 0) if done else (row["staleness"], row["barren"])
            seen = _Seen(row["id"], row["depth"], staleness, barren, settled.get(key, True))
            for lead in news[key]:
                self._seen[lead.identity] = seen
        if self._scope.max_depth is not None:
            nearer = [key for key, old in stored.items() if rows[key]["depth"] < old["depth"]]
            self._pass_depth_on(connection, {rows[key]["id"]: rows[key]["depth"] for key in nearer})

    def _row(
        self, connection: Connection, key: int, old: dict[str, Any] | None, leads: list[Lead]
    ) -> dict[str, Any]:
        first = leads[0]
        row = dict(old) if old else _new_row(key, first)
        for lead in leads:
            _improve(row, lead)
        if not old or (row["cause"] in _REVISABLE and not _still_trapped(old, row)):
            row |= self._verdict(connection, clean(first.link.url), row["depth"], first.kind)
        return row

    def _verdict(self, connection: Connection, url: str, depth: int, kind: str) -> dict[str, Any]:
        refusal = self._scope.refusal(url, depth, sitemap=kind == "sitemap")
        ours = refusal not in (Refusal.OUTSIDE, Refusal.FORGOTTEN)
        return {
            "host_id": self._host_id(connection, url) if ours else None,
            "state": State.REFUSED if refusal else State.QUEUED,
            "cause": refusal,
        }

    def _host_id(self, connection: Connection, url: str) -> int:
        if (host := host_of(url)) not in self._hosts:
            site_id, self._hosts[host] = register_host(connection, url)
            self.allow_site(connection, site_id)
        return self._hosts[host]

    def allow_site(self, connection: Connection, site_id: int) -> None:
        """Let the run work on a site, if it does not already."""
        row = {"run_id": self._run_id, "site_id": site_id, "budget": self._site_budget}
        statement = upsert(boundaries).values(role=Role.ALLOWED, **row)
        connection.execute(statement.on_conflict_do_nothing())

    def _pass_depth_on(self, connection: Connection, nearer: dict[int, int]) -> None:
        """A shorter way to a stored page is a shorter way to all that it links to."""
        while nearer:
            page_id, depth = nearer.popitem()
            packed = connection.scalar(select(pages.c.links).where(pages.c.id == page_id))
            if packed:
                moved = connection.execute(
                    update(urls)
                    .where(among(urls.c.id, unpack_links(packed)), urls.c.depth > depth + 1)
                    .values(depth=depth + 1)
                    .returning(*urls.c["id", "url", "kind", "depth", "cause"])
                ).all()
                self._revise(connection, (row for row in moved if row.cause == Refusal.TOO_DEEP))
                nearer.update((row.id, row.depth) for row in moved)

    def reconsider(self, connection: Connection) -> None:
        """Look again at all that an earlier boundary or depth limit refused."""
        query = (
            select(*urls.c["id", "url", "kind", "depth", "cause"])
            .where(urls.c.cause.in_(_REVISABLE))
            .order_by(urls.c.id)
            .limit(_BATCH)
        )
        after = 0
        while rows := connection.execute(query.where(urls.c.id > after)).all():
            self._revise(connection, rows)
            after = rows[-1].id

    def _revise(self, connection: Connection, rows: Iterable[Any]) -> None:
        for row in rows:
            verdict = self._verdict(connection, row.url, row.depth, row.kind)
            if verdict["cause"] not in (row.cause, Refusal.OUTSIDE):
                connection.execute(_UPDATE, {"url_id": row.id, **verdict})


def _store_changes(connection: Connection, changed: Sequence[tuple[dict[str, Any], ...]]) -> None:
    """A URL on another site may have been fetched since it was read. That must not be undone."""
    changes = [
        {"url_id": old["id"], "was": old["state"], "was_at": old["depth"]}
        | {name: new[name] for name in _MUTABLE}
        for old, new in changed
    ]
    if write(connection, _IMPROVE, *changes) < len(changes):
        raise CatalogBusyError("Two workers changed the same URL. Run this again.")


def _new_row(key: int, lead: Lead) -> dict[str, Any]:
    return {
        "key": key,
        "url": clean(lead.link.url)[: MAX_URL_LENGTH + 1],
        "kind": lead.kind,
        "parent_id": lead.parent_id,
        "anchor": lead.link.anchor[:_MAX_ANCHOR],
        "depth": lead.depth,
        "priority": lead.priority,
        "staleness": lead.staleness,
        "barren": lead.barren,
        "notes": lead.notes,
        "hops": lead.hops,
        "state": State.QUEUED,
    }


def _improve(row: dict[str, Any], lead: Lead) -> None:
    if lead.priority >= FIRST:
        row["priority"] = max(row["priority"], lead.priority)
    if row["state"] == State.QUEUED:
        row["anchor"] = max(row["anchor"], lead.link.anchor[:_MAX_ANCHOR], key=len)
    if lead.depth < row["depth"]:
        row.update(depth=lead.depth, parent_id=lead.parent_id)
    row["staleness"] = min(row["staleness"], lead.staleness)
    row["barren"] = min(row["barren"], lead.barren)


def _still_trapped(old: dict[str, Any], row: dict[str, Any]) -> bool:
    same_way = row["staleness"] == old["staleness"] and row["barren"] == old["barren"]
    return old["cause"] in _GIVEN_UP and same_way


def _may_be_fetched(row: dict[str, Any]) -> bool:
    """A URL that keeps failing has been put last, and stays there."""
    waits = row["state"] == State.QUEUED or row["cause"] in (Refusal.TOO_DEEP, *_GIVEN_UP)
    return waits and bool(row["priority"] >= 0)


def own_score(priority: float) -> float:
    """Return the strategy's part of a priority."""
    return max(priority, 0) % PREFERRED


def mark(connection: Connection, url_id: int, **values: Any) -> None:
    connection.execute(_UPDATE, {"url_id": url_id, **values})


def requeue(connection: Connection, *conditions: ColumnElement[bool]) -> None:
    """Give URLs a fresh start."""
    fresh = {"cause": None, "attempts": 0, "hops": 0, "ask_again": False}
    connection.execute(update(urls).where(*conditions).values(state=State.QUEUED, **fresh))


def follow_redirects(connection: Connection, url_id: int) -> list[Any]:
    """Return the rows of a URL and of those that it is known to redirect to, in order."""
    chain: dict[int, Any] = {}
    next_id: int | None = url_id
    while next_id is not None and next_id not in chain:
        if not (row := connection.execute(select(urls).where(urls.c.id == next_id)).first()):
            break
        chain[row.id] = row
        next_id = None if row.state == State.DUPLICATE else row.same_as
    return list(chain.values())
