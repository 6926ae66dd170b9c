"""The worker loop: lease hosts and visit them, many at once, until no work is left."""

import asyncio
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import AsyncExitStack, closing, suppress

from whodoes.catalog import Catalog
from whodoes.crawl import leases
from whodoes.crawl.clerk import Clerk
from whodoes.crawl.intake import Intake
from whodoes.crawl.manners import Manners
from whodoes.crawl.recorder import Recorder
from whodoes.crawl.rendering import Rendering
from whodoes.crawl.scope import Pattern, Scope
from whodoes.crawl.settings import CrawlSettings
from whodoes.crawl.visit import Crew, Visit
from whodoes.errors import FileError
from whodoes.fetch.addresses import AddressGuard
from whodoes.fetch.browser import Renderer
from whodoes.fetch.http import HttpFetcher
from whodoes.fetch.response import Fetcher

MAX_HOSTS = 512
"""How many hosts one worker visits at once."""

_TICK_SECONDS = 0.05
_TICKS_A_POLL = 20


class Worker:
    """Works on one run. Several may share a catalog: leases keep them apart."""

    def __init__(
        self,
        catalog: Catalog,
        run_id: int,
        seeds: Sequence[str],
        settings: CrawlSettings,
        scope: Scope,
        intake: Intake,
    ) -> None:
        self.recorder = Recorder(run_id, settings, scope, intake)
        self._catalog = catalog
        self._run_id = run_id
        self._seeds = seeds
        self._settings = settings
        self._scope = scope
        self._intake = intake

    async def run(self, stop: threading.Event) -> None:
        """Crawl until the work or the budget is gone, or `stop` is set."""
        settings = self._settings
        async with AsyncExitStack() as stack:
            clerk = stack.enter_context(closing(Clerk(self._catalog)))
            fetcher = await self._open_fetcher(stack)
            manners = Manners(fetcher, clerk, None if settings.replay else settings.delay)
            rendering = await stack.enter_async_context(Rendering(settings, manners, self._scope))
            crew = Crew(self._run_id, clerk, manners, self._intake, self.recorder, rendering, {})
            await _supervise(crew, stop)

    async def _open_fetcher(self, stack: AsyncExitStack) -> Fetcher:
        settings = self._settings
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
    """Raise now what would stop a worker from starting, before any file is touched."""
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


async def _supervise(crew: Crew, stop: threading.Event) -> None:
    owner, clerk = leases.own_name(), crew.clerk
    visits: dict[asyncio.Task[None], leases.Lease] = {}
    renewed_at = time.monotonic()
    try:
        while not stop.is_set():
            if await clerk.read(leases.work_remains, crew.run_id):
                await clerk.read(crew.recorder.boundary.load)
                free = MAX_HOSTS - len(visits)
                for lease in await clerk.write(leases.take_leases, crew.run_id, owner, free):
                    visits[asyncio.create_task(Visit(crew, lease).run())] = lease
            elif not visits:
                return
            if time.monotonic() - renewed_at > leases.LEASE_SECONDS / 8:
                await clerk.write(leases.renew, {lease.token for lease in visits.values()})
                renewed_at = time.monotonic()
            for ended in await _wait_for_any(visits, stop):
                del visits[ended]
                with suppress(leases.LeaseLostError):
                    ended.result()
    finally:
        for visit in visits:
            visit.cancel()
        await asyncio.gather(*visits, return_exceptions=True)
        await clerk.write(leases.release_unused, list(visits.values()))


async def _wait_for_any(
    visits: Collection[asyncio.Task[None]], stop: threading.Event
) -> list[asyncio.Task[None]]:
    """Wait until a visit ends, we are told to stop, or it is time to look for new hosts."""
    for _ in range(_TICKS_A_POLL):
        await asyncio.sleep(_TICK_SECONDS)
        if (ended := [visit for visit in visits if visit.done()]) or stop.is_set():
            return ended
    return []
