"""What the Review pages and the API share."""

import logging
import threading
from functools import partial

from fastapi import UploadFile

from whodoes.background.board import Job
from whodoes.background.drafts import Draft, keep_draft
from whodoes.background.uploads import Upload, without_folders
from whodoes.classify import ProposedConcept
from whodoes.errors import UsageError
from whodoes.export.corrections import Correction
from whodoes.jobs.corrections import store_corrections
from whodoes.model import Concept
from whodoes.monitor.tallies import Tally
from whodoes.ontology import Ontology
from whodoes.ontology.entries import slug
from whodoes.ontology.loading import find_concept
from whodoes.review.learned import find_proposals
from whodoes.web.access.users import User
from whodoes.web.backend import Backend
from whodoes.web.jobs.desk import Desk
from whodoes.web.jobs.orders import MatchingOrder
from whodoes.web.jobs.starting import start_reclassifying
from whodoes.web.jobs.watching import is_moving
from whodoes.web.jobs.wording import in_web_terms


def start_learning(desk: Desk, user: User) -> Job:
    """Classify every record again, with the ontology and the matcher as they are."""
    return start_reclassifying(desk, user, MatchingOrder.model_validate({}))


def add_concept(desk: Desk, user: User, label: str, parent: str | None) -> Job:
    """Give the ontology one more leaf, and classify every record again."""
    ontology = MatchingOrder.model_validate({}).chosen_ontology(desk)
    if not (label := " ".join(label.split())):
        raise UsageError("A concept needs a label.")
    if slug(label) in ontology or any(c.label.casefold() == label.casefold() for c in ontology):
        raise UsageError(f"The ontology has {label!r} already.")
    parents = (find_concept(ontology, parent).id,) if parent else ()
    concepts = [*ontology, Concept(slug(label), label, parents)]
    draft = keep_draft(desk.board, Draft(Ontology(ontology.name, concepts, ontology.background)))
    return start_reclassifying(desk, user, MatchingOrder.model_validate({"draft": draft}))


def proposals_of(desk: Desk, *, insist: bool = False) -> Tally[list[ProposedConcept[int]]]:
    if not (ontology := desk.ontology()):
        return Tally([], current=True)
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
            self._warnings.append(in_web_terms(without_folders(record.getMessage())))
