"""The stopping rule, which ends the crawl of a host that yields nothing more.

A page is barren if it has no new record and is off topic. A URL's `barren` is the number of
consecutive barren pages on the best path to it. The limits are high, since listings may lie behind
many levels of category pages. Links from a page that is not barren are never refused.
"""

from sqlalchemy import Connection, select, update

from whodoes.catalog.schema import is_queued, urls
from whodoes.crawl.link_scoring import HostState
from whodoes.crawl.states import Refusal, State
from whodoes.crawl.tasks import Task

MAX_BARREN_RUN = 1000
"""A host is abandoned after this many consecutive barren pages linked from barren pages."""
TUNNEL_DEPTH = 10
"""The tunnelling depth: paths through this many barren pages are always followed."""
MAX_CHAIN = 90
"""Deeper paths are refused as a trap after this many of their barren pages led to new URLs."""

_BATCH = 5000


def observe(host_state: HostState, task: Task, *, barren: bool, found_new_urls: bool) -> None:
    """Update a host's counters after a page."""
    if task.digest is not None:  # a revisit says nothing about unseen pages
        return
    if not barren:
        host_state.barren_run = 0
    elif task.barren:
        host_state.barren_run += 1
    if task.barren >= TUNNEL_DEPTH:
        host_state.barren_chain = host_state.barren_chain + found_new_urls if barren else 0


def refusal(task: Task, *, has_budget: bool) -> Refusal | None:
    if task.kind != "page":
        return None
    if task.barren >= TUNNEL_DEPTH and (task.barren_chain or 0) >= MAX_CHAIN:
        return Refusal.TRAP
    if task.barren and not has_budget and (task.barren_run or 0) >= MAX_BARREN_RUN:
        return Refusal.DRY
    return None


def refuse_queue(connection: Connection, host_id: int) -> None:
    """Refuse a batch of an abandoned host's queue at once."""
    batch = select(urls.c.id).where(urls.c.host_id == host_id, is_queued, urls.c.barren > 0)
    batch = batch.where(urls.c.kind == "page", urls.c.checked_at.is_(None)).limit(_BATCH)
    refused = {"state": State.REFUSED, "cause": Refusal.DRY}
    connection.execute(update(urls).where(urls.c.id.in_(batch)).values(refused))
