"""The worker loop: lease hosts and visit them, many at once, until no work is left."""

import asyncio
import math
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import AsyncExitStack, closing, suppress

from sqlalchemy import Connection

from whodoes.catalog import Catalog
from whodoes.catalog.runs import is_stopping
from whodoes.crawl import leases
from whodoes.crawl.database_thread import DatabaseThread
from whodoes.crawl.extension import RecorderFactory
from whodoes.crawl.intake import Intake
from whodoes.crawl.normalise import clean
from whodoes.crawl.politeness import Politeness
from whodoes.crawl.recorder import Recorder
from whodoes.crawl.rendering import Rendering
from whodoes.crawl.scope import Pattern, Scope
from whodoes.crawl.seeds import SchemeGuessed
from whodoes.crawl.settings import CrawlSettings
from whodoes.crawl.visit import Visit, WorkerContext
from whodoes.errors import FileError
from whodoes.fetch.addresses import AddressGuard
from whodoes.fetch.browser import Renderer
from whodoes.fetch.http import HttpFetcher
from whodoes.fetch.response import Fetcher

MAX_HOSTS = 512
"""How many hosts one worker visits at once."""

_TICK_SECONDS = 0.05
_TICKS_PER_POLL = 20
_FEW_HOSTS = 4
"""With this few hosts each, a worker soon goes idle, so it polls for leases more often."""


class Worker:
    """Crawls for one run. Several workers may share a catalog, each with its own leased hosts."""

    def __init__(
        self,
        catalog: Catalog,
        run_id: int,
        seeds: Sequence[str],
        settings: CrawlSettings,
        scope: Scope,
        intake: Intake,
        recorder: RecorderFactory = Recorder,
    ) -> None:
        self.recorder = recorder(run_id, settings, scope, intake)
        self.settings = settings
        guessed = (clean(seed) for seed in seeds if isinstance(seed, SchemeGuessed))
        self.may_use_http = set() if settings.fetch.headers else set(guessed)
        """The start URLs to try over plain HTTP if their host has no HTTPS."""
        self._catalog = catalog
        self._run_id = run_id
        self._seeds = seeds
        self._failure_scores: dict[int, float] = {}
        self._scope = scope
        self._intake = intake

    async def run(self, stop: threading.Event, workers: int = 1, ends_at: float = math.inf) -> bool:
        """Crawl a share of the hosts until the queue or the budget is exhausted, or `stop` is set.

        No request starts after `ends_at`, a monotonic time. Return whether that time has passed.
        """
        settings = self.settings
        async with AsyncExitStack() as stack:
            database = DatabaseThread(self._catalog, stop, self.recorder.clear_caches)
            stack.enter_context(closing(database))
            fetcher = await self._open_fetcher(stack)
            politeness = Politeness(fetcher, database, None if settings.replay else settings.delay)
            rendering = await stack.enter_async_context(
                Rendering(settings, politeness, self._scope)
            )
            tools = database, politeness, self._intake, self.recorder, rendering
            context = WorkerContext(
                self._run_id, *tools, self._failure_scores, ends_at, self.may_use_http
            )
            await _supervise(context, stop, workers)
        return time.monotonic() >= ends_at

    async def _open_fetcher(self, stack: AsyncExitStack) -> Fetcher:
        settings = self.settings
        fetcher: Fetcher
        if settings.replay:
            from whodoes.fetch.warc import ReplayFetcher

            fetcher = await stack.enter_async_context(ReplayFetcher(settings.replay))
        else:
            fetcher = await stack.enter_async_context(_http_fetcher(settings, self._seeds))
        if settings.warc:
            from whodoes.fetch.warc import ArchivingFetcher

            fetcher = await stack.enter_async_context(ArchivingFetcher(fetcher, settings.warc))
        return fetcher


def check_sources(settings: CrawlSettings, seeds: Sequence[str]) -> None:
    """Validate the patterns, fetch settings, browser and archives, before any file is written."""
    for text in (*settings.deny, *settings.prefer):
        Pattern(text)
    _http_fetcher(settings, seeds)
    if settings.render != "never":
        Renderer.check()
    for path in settings.replay:
        if not path.is_file():
            raise FileError(f"There is no archive at {path}. Check the path.")
    if settings.warc and (settings.warc.is_dir() or not settings.warc.parent.is_dir()):
        raise FileError(f"Cannot write {settings.warc}. Name a file in a folder that exists.")


def _http_fetcher(settings: CrawlSettings, seeds: Sequence[str]) -> HttpFetcher:
    allowed = [address for text in settings.allow if (address := Pattern(text).address)]
    return HttpFetcher(settings.fetch, seeds, AddressGuard(seeds, allowed))


async def _supervise(context: WorkerContext, stop: threading.Event, workers: int) -> None:
    """Keep one `Visit` task running for each leased host, and renew the leases."""
    owner, database = leases.process_name(), context.database
    visits: dict[asyncio.Task[None], Visit] = {}
    renewed_at = time.monotonic()
    try:
        while not stop.is_set():
            if (share := await database.read(_share, context.run_id, workers)) is None:
                return
            if share and time.monotonic() < context.ends_at:
                for visit in list(visits.values())[share:]:
                    visit.leave()  # over our share: free the host for another worker
                for lease in await _lease(context, owner, share - len(visits)):
                    visit = Visit(context, lease)
                    visits[asyncio.create_task(visit.run())] = visit
            elif not visits:
                return
            if time.monotonic() - renewed_at > leases.LEASE_SECONDS / 8:
                await database.write(leases.renew, [visit.lease for visit in visits.values()])
                renewed_at = time.monotonic()
            for ended in await _wait_for_any(
                visits, stop, soon=workers > 1 and share <= _FEW_HOSTS
            ):
                del visits[ended]
                with suppress(leases.LeaseLostError):
                    ended.result()
    finally:
        for task in visits:
            task.cancel()
        await asyncio.gather(*visits, return_exceptions=True)
        if visits:
            await database.write(leases.release_unused, [visit.lease for visit in visits.values()])


def _share(connection: Connection, run_id: int, workers: int) -> int | None:
    """Return how many hosts to hold: 0 when no work is left, and None when the run is paused."""
    if is_stopping(connection, run_id):
        return None
    if workers == 1:
        return MAX_HOSTS * leases.work_remains(connection, run_id)
    return min(MAX_HOSTS, leases.fair_share(connection, run_id, workers))


async def _lease(context: WorkerContext, owner: str, count: int) -> list[leases.Lease]:
    def take(connection: Connection) -> list[leases.Lease]:
        taken = leases.take_leases(connection, context.run_id, owner, count) if count > 0 else []
        context.recorder.run_sites.load(connection)  # after leasing, so the scope has their sites
        return taken

    return await context.database.write(take)


async def _wait_for_any(
    visits: Collection[asyncio.Task[None]], stop: threading.Event, *, soon: bool
) -> list[asyncio.Task[None]]:
    """Wait until a visit ends, we are told to stop, or it is time to look for new hosts."""
    for _ in range(_TICKS_PER_POLL // 4 if soon else _TICKS_PER_POLL):
        await asyncio.sleep(_TICK_SECONDS)
        if (ended := [visit for visit in visits if visit.done()]) or stop.is_set():
            return ended
    return []
