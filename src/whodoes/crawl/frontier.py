"""The URL frontier, stored in the `urls` table: adding links, deduplicating and requeueing."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, select, update

from whodoes.catalog.pages import unpack_links
from whodoes.catalog.schema import boundaries, pages, urls
from whodoes.catalog.sql import among, among_given, insert_numbered, listed, read, upsert, write
from whodoes.crawl.ids import register_host, register_sitemap_host
from whodoes.crawl.normalise import clean, url_key
from whodoes.crawl.scope import MAX_URL_LENGTH, Scope
from whodoes.crawl.states import Refusal, Role, State
from whodoes.errors import CatalogBusyError
from whodoes.model import Link
from whodoes.urls import host_of

FIRST = 1e12
"""The priority boost for seeds and redirect targets, added to the strategy's score."""
PREFERRED_BOOST = 1e9
"""The priority boost for links that match a `prefer` pattern."""

_MAX_CACHED = 20_000
_MAX_ANCHOR = 200
_BATCH = 5000
_PRUNED = (Refusal.TRAP, Refusal.DRY, Refusal.SAMPLED)
# Refusals that are checked again when a new link is found or the scope changes.
_RECHECKED = (Refusal.OUTSIDE, Refusal.DENIED, Refusal.TOO_DEEP, *_PRUNED)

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
_COLUMNS = ("id", "key", *_MUTABLE)
_KNOWN = select(*urls.c[_COLUMNS]).where(among_given(urls.c.key, "keys"))
_NEW = ("key", "url", "kind", "hops", *_MUTABLE)
_BY_ID = select(urls).where(urls.c.id == bindparam("url_id"))
_UPDATE = update(urls).where(urls.c.id == bindparam("url_id"))
_UPDATE_IF_UNCHANGED = _UPDATE.where(
    urls.c.state == bindparam("was"), urls.c.depth == bindparam("was_at")
)


@dataclass(slots=True)
class FoundUrl:
    """One discovery of a URL: by a link, a seed, a redirect or a sitemap entry."""

    link: Link
    depth: int
    priority: float = 0
    parent_id: int | None = None
    staleness: int = 0
    kind: Literal["page", "sitemap"] = "page"
    hops: int = 0
    barren: int = 0
    notes: bytes | None = None
    rescore: bool = False
    """Score the URL again even if it is settled."""
    sitemap_of: int | None = None
    """The site that names this sitemap, which may then be read from any host."""
    is_list: bool = False
    """Whether it is a document that its link announces as a list of businesses."""

    @property
    def identity(self) -> str:
        """The deduplication key. One URL can be queued both as a page and as a sitemap."""
        return self.link.url if self.kind == "page" else f"{clean(self.link.url)}#sitemap"


ScoreLinks = Callable[[Sequence[tuple[dict[str, Any], FoundUrl]]], Sequence[bool]]
"""Sets the priority in each URL's row, and returns whether each is settled.

A URL is settled when further links to it would not change its score.
"""


class _CachedUrl(NamedTuple):
    id: int
    depth: int
    staleness: int
    barren: int
    settled: bool


