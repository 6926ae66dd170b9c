"""The one thread in which a worker reads pages and writes to the catalog."""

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

_TOGETHER = 8


class DatabaseThread:
    """Keeps slow work off the event loop. A job that has begun ends, even if its caller left.

    A transaction that finds the catalog busy is run again, after `on_rollback` has dropped what
    the worker remembers of it.
    """

    def __init__(
        self, catalog: Catalog, stop: threading.Event, on_rollback: Callable[[], None]
    ) -> None:
        self._catalog = catalog
        self._patiently = Retry(stop)
        self._on_rollback = on_rollback
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="clerk")
        self._waiting: defaultdict[object, deque[tuple[Any, Future[Any]]]] = defaultdict(deque)

    def close(self) -> None:
        self._thread.shutdown()

    async def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.wrap_future(self._thread.submit(partial(job, *args, **kwargs)))

    async def together(self, job: Callable[[list[Item]], Sequence[T]], item: Item) -> T:
        """Run a job on an item, and on others that wait for it by then. None waits for company."""
        answer: Future[T] = Future()
        self._waiting[job].append((item, answer))
        self._thread.submit(self._serve, job)
        return await asyncio.wrap_future(answer)

    def _serve(self, job: Callable[[list[Item]], Sequence[T]]) -> None:
        waiting = self._waiting[job]
        batch = [waiting.popleft() for _ in range(min(len(waiting), _TOGETHER))]
        batch = [(item, answer) for item, answer in batch if answer.set_running_or_notify_cancel()]
        if len(batch) > 1:
            with suppress(BaseException):  # one by one, an error reaches its own caller
                results = job([item for item, _ in batch])
                for (_, answer), result in zip(batch, results, strict=True):
                    answer.set_result(result)
                return
        for item, answer in batch:
            try:
                answer.set_result(job([item])[0])
            except BaseException as error:  # or its caller would wait for ever
                answer.set_exception(error)

    async def read(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def job() -> T:
            with self._catalog.reading() as connection:
                return query(connection, *args, **kwargs)

        return await self.run(self._patiently, job)

    async def write(
        self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self.write_site(0, lambda connection: change(connection, *args, **kwargs))

    async def write_site(self, site_id: int, change: Callable[[Connection], T]) -> T:
        """In a file, whose writers take turns anyway, waiting changes share a transaction."""
        result: T
        if self._catalog.path:
            result = await self.together(self._commit, change)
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

        return self._patiently(job)
