"""Applying decisions, overruling sites, proposing concepts, and importing corrections."""

import logging
import threading
from functools import partial
from typing import Literal

from fastapi import UploadFile

from whodoes.classify import ProposedConcept
from whodoes.errors import worded_log
from whodoes.export.sheet_decisions import Correction
from whodoes.pipeline.sheet_import import store_corrections
from whodoes.pipeline.workers.job_store import Job
from whodoes.review.learned import find_proposals
from whodoes.web.access.users import User
from whodoes.web.actions.ontology import start_reclassifying
from whodoes.web.actions.requests import MatchingRequest
from whodoes.web.backend import Backend
from whodoes.web.crawl_status import is_catalog_changing
from whodoes.web.query_cache import Cached
from whodoes.web.tasks import SiteKindTask
from whodoes.web.uploads import Upload
from whodoes.web.wording import web_wording

KindChoice = Literal["company", "directory", "both", "neither", "auto"]


def start_learning(backend: Backend, user: User) -> Job:
    """Classify every record again, with the ontology and the matcher as they are."""
    return start_reclassifying(backend, user, MatchingRequest.model_validate({}))


def start_overruling(backend: Backend, user: User, site: str, kind: KindChoice) -> Job:
    """Say what a site is. It is a job, since pages may have to be read and records classified."""
    _, name = backend.review().site_named(site)
    task = SiteKindTask(backend.catalog.address, name, None if kind == "auto" else kind)
    return backend.jobs.start("reclassify", f"Revising the records of {name[:80]}", user, task)


def proposals_of(backend: Backend, *, blocking: bool = False) -> Cached[list[ProposedConcept[int]]]:
    if not (ontology := backend.ontology()):
        return Cached([], current=True)
    find = partial(find_proposals, ontology=ontology)
    key = "proposals", ontology.fingerprint
    return backend.cache.get(key, find, blocking=blocking, moving=is_catalog_changing(backend))


def correct_from_sheet(
    backend: Backend, file: UploadFile, *, dry_run: bool
) -> tuple[list[Correction], list[str]]:
    """Return the corrections, and the warnings about rows that were left out."""
    upload = Upload(file.filename or "", file.file.read())
    with upload.as_file() as path, _WarningCollector() as warnings:
        return store_corrections(backend.catalog, path, dry_run=dry_run), warnings


class _WarningCollector(logging.Handler):
    """Collects the warnings that this thread logs, to show them to the user."""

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
            self._warnings.append(worded_log(record, web_wording))