class Frontier:
    """One worker's view of the frontier, with a bounded cache of the URLs that it has seen."""

    def __init__(self, run_id: int, scope: Scope, site_budget: int | None) -> None:
        self.discovered = 0
        """The number of new URLs that this worker has added."""
        self._run_id = run_id
        self._scope = scope
        self._site_budget = site_budget
        self._seen: dict[str, _CachedUrl] = {}
        self._hosts: dict[tuple[str, str], int] = {}

    def clear_cache(self) -> None:
        """Call when the scope changes, and after a rollback, which may have invalidated the ids."""
        self._seen.clear()
        self._hosts.clear()

    def add(
        self, connection: Connection, leads: Sequence[FoundUrl], judge: ScoreLinks | None = None
    ) -> list[int]:
        """Queue or refuse new URLs, and update known ones. Return the URL id for each lead."""
        if len(self._seen) > _MAX_CACHED:
            self._seen.clear()
        by_key: dict[int, list[FoundUrl]] = {}
        identities = [lead.identity for lead in leads]
        for lead, identity in zip(leads, identities, strict=True):
            seen = self._seen.get(identity)
            if (
                not (seen and seen.settled)
                or seen.depth > lead.depth
                or seen.staleness > lead.staleness
                or seen.barren > lead.barren
                or lead.priority
                or lead.rescore
                or lead.is_list
            ):
                by_key.setdefault(url_key(identity), []).append(lead)
        keys = list(by_key)
        for start in range(0, len(keys), _BATCH):
            self._add(connection, {key: by_key[key] for key in keys[start : start + _BATCH]}, judge)
        return [self._seen[identity].id for identity in identities]

    def _add(
        self, connection: Connection, by_key: dict[int, list[FoundUrl]], judge: ScoreLinks | None
    ) -> None:
        known = read(connection, _KNOWN, {"keys": listed(by_key)})
        stored = {row[1]: dict(zip(_COLUMNS, row, strict=True)) for row in known}
        rows = {
            key: self._row(connection, key, stored.get(key), leads) for key, leads in by_key.items()
        }
        waiting = [(row, by_key[key][0]) for key, row in rows.items() if _may_be_fetched(row)]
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
            seen = _CachedUrl(row["id"], row["depth"], staleness, barren, settled.get(key, True))
            for lead in by_key[key]:
                self._seen[lead.identity] = seen
        if self._scope.max_depth is not None:
            shallower = [key for key, old in stored.items() if rows[key]["depth"] < old["depth"]]
            self._propagate_depth(
                connection, {rows[key]["id"]: rows[key]["depth"] for key in shallower}
            )

    def _row(
        self, connection: Connection, key: int, old: dict[str, Any] | None, leads: list[FoundUrl]
    ) -> dict[str, Any]:
        first = leads[0]
        row = dict(old) if old else _new_row(key, first)
        for lead in leads:
            _merge_lead(row, lead)
        as_list = any(lead.is_list for lead in leads)
        is_announced = as_list and row.get("cause") == Refusal.NOT_A_PAGE
        if not old or is_announced or (row["cause"] in _RECHECKED and not _stays_pruned(old, row)):
            url = clean(first.link.url)
            row |= self._check_scope(connection, url, row["depth"], first.kind, as_list)
            if first.sitemap_of and row["cause"] == Refusal.OUTSIDE and self._scope.sitemaps:
                host_id = register_sitemap_host(connection, first.link.url, first.sitemap_of)
                row |= {"host_id": host_id, "state": State.QUEUED, "cause": None}
        return row

    def _check_scope(
        self, connection: Connection, url: str, depth: int, kind: str, as_list: bool = False
    ) -> dict[str, Any]:
        """Return the host, state and cause of refusal that the scope gives a URL."""
        refusal = self._scope.refusal(url, depth, sitemap=kind == "sitemap", as_list=as_list)
        in_scope = refusal not in (Refusal.OUTSIDE, Refusal.FORGOTTEN)
        return {
            "host_id": self._host_id(connection, url) if in_scope else None,
            "state": State.REFUSED if refusal else State.QUEUED,
            "cause": refusal,
        }

    def _host_id(self, connection: Connection, url: str) -> int:
        if (host := (host_of(url), self._scope.part_of(url))) not in self._hosts:
            site_id, self._hosts[host] = register_host(connection, url, self._scope.domains)
            self.allow_site(connection, site_id)
        return self._hosts[host]

    def allow_site(self, connection: Connection, site_id: int) -> None:
        """Add a site to the run, unless it is already part of it."""
        row = {"run_id": self._run_id, "site_id": site_id, "budget": self._site_budget}
        statement = upsert(boundaries).values(role=Role.ALLOWED, **row)
        connection.execute(statement.on_conflict_do_nothing())

    def _propagate_depth(self, connection: Connection, shallower: dict[int, int]) -> None:
        """Propagate the reduced depth of stored pages to the URLs that they link to."""
        while shallower:
            page_id, depth = shallower.popitem()
            packed = connection.scalar(select(pages.c.links).where(pages.c.id == page_id))
            if packed:
                moved = connection.execute(
                    update(urls)
                    .where(among(urls.c.id, unpack_links(packed)), urls.c.depth > depth + 1)
                    .values(depth=depth + 1)
                    .returning(*urls.c["id", "url", "kind", "depth", "cause"])
                ).all()
                self._recheck(connection, (row for row in moved if row.cause == Refusal.TOO_DEEP))
                shallower.update((row.id, row.depth) for row in moved)

    def recheck_refused(self, connection: Connection) -> None:
        """Check URLs that an earlier run refused against the current scope and depth limit."""
        query = (
            select(*urls.c["id", "url", "kind", "depth", "cause"])
            .where(urls.c.cause.in_(_RECHECKED))
            .order_by(urls.c.id)
            .limit(_BATCH)
        )
        after = 0
        while rows := connection.execute(query.where(urls.c.id > after)).all():
            self._recheck(connection, rows)
            after = rows[-1].id

    def _recheck(self, connection: Connection, rows: Iterable[Any]) -> None:
        for row in rows:
            checked = self._check_scope(connection, row.url, row.depth, row.kind)
            if checked["cause"] not in (row.cause, Refusal.OUTSIDE):
                connection.execute(_UPDATE, {"url_id": row.id, **checked})


