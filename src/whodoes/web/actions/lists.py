"""Uploaded lists of businesses: keeping one between requests, and previewing how it is read."""

import re
import secrets
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from whodoes.errors import FileError, NotFoundError, UsageError
from whodoes.extract import check_region
from whodoes.extract.columns import Choices, Column, collecting_plans, parse_choices
from whodoes.model import Record
from whodoes.web.backend import Backend
from whodoes.web.logged_warnings import LoggedWarnings
from whodoes.web.uploads import Upload
from whodoes.web.wording import explained

KEPT_UPLOADS, KEPT_SECONDS = 10, 24 * 3600

_TOKEN = re.compile(r"[0-9a-f]{32}")

ListReader = Callable[[Upload, Choices, str | None], list[Record]]
"""Reads a file as its job would, given the choices of columns and a country."""


@dataclass(frozen=True, slots=True)
class ListPreview:
    columns: Sequence[Column]
    """Those of all the file's tables. A heading that several have stands once."""
    records: Sequence[Record]
    warnings: Sequence[str]
    problem: str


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


def delete_upload(backend: Backend, token: str) -> None:
    shutil.rmtree(backend.settings.state / "uploads" / token, ignore_errors=True)


def preview_list(
    read: ListReader, file: Upload, choices: Choices, region: str | None
) -> ListPreview:
    """Nothing is stored or fetched."""
    region, records, problem = region and check_region(region), [], ""
    with collecting_plans() as plans, LoggedWarnings() as warnings:
        try:
            records = read(file, choices, region)
        except FileError as error:
            problem = explained(error)
    columns: dict[str, Column] = {}
    for column in (column for plan in plans for column in plan.columns):
        columns.setdefault(column.heading, column)
    return ListPreview(list(columns.values()), records, warnings, problem)


def checked_choices(
    read: ListReader, file: Upload, fields: Sequence[str], region: str | None
) -> Choices:
    """Parse texts such as "phone=Number", and refuse them if the list cannot be read so."""
    choices = parse_choices(fields)
    if problem := preview_list(read, file, choices, region).problem:
        raise UsageError("%s", problem)
    return choices
