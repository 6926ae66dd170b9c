"""A worker's single background thread, for page parsing and catalog transactions."""

import asyncio
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection

from whodoes.catalog import Catalog
from whodoes.catalog.retry import Retry

P = ParamSpec("P")
T = TypeVar("T")
Item = TypeVar("Item")
Change = Callable[[Connection], Any]

_MAX_BATCH = 8


class DatabaseThread:
    """Runs blocking jobs off the event loop.

    A started job finishes even if its caller is cancelled.

    A transaction that finds the catalog busy is retried, after `on_rollback` has cleared the
    worker's caches.
    """

    def __init__(
        self, catalog: Catalog, stop: threading.Event, on_rollback: Callable[[], None]
    ) -> None:
        self._catalog = catalog
        self._retry = Retry(stop)
        self._on_rollback = on_rollback
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="database")
        self._pending: defaultdict[object, deque[tuple[Any, Future[Any]]]] = defaultdict(deque)

    def close(self) -> None:
        self._thread.shutdown()

    async def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.wrap_future(self._thread.submit(partial(job, *args, **kwargs)))

    async def run_batched(self, job: Callable[[list[Item]], Sequence[T]], item: Item) -> T:
        """Run a batch job on an item, along with any other items already queued for the same job.

        A lone item is not delayed to fill a batch.
        """
        future: Future[T] = Future()
        self._pending[job].append((item, future))
        self._thread.submit(self._run_batch, job)
        return await asyncio.wrap_future(future)

    def _run_batch(self, job: Callable[[list[Item]], Sequence[T]]) -> None:
        pending = self._pending[job]
        batch = [pending.popleft() for _ in range(min(len(pending), _MAX_BATCH))]
        batch = [(item, future) for item, future in batch if future.set_running_or_notify_cancel()]
        if len(batch) > 1:
            # on failure, run them singly so each caller gets its own error
            with suppress(BaseException):
                results = job([item for item, _ in batch])
                for (_, future), result in zip(batch, results, strict=True):
                    future.set_result(result)
                return
        for item, future in batch:
            try:
                future.set_result(job([item])[0])
            except BaseException as error:  # otherwise the caller would wait for ever
                future.set_exception(error)

    async def read(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def job() -> T:
            with self._catalog.reading() as connection:
                return query(connection, *args, **kwargs)

        return await self.run(self._retry, job)

    async def write(
        self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self.write_site(0, lambda connection: change(connection, *args, **kwargs))

    async def write_site(self, site_id: int, change: Callable[[Connection], T]) -> T:
        """Commit a change to one site's data.

        SQLite allows one writer at a time anyway, so there queued changes share a transaction.
        """
        result: T
        if self._catalog.path:
            result = await self.run_batched(self._commit, change)
        else:
            [result] = await self.run(self._commit, [change], site_id)
        return result

    def _commit(self, changes: list[Change], site_id: int = 0) -> list[Any]:
        def job() -> list[Any]:
            try:
                with self._catalog.committing(site_id) as connection:
                    return [change(connection) for change in changes]
            except BaseException:
                self._on_rollback()
                raise

        return self._retry(job)