def _store_changes(connection: Connection, changed: Sequence[tuple[dict[str, Any], ...]]) -> None:
    """Update URL rows with optimistic locking, since another worker may have fetched one."""
    changes = [
        {"url_id": old["id"], "was": old["state"], "was_at": old["depth"]}
        | {name: new[name] for name in _MUTABLE}
        for old, new in changed
    ]
    if write(connection, _UPDATE_IF_UNCHANGED, *changes) < len(changes):
        raise CatalogBusyError("Two workers changed the same URL. Run this again.")


def _new_row(key: int, lead: FoundUrl) -> dict[str, Any]:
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


def _merge_lead(row: dict[str, Any], lead: FoundUrl) -> None:
    """Update a URL's row with whatever is better in this lead: priority, anchor, depth, counts."""
    if lead.priority >= FIRST:
        row["priority"] = max(row["priority"], lead.priority)
    if row["state"] == State.QUEUED:
        row["anchor"] = max(row["anchor"], lead.link.anchor[:_MAX_ANCHOR], key=len)
    if lead.depth < row["depth"]:
        row.update(depth=lead.depth, parent_id=lead.parent_id)
    row["staleness"] = min(row["staleness"], lead.staleness)
    row["barren"] = min(row["barren"], lead.barren)


def _stays_pruned(old: dict[str, Any], row: dict[str, Any]) -> bool:
    """Whether a URL refused by a trap or stopping rule has gained no better path since."""
    same_path = row["staleness"] == old["staleness"] and row["barren"] == old["barren"]
    return old["cause"] in _PRUNED and same_path


def _may_be_fetched(row: dict[str, Any]) -> bool:
    """Whether a URL needs a score. A repeatedly failing one keeps its negative priority."""
    waits = row["state"] == State.QUEUED or row["cause"] in (Refusal.TOO_DEEP, *_PRUNED)
    return waits and bool(row["priority"] >= 0)


def strategy_score(priority: float) -> float:
    """Return the strategy's score within a priority, without the boosts."""
    return max(priority, 0) % PREFERRED_BOOST


def mark(connection: Connection, url_id: int, **values: Any) -> None:
    write(connection, _UPDATE, {"url_id": url_id, **values})


def requeue(connection: Connection, *conditions: ColumnElement[bool]) -> None:
    """Queue the matching URLs again, with their retry and redirect counts reset."""
    fresh = {"cause": None, "attempts": 0, "hops": 0, "ask_again": False}
    chosen = update(urls).where(*conditions, urls.c.cause.is_distinct_from(Refusal.FORGOTTEN))
    connection.execute(chosen.values(state=State.QUEUED, **fresh))


def follow_redirects(connection: Connection, url_id: int) -> list[Any]:
    """Return the rows of a URL and of those that it is known to redirect to, in order."""
    chain: dict[int, Any] = {}
    next_id: int | None = url_id
    while next_id is not None and next_id not in chain:
        if not (row := connection.execute(_BY_ID, {"url_id": next_id}).first()):
            break
        chain[row.id] = row
        next_id = None if row.state == State.DUPLICATE else row.same_as
    return list(chain.values())
