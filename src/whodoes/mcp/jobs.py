"""The tools that start and watch long jobs. A job runs in its own process, as the web app's do."""

import time
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import select

from whodoes.catalog.schema import runs
from whodoes.crawl.history.crawls import title_of
from whodoes.crawl.settings import CrawlSettings
from whodoes.errors import NotFoundError, UsageError
from whodoes.fetch.settings import FetchSettings
from whodoes.mcp.answers import answer, wording
from whodoes.mcp.reading import Answer
from whodoes.mcp.session import Session
from whodoes.ontology import Ontology, topic_ontology
from whodoes.pipeline.find.job import search_circle
from whodoes.pipeline.workers.background import Task, launch
from whodoes.pipeline.workers.job_store import Job
from whodoes.web.actions.crawls import checked_seeds
from whodoes.web.actions.finding import FindTask
from whodoes.web.actions.requests import Line, built_in_ontology
from whodoes.web.inputs import MAX_ITEMS, Id, Name
from whodoes.web.tasks import CrawlTask

MAX_PAGES = 10_000

BuiltIn = Annotated[
    Name | None, Field(description="A built-in ontology. Only for a catalog that has none yet.")
]
Topics = Annotated[
    list[Name] | None,
    Field(max_length=MAX_ITEMS, description="Services to look for, in place of that ontology."),
]


def start_crawl(
    session: Session,
    seeds: Annotated[
        list[Line], Field(min_length=1, max_length=MAX_ITEMS, description="Web addresses.")
    ],
    max_pages: Annotated[int, Field(ge=1, le=MAX_PAGES)] = 200,
    refresh: Annotated[bool, Field(description="Read the stored pages again.")] = False,
    ontology: BuiltIn = None,
    topics: Topics = None,
) -> Answer:
    """Start crawling directories or companies' sites into the catalog, and return at once.

    Watch it with get_job. The same call again goes on where the crawl stopped.
    """
    starts = checked_seeds(seeds, public_only=not session.settings.allow_private)
    settings = job_settings(session, max_pages=max_pages, refresh=refresh)
    first = first_ontology(session, ontology, topics)
    task = CrawlTask(session.catalog.address, starts, settings, first)
    return started(session, "crawl", f"Crawl of {title_of(starts)}", task)


def start_finding(
    session: Session,
    what: Annotated[Name, Field(description='A trade in a few words, such as "cold storage".')],
    near: Annotated[Name, Field(description='A town as in "Leeds, GB", or "LAT,LON".')],
    within: Annotated[Name, Field(description='At most 200km. "30mi" works too.')] = "30km",
    visit: Annotated[bool, Field(description="Check them against their own sites.")] = True,
) -> Answer:
    """Start adding the businesses of a trade near a place from open data, and return at once.

    The trade joins the catalog's ontology. Watch it with get_job, and then search.
    """
    circle = search_circle(near, within, has_source=False)
    task = FindTask(session.catalog.address, what, circle, job_settings(session), visit)
    return started(session, "find", task.title, task)


def get_job(
    session: Session,
    job: Annotated[Id | None, Field(description="By default, your latest.")] = None,
) -> Answer:
    """Say whether a job is running, done, stopped or failed. Ask at most every few seconds."""
    return _described(session, own_job(session, job))


def stop_job(session: Session, job: Id) -> Answer:
    """Stop one of your jobs. What it has stored is kept."""
    session.jobs.ask_to_stop(own_job(session, job).id)
    return get_job(session, job)


def job_settings(session: Session, **values: Any) -> CrawlSettings:
    own = session.settings
    fetch = FetchSettings(contact=own.contact, public_only=not own.allow_private)
    return CrawlSettings(delay=own.delay, fetch=fetch, **values)


def first_ontology(session: Session, name: str | None, topics: list[str] | None) -> Ontology | None:
    """Another ontology would classify the whole catalog anew, which is for the user to decide."""
    if name and topics:
        raise UsageError("Give ontology or topics, not both.")
    if own := session.ontology():
        chosen = topic_ontology(topics).name if topics else name
        if chosen and chosen != own.name:
            raise UsageError(f"The catalog uses {own.name}. Leave out ontology and topics.")
        return None
    if not (name or topics):
        raise UsageError("The catalog has no ontology yet. Give ontology or topics.")
    return built_in_ontology(name) if name else topic_ontology(topics or ())


def started(session: Session, kind: str, title: str, task: Task) -> Answer:
    return get_job(session, launch(session.jobs, kind, title, session.author, task, wording))


def own_job(session: Session, job_id: int | None) -> Job:
    own = (job for job in session.jobs.latest() if job.user == session.author)
    if found := next((job for job in own if job_id in (None, job.id)), None):
        return found
    raise NotFoundError(f"You have started no job{f' {job_id}' * bool(job_id)}.")


def _described(session: Session, job: Job) -> Answer:
    data = {"title": job.title, "error": job.error, "notes": tuple(job.notes)}
    with session.catalog.reading() as connection:
        counters = select(*runs.c["pages", "failures", "records", "outcome"])
        run = connection.execute(counters.where(runs.c.id == job.run_id)).first()
    return answer(
        data,
        job=job.id,
        state=job.state.value,
        stopping=job.stopping and job.running,
        stage=job.stage,
        seconds=round((job.ended_at or time.time()) - job.started_at),
        **(run._asdict() if run else {}),
    )


TOOLS = (start_crawl, start_finding, get_job, stop_job)
