"""The one thread in which a worker reads pages and writes to the catalog."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection

from whodoes.catalog import Catalog

P = ParamSpec("P")
T = TypeVar("T")


class Clerk:
    """Keeps slow work off the event loop. A job that has begun ends, even if its caller left."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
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

        return await self.run(job)

    async def write(
        self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def job() -> T:
            with self._catalog.writing() as connection:
                return change(connection, *args, **kwargs)

        return await self.run(job)
