"""Starting a refresh: resuming an interrupted one, or taking the seeds from the catalog."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, select

from whodoes.catalog import Catalog
from whodoes.catalog.forgotten import Forgotten
from whodoes.catalog.runs import Outcome, run_chains
from whodoes.catalog.schema import hosts, is_queued, urls
from whodoes.catalog.sql import among
from whodoes.crawl.ids import is_forgotten
from whodoes.crawl.run_sites import seed_chain
from whodoes.crawl.scope import Pattern
from whodoes.crawl.settings import CrawlSettings, Render
from whodoes.crawl.unread import sites_of_run
from whodoes.errors import Setting, UsageError
from whodoes.urls import host_of, subdomain_site

_RENDERING: tuple[Render, ...] = ("always", "auto")


def unfinished_refresh(connection: Connection, settings: dict[str, Any]) -> float | None:
    """Return the cut-off time of an interrupted refresh with the same settings, to resume it."""
    checks = [chain[-1] for chain in run_chains(connection) if chain[-1].settings.get("refresh")]
    seeds = set(settings["seeds"])
    last = next((run for run in checks if seeds == set(run.settings["seeds"])), None)
    if not last or last.outcome == Outcome.FINISHED:
        return None
    if last.settings["older_than"] != settings["older_than"]:
        return None
    due_before: float = last.settings["due_before"]
    its_hosts = select(hosts.c.id).where(among(hosts.c.site_id, sites_of_run(connection, last.id)))
    waiting = select(urls.c.id).where(is_queued, urls.c.checked_at < due_before)
    if connection.scalar(waiting.where(urls.c.host_id.in_(its_hosts)).limit(1)):
        return due_before
    # Only its stages are left, unless a later check of these sites has done them.
    later = (run for run in checks if run.id > last.id)
    overtaken = any(not seeds.isdisjoint(run.settings["seeds"]) for run in later)
    return due_before if last.outcome in (None, Outcome.PAUSED) and not overtaken else None


def own_seeds(db: str | Path, settings: CrawlSettings) -> tuple[list[str], CrawlSettings]:
    """Return the seeds of a catalog's crawls, and the settings with what those crawls allowed."""
    with Catalog(db) as catalog, catalog.reading() as connection:
        forgotten = Forgotten(connection)
        chains = _without_later_sites(connection, run_chains(connection), settings)
        latest: dict[str, dict[str, Any]] = {}
        for chain in reversed(chains):
            if any(run.pages for run in chain):  # or it may have been given a wrong address
                crawl = chain[-1].settings
                latest |= dict.fromkeys(crawl.get("seeds", ()), crawl)
        if len({tuple(crawl["deny"]) for crawl in latest.values()}) > 1:
            latest = {seed: _for_its_site(connection, seed, latest[seed]) for seed in latest}
    if not (seeds := [seed for seed in latest if not is_forgotten(forgotten, seed)]):
        raise UsageError("This catalog has no crawl to refresh. Give a web address to start from.")
    earlier = [latest[seed] for seed in seeds]
    if not settings.rules and (rules := next((c["rules"] for c in earlier if c["rules"]), None)):
        raise UsageError(
            "The pages were read with the rules in %s. Give %s again.", rules, Setting("rules")
        )
    if not settings.replay and any(crawl["replay"] for crawl in earlier):
        seeds = [seed for seed in seeds if not latest[seed]["replay"]]
        if not seeds:
            raise UsageError(
                "This catalog was crawled from an archive. Give %s again, or name the sites.",
                Setting("replay"),
            )
    if not settings.fetch.proxy and (via := [x for x in seeds if latest[x].get("proxied")]):
        raise UsageError(
            "%s was read through a proxy. Give %s again, or name the sites to read without it.",
            *(via[0], Setting("proxy")),
        )
    return seeds, _inherit(settings, earlier)


def _without_later_sites(
    connection: Connection, chains: list[list[Row[Any]]], settings: CrawlSettings
) -> list[list[Row[Any]]]:
    """Leave out the crawls since an interrupted refresh of all sites, so that it can go on."""
    forgotten = Forgotten(connection)
    for at, chain in enumerate(chains):
        if (check := chain[-1].settings).get("refresh"):
            older = [each for each in chains[at + 1 :] if any(run.pages for run in each)]
            seeds = {seed for each in older for seed in each[-1].settings.get("seeds", ()) if seed}
            is_whole = all(
                seed in check["seeds"] or is_forgotten(forgotten, seed) for seed in seeds
            )
            wanted = check | {"older_than": settings.older_than}
            if is_whole and unfinished_refresh(connection, wanted):
                return chains[at:]
    return chains


def _for_its_site(connection: Connection, seed: str, crawl: dict[str, Any]) -> dict[str, Any]:
    """Confine a crawl's patterns to a seed's hosts, or they would narrow the other crawls too."""
    if not crawl["deny"]:
        return crawl
    addresses = [seed, *(row.url for row in seed_chain(connection, seed))]
    names = dict.fromkeys(subdomain_site(host_of(url)) for url in addresses)
    deny = [Pattern(text).on_host(name) for text in crawl["deny"] for name in names]
    allow = [Pattern(text).on_host(name) for text in crawl["allow"] for name in names]
    return crawl | {"deny": deny, "allow": allow + ["*"] * ("*" in crawl["allow"])}


def _inherit(settings: CrawlSettings, earlier: Sequence[dict[str, Any]]) -> CrawlSettings:
    """Fill in the boundary and the way of reading from earlier crawls, where none is given."""

    def pooled(name: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(pattern for crawl in earlier for pattern in crawl[name]))

    def distinct(name: str) -> set[Any]:
        return {crawl[name] for crawl in earlier}

    depths, regions = distinct("max_depth"), distinct("region")
    depth = None if None in depths else max(depths)
    renders = (way for way in _RENDERING if way in distinct("render"))
    contacts = (crawl["fetch"]["contact"] for crawl in earlier)
    is_default_delay = settings.delay == CrawlSettings().delay
    return replace(
        settings,
        delay=max(settings.delay, *distinct("delay")) if is_default_delay else settings.delay,
        fetch=replace(
            settings.fetch, contact=settings.fetch.contact or next(filter(None, contacts), None)
        ),
        allow=settings.allow or pooled("allow"),
        deny=settings.deny or pooled("deny"),
        max_depth=depth if settings.max_depth is None else settings.max_depth,
        sitemaps=settings.sitemaps and True in distinct("sitemaps"),
        visit_providers=settings.visit_providers or True in distinct("visit_providers"),
        strict_noindex=settings.strict_noindex or distinct("strict_noindex") == {True},
        region=settings.region or (regions.pop() if len(regions) == 1 else None),
        render=next(renders, "never") if settings.render == "never" else settings.render,
    )
