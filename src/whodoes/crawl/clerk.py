"""The one thread in which a worker reads pages and writes to the catalog."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection

from whodoes.catalog import Catalog
from whodoes.catalog.patience import Patience

P = ParamSpec("P")
T = TypeVar("T")


class Clerk:
    """Keeps slow work off the event loop. A job that has begun ends, even if its caller left.

    A transaction that finds the catalog busy is run again, after `on_rollback` has dropped what
    the worker remembers of it.
    """

    def __init__(
        self, catalog: Catalog, stop: threading.Event, on_rollback: Callable[[], None]
    ) -> None:
        self._catalog = catalog
        self._patiently = Patience(stop)
        self._on_rollback = on_rollback
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="clerk")

    def close(self) -> None:
        self._thread.shutdown()

    async def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.wrap_future(self._thread.submit(partial(job, *args, **kwargs)))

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
        def job() -> T:
            try:
                with self._catalog.committing(site_id) as connection:
                    return change(connection)
            except BaseException:
                self._on_rollback()
                raise

        return await self.run(self._patiently, job)
