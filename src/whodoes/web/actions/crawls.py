"""Starting, pausing and resuming crawls. Web users get no access to the server's files."""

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
from whodoes.pipeline.summary import check_extraction_settings
from whodoes.pipeline.workers.job_store import Job
from whodoes.urls import host_of, without_credentials
from whodoes.web.access.users import User
from whodoes.web.actions.requests import CrawlOptions, CrawlRequest
from whodoes.web.backend import Backend
from whodoes.web.crawl_status import CrawlStatus
from whodoes.web.forms import checked
from whodoes.web.tasks import CrawlTask

_ONLY_IN_COMMANDS = ("rules", "warc", "replay", "proxied")


def start_crawl(
    backend: Backend,
    user: User,
    options: CrawlRequest,
    ontology: Ontology | None,
    run_id: int | None = None,
) -> Job:
    """Run the quick checks here, for an immediate answer. The crawl's process does the rest."""
    public_only = not backend.settings.allow_private
    seeds = checked_seeds(options.seeds, public_only=public_only)
    values: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in options
        if name in CrawlOptions.model_fields
    }
    fetch = FetchSettings(timeout=options.timeout, contact=options.contact, public_only=public_only)
    settings = CrawlSettings(**values, fetch=fetch)
    check_sources(check_extraction_settings(settings), seeds)
    options.implied_ontology()  # to refuse a wrong topic even if another ontology is chosen
    matcher, llm = options.chosen_matcher(backend), backend.settings.llm
    task = CrawlTask(backend.catalog.address, seeds, settings, ontology, matcher, llm)
    return backend.jobs.start("crawl", f"Crawl of {title_of(seeds)}", user, task, run_id)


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


def pause_crawl(backend: Backend, status: CrawlStatus) -> None:
    job = status.job
    if not status.active:
        raise HTTPException(409, "This crawl is not running, so it cannot be paused.")
    if job and job.running and not job.stage:  # it has no run in the catalog yet
        backend.jobs.store.ask_to_stop(job.id)
        return
    with backend.catalog.writing() as connection:
        ask_to_stop(connection, status.crawl.run_ids[-1])


def resume_crawl(backend: Backend, user: User, status: CrawlStatus) -> Job:
    crawl = status.crawl
    if not status.resumable:
        raise HTTPException(409, "Only a crawl that stopped before its end can be resumed.")
    options = _repeat_request(crawl, max_pages=crawl.next_budget)
    run_id = None if crawl.outcome == Outcome.FINISHED else crawl.run_ids[-1]
    return start_crawl(backend, user, options, backend.ontology() or None, run_id)


def refresh_crawl(backend: Backend, user: User, status: CrawlStatus) -> Job:
    """Visit a crawl's pages again, as a new crawl."""
    if status.active or not status.crawl.seeds:
        raise HTTPException(409, "Only a crawl that has ended can be refreshed.")
    options = _repeat_request(status.crawl, refresh=True, older_than=0)
    return start_crawl(backend, user, options, backend.ontology() or None)


def repeat_values(crawl: Crawl) -> dict[str, Any]:
    """Return the values of a request that would repeat a crawl."""
    settings = {**crawl.settings, **crawl.settings.get("fetch", {}), "max_pages": crawl.page_limit}
    return {name: settings[name] for name in CrawlRequest.model_fields if name in settings}


def _repeat_request(crawl: Crawl, **changes: object) -> CrawlRequest:
    if any(crawl.settings.get(name) for name in _ONLY_IN_COMMANDS):
        raise UsageError(
            "This crawl used a proxy or files on the server, which the app does not use. "
            "Run the command that started it again."
        )
    return checked(CrawlRequest, repeat_values(crawl) | changes)
