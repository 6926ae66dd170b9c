"""Host leases. Only the worker that holds a host's lease may fetch from it or commit its pages.

A host that keeps failing or demands a long wait is parked: it is not leased for a while.
"""

import math
import os
import secrets
import socket
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from sqlalchemy import Connection, bindparam, exists, func, or_, select, tuple_, update

from whodoes.catalog.schema import boundaries, hosts, is_queued, runs, sites, urls
from whodoes.catalog.sql import Now, write

LEASE_SECONDS = 120
PARKED_SECONDS = 600

_FREE = {"lease_token": None, "lease_owner": None, "lease_until": None}
_RENEW = (
    update(hosts)
    .where(hosts.c.id == bindparam("host"), hosts.c.lease_token == bindparam("token"))
    .values(lease_until=Now() + LEASE_SECONDS, ready_at=Now() + bindparam("wait"))
)
_HOLDERS = select(hosts.c.lease_owner).distinct()
_WITH_WORK = (
    select(hosts, (hosts.c.ready_at - Now()).label("wait"), sites.c.template)
    .add_columns(func.coalesce(runs.c.budget, boundaries.c.budget).label("budget"))
    .select_from(boundaries.join(runs).join(sites).join(hosts))
    .where(
        runs.c.id == bindparam("run"),
        func.coalesce(runs.c.budget, 1) > 0,
        func.coalesce(boundaries.c.budget, 1) > 0,
        exists().where(urls.c.host_id == hosts.c.id, is_queued),
    )
)
_UNPARKED = _WITH_WORK.with_only_columns(hosts.c.id).where(hosts.c.parked_until.is_(None))
_ANY_UNPARKED = _UNPARKED.limit(1)
_ANY_HELD = (
    select(hosts.c.id)
    .join(boundaries, boundaries.c.site_id == hosts.c.site_id)
    .where(boundaries.c.run_id == bindparam("run"), hosts.c.lease_until > Now())
    .limit(1)
)
_other = hosts.alias()
_AVAILABLE = (
    _WITH_WORK.where(
        ~exists().where(  # the sites on a shared host take turns
            _other.c.name == hosts.c.name,
            _other.c.lease_until >= Now(),
            _other.c.lease_owner.not_in(bindparam("dead", expanding=True)),
        ),
        or_(
            hosts.c.lease_token.is_(None),
            hosts.c.lease_until < Now(),
            hosts.c.lease_owner.in_(bindparam("dead", expanding=True)),
        ),
        func.coalesce(hosts.c.parked_until, 0) < Now(),
    )
    .order_by(hosts.c.ready_at, hosts.c.id)
    .limit(bindparam("count"))
    .with_for_update(of=hosts, skip_locked=True)
)


class LeaseLostError(Exception):
    """Another worker has taken the host over."""


@dataclass(frozen=True, slots=True)
class Lease:
    host_id: int
    host: str
    site_id: int
    token: str
    wait: float
    """Seconds until the next request to the host is allowed."""
    taken_over: bool
    """Whether the previous holder never released it, and so may have just sent a request."""
    parked: bool
    limited: bool
    """Whether the run or the site has a page budget."""
    template: Mapping[str, Any] | None


def process_name() -> str:
    """Identify this process, so that others on the same machine can check whether it is alive."""
    return f"{os.getpid()} {psutil.Process().create_time():.0f} {_machine()}"


def _machine() -> str:
    """Identify the machine and PID namespace, since containers can share a hostname."""
    with suppress(OSError):
        return f"{socket.gethostname()} {Path('/proc/self/ns/pid').readlink()}"
    return socket.gethostname()


def lives_here(owner: str) -> bool:
    """Whether the owner is a running process on this machine."""
    return owner.split(" ", 2)[2] == _machine() and not _is_dead(owner)


def _is_dead(owner: str) -> bool:
    pid, started_at, machine = owner.split(" ", 2)
    if machine != _machine():
        return False
    try:
        process = psutil.Process(int(pid))
        reused = abs(process.create_time() - float(started_at)) > 5
        return reused or process.status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


def work_remains(connection: Connection, run_id: int) -> bool:
    """Whether any unparked host has queued URLs. Parked hosts alone do not keep a run going."""
    return connection.scalar(_ANY_UNPARKED, {"run": run_id}) is not None


def any_held(connection: Connection, run_id: int) -> bool:
    return connection.scalar(_ANY_HELD, {"run": run_id}) is not None


def fair_share(connection: Connection, run_id: int, workers: int) -> int:
    """Return the number of hosts with queued URLs per worker, rounded up."""
    count = select(func.count()).select_from(_UNPARKED.subquery())
    return math.ceil(connection.execute(count, {"run": run_id}).scalar_one() / workers)


def take_leases(connection: Connection, run_id: int, owner: str, count: int) -> list[Lease]:
    """Lease up to `count` hosts with queued URLs, the longest idle first."""
    holders = connection.scalars(_HOLDERS).all()
    dead = [holder for holder in holders if holder and holder != owner and _is_dead(holder)]
    rows = connection.execute(_AVAILABLE, {"run": run_id, "dead": dead, "count": count}).all()
    rows = list({row.name: row for row in reversed(rows)}.values())[::-1]  # one site of each host
    token = secrets.token_hex(8)
    if rows:
        connection.execute(
            update(hosts)
            .where(hosts.c.id.in_([row.id for row in rows]))
            .values(lease_token=token, lease_owner=owner, lease_until=Now() + LEASE_SECONDS)
        )
    return [
        Lease(
            host_id=row.id,
            host=row.name,
            site_id=row.site_id,
            token=token,
            wait=row.wait,
            taken_over=row.lease_token is not None,
            parked=row.parked_until is not None,
            limited=row.budget is not None,
            template=row.template,
        )
        for row in rows
    ]


def renew(connection: Connection, taken: Iterable[Lease]) -> None:
    pairs = [(lease.host_id, lease.token) for lease in taken]
    held = tuple_(hosts.c.id, hosts.c.lease_token).in_(pairs)
    connection.execute(update(hosts).where(held).values(lease_until=Now() + LEASE_SECONDS))


def check(connection: Connection, lease: Lease, wait: float) -> None:
    """Renew a lease and store the host's wait, or raise `LeaseLostError`.

    Call first in every commit.
    """
    values = {"host": lease.host_id, "token": lease.token, "wait": wait}
    if not write(connection, _RENEW, values):
        raise LeaseLostError(lease.host)


def release(connection: Connection, lease: Lease, wait: float) -> None:
    check(connection, lease, wait)
    connection.execute(update(hosts).where(hosts.c.id == lease.host_id).values(_FREE))
    its_other_sites = (hosts.c.name == lease.host) & (hosts.c.id != lease.host_id)
    connection.execute(update(hosts).where(its_other_sites).values(ready_at=Now() + wait))


def release_unused(connection: Connection, taken: Iterable[Lease]) -> None:
    """Release the leases that are still held, for visits that never started."""
    for lease in taken:
        ours = (hosts.c.id == lease.host_id) & (hosts.c.lease_token == lease.token)
        connection.execute(update(hosts).where(ours).values(_FREE))


def release_all(connection: Connection) -> None:
    connection.execute(update(hosts).values(_FREE))


def set_parked(connection: Connection, lease: Lease, reason: str | None, wait: float) -> None:
    """Park a host, or unpark it if `reason` is None."""
    check(connection, lease, wait)
    until = Now() + max(wait, PARKED_SECONDS) if reason else None
    connection.execute(
        update(hosts)
        .where(hosts.c.id == lease.host_id)
        .values(parked_until=until, parked_reason=reason)
    )
