"""What the Review pages and the API share."""

from fastapi import UploadFile

from whodoes.background.board import Job
from whodoes.background.uploads import Upload
from whodoes.export.corrections import Correction
from whodoes.jobs.corrections import store_corrections
from whodoes.web.access.users import User
from whodoes.web.backend import Backend
from whodoes.web.jobs.desk import Desk
from whodoes.web.jobs.orders import MatchingOrder
from whodoes.web.jobs.starting import start_reclassifying


def start_learning(desk: Desk, user: User) -> Job:
    """Classify every record again, with the ontology and the matcher as they are."""
    return start_reclassifying(desk, user, MatchingOrder.model_validate({}))


def correct_from_sheet(backend: Backend, file: UploadFile, *, dry_run: bool) -> list[Correction]:
    with Upload(file.filename or "", file.file.read()).as_file() as path:
        return store_corrections(backend.catalog, path, dry_run=dry_run)
