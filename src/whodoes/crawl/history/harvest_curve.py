"""A crawl's harvest curve: on-topic pages and records against pages fetched."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, select, union_all

from whodoes.catalog.entries import is_matched
from whodoes.catalog.schema import pages, records, replaced_pages, sightings, urls
from whodoes.crawl.states import State
from whodoes.crawl.topic import ON_TOPIC

POINTS = 80

_NO_END = 2**62


@dataclass(frozen=True, slots=True)
class HarvestPoint:
    """Cumulative totals. Only records that this crawl found first are counted."""

    pages: int = 0
    on_topic: int = 0
    records: int = 0
    matched: int = 0


def harvest_curve(connection: Connection, run_ids: Sequence[int]) -> list[HarvestPoint]:
    """Return the totals at evenly spaced points, over the pages that these runs stored."""
    latest = select(*pages.c["id", "fetched_at"]).where(pages.c.run_id.in_(run_ids))
    earlier = select(*replaced_pages.c["page_id", "fetched_at"])
    times = union_all(latest, earlier.where(replaced_pages.c.run_id.in_(run_ids))).subquery()
    first = func.min(times.c.fetched_at).label("fetched_at")
    ours = select(times.c.id, first).group_by(times.c.id).subquery()
    newest = select(func.max(sightings.c.record_id)).where(
        sightings.c.page_id == pages.c.id, sightings.c.first_run_id <= max(run_ids)
    )
    stored = (
        select(
            func.ntile(POINTS).over(order_by=(ours.c.fetched_at, pages.c.id)).label("step"),
            newest.scalar_subquery().label("newest"),
            pages.c.topic,
            urls.c.state,
        )
        .join_from(pages, urls)
        .join(ours, ours.c.id == pages.c.id)
        .subquery()
    )
    on_topic = func.count().filter(stored.c.topic >= ON_TOPIC, stored.c.state == State.FETCHED)
    steps = select(func.count(), on_topic, func.max(stored.c.newest)).group_by(stored.c.step)
    found = select(func.count(), func.count().filter(is_matched)).where(
        records.c.first_run_id.in_(run_ids)
    )
    # Record ids increase over time, so the highest id seen so far bounds the records known then.
    rows: Sequence[Sequence[Any]] = connection.execute(steps.order_by(stored.c.step)).all()
    *early, final = rows or [(0, 0, None)]
    curve, known = [HarvestPoint()], 0
    # The last step counts all remaining records, such as a company's that only its judgment gave.
    for size, topical, last_id in (*early, (*final[:2], _NO_END)):
        between = records.c.id.between(known + 1, known := max(known, last_id or 0))
        new, matched = connection.execute(found.where(between)).one()
        last = curve[-1]
        curve.append(
            HarvestPoint(
                last.pages + size,
                last.on_topic + topical,
                last.records + new,
                last.matched + matched,
            )
        )
    return curve
