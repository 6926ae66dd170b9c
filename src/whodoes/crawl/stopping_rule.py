"""Knowing when to stop: barren pages, which have no new record and are not on topic.

A URL's `barren` counts such pages in a row on the best way to it. Both rules are generous, since
listings may lie behind many levels of category pages, and neither touches a link of a good page.
"""

from sqlalchemy import Connection, select, update

from whodoes.catalog.schema import is_queued, urls
from whodoes.crawl.states import Refusal, State
from whodoes.crawl.steering import Course
from whodoes.crawl.tasks import Task

DRY_AFTER = 1000
"""Barren pages in a row, each reached from another, after which a host has run dry."""
TUNNEL = 10
"""The barren pages in a row that a crawl always goes through."""
CHAIN = 90
"""Barren pages beyond those that each lead on to new URLs, before such chains are given up."""

_BATCH = 5000


def observe(course: Course, task: Task, *, barren: bool, leads_on: bool) -> None:
    if task.digest is not None:  # a page that is read again says nothing of the unknown ones
        return
    if not barren:
        course.barren_run = 0
    elif task.barren:
        course.barren_run += 1
    if task.barren >= TUNNEL:
        course.barren_chain = course.barren_chain + leads_on if barren else 0


def refusal(task: Task, *, has_budget: bool) -> Refusal | None:
    if task.kind != "page":
        return None
    if task.barren >= TUNNEL and (task.barren_chain or 0) >= CHAIN:
        return Refusal.TRAP
    if task.barren and not has_budget and (task.barren_run or 0) >= DRY_AFTER:
        return Refusal.DRY
    return None


def give_up(connection: Connection, host_id: int) -> None:
    """Refuse a batch of a dry host's queue at once."""
    hopeless = select(urls.c.id).where(urls.c.host_id == host_id, is_queued, urls.c.barren > 0)
    hopeless = hopeless.where(urls.c.kind == "page", urls.c.checked_at.is_(None)).limit(_BATCH)
    refused = {"state": State.REFUSED, "cause": Refusal.DRY}
    connection.execute(update(urls).where(urls.c.id.in_(hopeless)).values(refused))
