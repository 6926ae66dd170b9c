"""Starting the jobs that need no network."""

from collections.abc import Sequence

from whodoes.errors import UsageError
from whodoes.ontology import Ontology, ReadingOptions
from whodoes.pipeline.workers.job_store import Job
from whodoes.web import tasks as work
from whodoes.web.access.users import User
from whodoes.web.actions.requests import (
    ClusterRequest,
    EvaluateRequest,
    HarvestRequest,
    InduceRequest,
    MatchingRequest,
)
from whodoes.web.drafts import keep_draft, read_upload
from whodoes.web.job_service import JobService
from whodoes.web.uploads import Upload


def upload_ontology(
    desk: JobService, file: Upload, language: str, sheet: str, columns: Sequence[str]
) -> str:
    """Read and keep an ontology, and return its token. Nothing in the catalog changes."""
    named: dict[str, list[str]] = {}
    for column in columns:
        role, _, name = column.partition("=")
        if not name.strip():
            raise UsageError(f"“{column}” does not name a column. Write it like label=Title.")
        named.setdefault(role.strip().lower(), []).append(name.strip())
    reading = ReadingOptions(language or None, sheet or None, named)
    return keep_draft(desk.board, read_upload(file, reading))


def start_reclassifying(
    desk: JobService, user: User, order: MatchingRequest, ontology: Ontology | None = None
) -> Job:
    ontology = ontology or order.chosen_ontology(desk)
    job = work.Reclassifying(desk.db, ontology, order.chosen_matcher(desk))
    return desk.start("reclassify", f"Classifying by {ontology.name[:80]}", user, job)


def start_inducing(desk: JobService, user: User, order: InduceRequest) -> Job:
    _check_in_use(desk)
    job = work.Inducing(desk.db, order.method, order.support)
    return desk.start("induce", "Proposing an ontology", user, job)


def start_clustering(desk: JobService, user: User, order: ClusterRequest) -> Job:
    _check_in_use(desk)
    duplicates = order.kind == "duplicates"
    if (duplicates and order.groups) or (not duplicates and order.min_similarity):
        raise UsageError("Give a number of groups for groups, or a similarity for near-duplicates.")
    job = work.Clustering(desk.db, order.kind, order.min_similarity, order.groups)
    title = "Finding near-duplicates" if duplicates else "Grouping similar services"
    return desk.start("cluster", title, user, job)


def start_evaluating(
    desk: JobService,
    user: User,
    order: EvaluateRequest,
    texts: Upload | None = None,
    truth: Upload | None = None,
) -> Job:
    _check_in_use(desk)
    if texts and truth:
        raise UsageError("Give labelled texts or the catalog's true answers, not both.")
    judge = file.name[-60:] if (file := texts or truth) else "the reviews"
    title = f"{', '.join(dict.fromkeys(order.matchers)) or 'The matcher'} against {judge}"
    job = work.Evaluating(desk.db, order.matchers, order.sample, texts, truth)
    return desk.start("evaluate", title, user, job)


def start_replaying(desk: JobService, user: User, order: HarvestRequest) -> Job:
    _check_in_use(desk)
    title = f"Link strategies over {order.budget:,} requests"
    return desk.start("harvest", title, user, work.Replaying(desk.db, order.budget))


def _check_in_use(desk: JobService) -> None:
    if not desk.ontology():
        raise UsageError("The catalog is empty. Run a crawl first.")
