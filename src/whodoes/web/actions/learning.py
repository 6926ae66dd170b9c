"""What the Review pages and the API share."""

import logging
import threading
from functools import partial

from fastapi import UploadFile

from whodoes.classify import ProposedConcept
from whodoes.errors import UsageError, worded_log
from whodoes.export.sheet_decisions import Correction
from whodoes.model import Concept
from whodoes.ontology import Ontology
from whodoes.ontology.entries import slug
from whodoes.ontology.loading import find_concept
from whodoes.pipeline.sheet_import import store_corrections
from whodoes.pipeline.workers.job_store import Job
from whodoes.review.learned import find_proposals
from whodoes.web.access.users import User
from whodoes.web.actions.offline import start_reclassifying
from whodoes.web.actions.requests import MatchingRequest
from whodoes.web.backend import Backend
from whodoes.web.crawl_status import is_moving
from whodoes.web.drafts import Draft, keep_draft
from whodoes.web.job_service import JobService
from whodoes.web.query_cache import Cached
from whodoes.web.uploads import Upload, without_folders
from whodoes.web.wording import web_wording


def start_learning(desk: JobService, user: User) -> Job:
    """Classify every record again, with the ontology and the matcher as they are."""
    return start_reclassifying(desk, user, MatchingRequest.model_validate({}))


def add_concept(desk: JobService, user: User, label: str, parent: str | None) -> Job:
    """Give the ontology one more leaf, and classify every record again."""
    ontology = MatchingRequest.model_validate({}).chosen_ontology(desk)
    if not (label := " ".join(label.split())):
        raise UsageError("A concept needs a label.")
    if slug(label) in ontology or any(c.label.casefold() == label.casefold() for c in ontology):
        raise UsageError(f"The ontology has {label!r} already.")
    parents = (find_concept(ontology, parent).id,) if parent else ()
    concepts = [*ontology, Concept(slug(label), label, parents)]
    draft = keep_draft(desk.board, Draft(Ontology(ontology.name, concepts, ontology.background)))
    return start_reclassifying(desk, user, MatchingRequest.model_validate({"draft": draft}))


def proposals_of(desk: JobService, *, insist: bool = False) -> Cached[list[ProposedConcept[int]]]:
    if not (ontology := desk.ontology()):
        return Cached([], current=True)
    find = partial(find_proposals, ontology=ontology)
    key = "proposals", ontology.fingerprint
    return desk.tally(key, find, insist=insist, moving=is_moving(desk))


def correct_from_sheet(
    backend: Backend, file: UploadFile, *, dry_run: bool
) -> tuple[list[Correction], list[str]]:
    """Return the corrections, and the warnings about rows that were left out."""
    with Upload(file.filename or "", file.file.read()).as_file() as path, _Warnings() as warnings:
        return store_corrections(backend.catalog, path, dry_run=dry_run), warnings


class _Warnings(logging.Handler):
    """Gathers what the library logs for this request, which only the server would see."""

    def __enter__(self) -> list[str]:
        self._thread = threading.get_ident()
        self._warnings: list[str] = []
        self.setLevel(logging.WARNING)
        logging.getLogger("whodoes").addHandler(self)
        return self._warnings

    def __exit__(self, *_: object) -> None:
        logging.getLogger("whodoes").removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self._warnings.append(without_folders(worded_log(record, web_wording)))
