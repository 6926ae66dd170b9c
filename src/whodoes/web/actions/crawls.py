"""Starting, pausing and resuming crawls, for people who are not trusted with the server."""

from collections.abc import Sequence
from typing import Any

from ada_url import URL
from fastapi import HTTPException

from whodoes.catalog.runs import Outcome, ask_to_stop
from whodoes.crawl.history.crawls import Crawl, title_of
from whodoes.crawl.seeds import parse_address
from whodoes.crawl.settings import CrawlSettings
from whodoes.crawl.worker import check_sources
from whodoes.errors import UsageError
from whodoes.fetch.addresses import AddressGuard
from whodoes.fetch.response import FetchError
from whodoes.fetch.settings import FetchSettings
from whodoes.ontology import Ontology
from whodoes.pipeline.summary import check_reading
from whodoes.pipeline.workers.job_store import Job
from whodoes.research.teams import joined_ontology
from whodoes.urls import host_of, without_credentials
from whodoes.web.access.users import User
from whodoes.web.actions.requests import CrawlOptions, CrawlRequest
from whodoes.web.crawl_status import CrawlStatus
from whodoes.web.forms import checked
from whodoes.web.job_service import JobService
from whodoes.web.tasks import Crawling

_FILES = ("rules", "warc", "replay")


def start_crawl(
    desk: JobService,
    user: User,
    order: CrawlRequest,
    ontology: Ontology | None,
    run_id: int | None = None,
) -> Job:
    """Refuse at once what can be told to be wrong, and leave the rest to the crawl's process."""
    seeds = checked_seeds(order.seeds, public_only=desk.public_only)
    options: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in order
        if name in CrawlOptions.model_fields
    }
    fetch = FetchSettings(
        timeout=order.timeout, contact=order.contact, public_only=desk.public_only
    )
    settings = CrawlSettings(**options, fetch=fetch)
    check_sources(check_reading(settings), seeds)
    if order.teams:
        joined_ontology(order.teams.topics)
    work = Crawling(desk.db, seeds, settings, ontology, order.chosen_matcher(desk))
    return desk.start("crawl", f"Crawl of {title_of(seeds)}", user, work, run_id)


def checked_seeds(texts: Sequence[str], *, public_only: bool) -> list[str]:
    """Return URLs. Whatever is not one is refused here: a crawl would take it for a file's name."""
    guard, seeds = AddressGuard(()), []
    for text in texts:
        if not (url := parse_address(text)):
            raise UsageError(
                f"“{text.rpartition('@')[2][:80]}” is not a web address. "
                "Give one like https://example.com/members on each line."
            )
        if url != without_credentials(url):
            raise UsageError(
                f"The address on {host_of(url)} holds a password, which the app will not keep. "
                "Crawl that site from the command line."
            )
        try:
            if public_only:  # only the plain cases: the fetcher checks every connection
                guard.check_unresolved(URL(url).hostname)
        except FetchError:
            raise UsageError(
                f"{host_of(url)} is a private address. A crawl may go there only if the server is "
                "started with --allow-private."
            ) from None
        seeds.append(url)
    return list(dict.fromkeys(seeds))


def pause_crawl(desk: JobService, watched: CrawlStatus) -> None:
    job = watched.job
    if not watched.active:
        raise HTTPException(409, "This crawl is not running, so it cannot be paused.")
    if job and job.running and not job.stage:  # it has no run to be told through yet
        desk.board.ask_to_stop(job.id)
        return
    with desk.catalog.writing() as connection:
        ask_to_stop(connection, watched.crawl.run_ids[-1])


def resume_crawl(desk: JobService, user: User, watched: CrawlStatus) -> Job:
    crawl = watched.crawl
    if not watched.resumable:
        raise HTTPException(409, "Only a crawl that stopped before its end can be resumed.")
    order = _again(crawl, max_pages=crawl.next_budget)
    run_id = None if crawl.outcome == Outcome.FINISHED else crawl.run_ids[-1]
    return start_crawl(desk, user, order, desk.ontology(), run_id)


def refresh_crawl(desk: JobService, user: User, watched: CrawlStatus) -> Job:
    """Visit a crawl's pages again, as a new crawl."""
    if watched.active or not watched.crawl.seeds:
        raise HTTPException(409, "Only a crawl that has ended can be refreshed.")
    order = _again(watched.crawl, refresh=True, older_than=0)
    return start_crawl(desk, user, order, desk.ontology())


def remembered(crawl: Crawl) -> dict[str, Any]:
    """Return the values of an order that would repeat a crawl."""
    settings = {**crawl.settings, **crawl.settings.get("fetch", {}), "max_pages": crawl.page_limit}
    return {name: settings[name] for name in CrawlRequest.model_fields if name in settings}


def _again(crawl: Crawl, **changes: object) -> CrawlRequest:
    if any(crawl.settings.get(name) for name in _FILES):
        raise UsageError(
            "This crawl used files on the server, which the app does not read. "
            "Run the command that started it again."
        )
    return checked(CrawlRequest, remembered(crawl) | changes)
