"""Importing an uploaded list."""

from dataclasses import dataclass
from hashlib import sha256
from itertools import islice
from pathlib import Path

from sqlalchemy import select

from whodoes.catalog.schema import imports
from whodoes.classify import MatcherSettings
from whodoes.crawl.settings import CrawlSettings
from whodoes.errors import FileError
from whodoes.extract import Extraction, find_reader
from whodoes.extract.columns import Choices, with_choices
from whodoes.extract.reader import RawDocument
from whodoes.llm.settings import LlmSettings
from whodoes.model import Record
from whodoes.ontology import Ontology
from whodoes.pipeline.forgetting import file_key
from whodoes.pipeline.importing import import_pages
from whodoes.pipeline.workers.background import Reporter
from whodoes.pipeline.workers.job_store import Job
from whodoes.web.access.users import User
from whodoes.web.actions.lists import delete_upload, kept_upload
from whodoes.web.actions.requests import MatchingRequest
from whodoes.web.backend import Backend
from whodoes.web.uploads import Upload

PREVIEW_RECORDS = 1_000

_UPLOADS = Path("/uploads")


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


def was_imported(backend: Backend, file: Upload) -> bool:
    """Whether the catalog has an upload of this name."""
    same = select(imports.c.page_id).where(imports.c.file == file_key(_UPLOADS / file.name))
    with backend.catalog.reading() as connection:
        return connection.scalar(same.limit(1)) is not None


def first_records(file: Upload, choices: Choices, region: str | None) -> list[Record]:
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
    delete_upload(backend, token)
    return job
