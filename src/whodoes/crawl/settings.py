"""The settings of a crawl, and their validation."""

import math
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args

from whodoes.crawl.extension import CrawlExtension
from whodoes.crawl.strategies.protocol import STRATEGY_NAMES, Strategy
from whodoes.errors import Setting, UsageError, unknown_name
from whodoes.fetch.settings import FetchSettings

Render = Literal["never", "auto", "always"]

_MINIMUMS = {
    "max_pages": 0,
    "max_pages_per_site": 1,
    "max_depth": 0,
    "max_time": 0,
    "delay": 0,
    "older_than": 0,
}
_MAXIMUM = 10**9
MAX_WORKERS = 64


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlSettings:
    """The limits, boundary and sources of one run. A limit of None is no limit."""

    max_pages: int | None = None
    """Page requests in this run. Those for robots.txt and sitemaps do not count."""
    max_pages_per_site: int | None = None
    max_depth: int | None = None
    """Links followed from a seed, which has depth 0."""
    max_time: float | None = None
    """Seconds of fetching."""
    delay: float = 1.0
    """The minimum pause after each response from a host, in seconds."""
    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()
    strategy: str | Strategy = "focused"
    prefer: tuple[str, ...] = ()
    """Links whose anchor text or URL matches one of these patterns are fetched first."""
    sitemaps: bool = True
    visit_providers: bool = False
    strict_noindex: bool = False
    refresh: bool = False
    older_than: float = 0.0
    """The age in days at which a refresh revisits a page."""
    region: str | None = None
    rules: Path | None = None
    render: Render = "never"
    warc: Path | None = None
    replay: tuple[Path, ...] = ()
    workers: int = 1
    """Worker processes.

    Each host is crawled by one at a time, so more help only with many hosts.
    """
    cluster: str | None = None
    """The address of a Dask scheduler, whose workers then do the crawling."""
    fetch: FetchSettings = field(default_factory=FetchSettings)
    teams: CrawlExtension | None = None
    """A plugin that replaces the choice of the next page."""

    def __post_init__(self) -> None:
        self._coerce_types()
        for name, least in _MINIMUMS.items():
            value = getattr(self, name)
            if value is not None and (math.isnan(value) or not least <= value <= _MAXIMUM):
                raise _out_of_range(name, value, least, _MAXIMUM)
        if self.render not in get_args(Render):
            raise unknown_name("way to render", self.render, get_args(Render))
        if isinstance(self.strategy, str) and self.strategy not in STRATEGY_NAMES:
            raise unknown_name("strategy", self.strategy, STRATEGY_NAMES)
        if self.teams:
            self.teams.check(self)
        if self.older_than and not self.refresh:
            raise UsageError(
                "%s says which pages to revisit. Add %s.", Setting("older_than"), Setting("refresh")
            )
        self._check_workers()

    def _coerce_types(self) -> None:
        """Accept a string for a path, and a list or a single value for a tuple."""
        for name in ("rules", "warc"):
            if path := getattr(self, name):
                object.__setattr__(self, name, Path(path))
        for name, kind in (("allow", str), ("deny", str), ("prefer", str), ("replay", Path)):
            values = getattr(self, name)
            several = [values] if isinstance(values, str | Path) else values
            object.__setattr__(self, name, tuple(map(kind, several)))

    def _check_workers(self) -> None:
        if not 1 <= self.workers <= MAX_WORKERS:
            raise _out_of_range("workers", self.workers, 1, MAX_WORKERS)
        if self.cluster and self.workers > 1:
            raise UsageError(
                "A cluster has as many workers as you start. Leave out %s.", Setting("workers")
            )
        if self.warc and (self.cluster or self.workers > 1):
            raise UsageError(
                "Only one worker can write an archive. Leave out %s, or use one.", Setting("warc")
            )


def _out_of_range(name: str, value: float, least: int, most: int) -> UsageError:
    limits = f"{least} to {most:,}"
    return UsageError("%s is %s. Give a number from %s.", Setting(name), value, limits)


def has_budget(settings: CrawlSettings) -> bool:
    return settings.max_pages is not None or settings.max_pages_per_site is not None


def stored_settings(settings: CrawlSettings) -> dict[str, Any]:
    """Return the settings to store with a run, without headers and proxy: they may hold secrets."""
    values = {field.name: getattr(settings, field.name) for field in fields(settings)}
    return values | {
        "strategy": getattr(settings.strategy, "name", settings.strategy),
        "teams": settings.teams and settings.teams.to_json(),
        "rules": settings.rules and settings.rules.name,
        "warc": settings.warc and settings.warc.name,
        "replay": [path.name for path in settings.replay],
        "proxied": bool(settings.fetch.proxy),
        "fetch": {
            name: getattr(settings.fetch, name) for name in ("timeout", "contact", "user_agent")
        },
    }
