"""Importing an uploaded list: keeping it between requests, previewing it, and starting the job."""

import re
import secrets
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import islice
from pathlib import Path

from sqlalchemy import select

from whodoes.catalog.schema.forgetting import imports
from whodoes.classify import MatcherSettings
from whodoes.crawl.settings import CrawlSettings
from whodoes.errors import FileError, NotFoundError
from whodoes.extract import Extraction, check_region, find_reader
from whodoes.extract.columns import Choices, Column, collecting_plans, with_choices
from whodoes.extract.reader import RawDocument
from whodoes.llm.settings import LlmSettings
from whodoes.model import Record
from whodoes.ontology import Ontology
from whodoes.pipeline.forgetting import file_key
from whodoes.pipeline.offline import import_pages
from whodoes.pipeline.workers.background import Reporter
from whodoes.pipeline.workers.job_store import Job
from whodoes.web.access.users import User
from whodoes.web.actions.requests import MatchingRequest
from whodoes.web.backend import Backend
from whodoes.web.logged_warnings import LoggedWarnings
from whodoes.web.uploads import Upload
from whodoes.web.wording import explained

PREVIEW_RECORDS = 1_000
KEPT_UPLOADS, KEPT_SECONDS = 10, 24 * 3600

_UPLOADS = Path("/uploads")
_TOKEN = re.compile(r"[0-9a-f]{32}")


@dataclass(frozen=True, slots=True)
class ListPreview:
    columns: Sequence[Column]
    """Those of all the file's tables. A heading that several have stands once."""
    records: Sequence[Record]
    """The first `PREVIEW_RECORDS`."""
    warnings: Sequence[str]
    problem: str


@dataclass(frozen=True)
class ImportTask:
    db: str
    file: Upload
    choices: Choices
    region: str | None
    stored_as: Path
    ontology: Ontology
    matcher: MatcherSettings
    llm: LlmSettings | None

    def __call__(self, reporter: Reporter) -> dict[str, int]:
        with self.file.as_file() as path:
            summary = import_pages(
                [path.parent / path.name],
                self.ontology,
                self.db,
                settings=CrawlSettings(region=self.region),
                fields=[f"{field}={column}" for field, column in self.choices],
                matcher=self.matcher,
                llm=self.llm,
                on_progress=reporter.progress,
                stored_as=self.stored_as,
            )
        status = summary.status
        return {
            "added": summary.counts.records,
            "records": status.records,
            "matched": status.matched,
        }


def keep_upload(backend: Backend, file: Upload) -> str:
    """Return the token by which `kept_upload` finds it. Old uploads are deleted."""
    folder = backend.settings.state / "uploads"
    folder.mkdir(exist_ok=True)
    newest_first = sorted(folder.iterdir(), key=lambda each: -each.stat().st_mtime)
    for number, each in enumerate(newest_first, 1):
        if number >= KEPT_UPLOADS or each.stat().st_mtime < time.time() - KEPT_SECONDS:
            shutil.rmtree(each, ignore_errors=True)
    own = folder / secrets.token_hex(16)
    own.mkdir()
    with file.as_file() as path:
        shutil.copyfile(path, own / path.name)
    return own.name


def kept_upload(backend: Backend, token: str) -> Upload:
    files = (
        (backend.settings.state / "uploads" / token).glob("*") if _TOKEN.fullmatch(token) else ()
    )
    for path in files:
        return Upload(path.name, path.read_bytes())
    raise NotFoundError("That file is no longer kept. Upload it again.")


def was_imported(backend: Backend, file: Upload) -> bool:
    """Whether the catalog has an upload of this name."""
    same = select(imports.c.page_id).where(imports.c.file == file_key(_UPLOADS / file.name))
    with backend.catalog.reading() as connection:
        return connection.scalar(same.limit(1)) is not None


def preview_list(file: Upload, choices: Choices, region: str | None) -> ListPreview:
    """Read the start of a file as an import would. Nothing is stored."""
    region, records, problem = region and check_region(region), [], ""
    with collecting_plans() as plans, LoggedWarnings() as warnings:
        try:
            records = _first_records(file, choices, region)
        except FileError as error:
            problem = explained(error)
    columns: dict[str, Column] = {}
    for column in (column for plan in plans for column in plan.columns):
        columns.setdefault(column.heading, column)
    return ListPreview(list(columns.values()), records, warnings, problem)


def _first_records(file: Upload, choices: Choices, region: str | None) -> list[Record]:
    url = Path("/", file.name).absolute().as_uri()
    if not (reader := find_reader(RawDocument(file.content, url).open(), url)):
        raise FileError(
            f"{file.name} is in no format that can be read. Save the list as xlsx or CSV."
        )
    content_type = with_choices(reader.media_types[0], choices)
    found = reader.read(RawDocument(file.content, url, content_type, region))
    return list(islice(found.records if isinstance(found, Extraction) else found, PREVIEW_RECORDS))


def start_import(
    backend: Backend,
    user: User,
    token: str,
    choices: Choices,
    region: str | None,
    options: MatchingRequest,
    ontology: Ontology,
    *,
    replace: bool,
) -> Job:
    """Unless it may `replace` an earlier upload of its name, the list is stored beside that."""
    file, matcher = kept_upload(backend, token), options.chosen_matcher(backend)
    address, llm = backend.catalog.address, backend.settings.llm
    stored_as = _UPLOADS / file.name
    if not replace and was_imported(backend, file):
        stored_as = _UPLOADS / sha256(file.content).hexdigest()[:8] / file.name
    task = ImportTask(address, file, choices, region, stored_as, ontology, matcher, llm)
    job = backend.jobs.start("import", f"Import of {file.name}", user, task)
    shutil.rmtree(backend.settings.state / "uploads" / token, ignore_errors=True)
    return job
