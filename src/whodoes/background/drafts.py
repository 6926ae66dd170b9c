"""Ontologies that were uploaded or induced, kept while someone looks them over."""

import re
import secrets
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import JSON, Column, Integer, MetaData, Table, Text, delete, insert, select

from whodoes.background.board import Board
from whodoes.catalog.fields import dump, load_concept
from whodoes.errors import OntologyError, WhodoesError
from whodoes.ontology import Ontology, ReadingOptions, check_ontology, load_ontology

KEPT = 30
"""How many of the latest drafts are remembered."""
MAX_PROBLEMS = 20

_drafts = Table(
    "drafts",
    MetaData(),
    Column("id", Integer, primary_key=True),
    Column("token", Text, nullable=False, unique=True),
    Column("content", JSON, nullable=False),
)


@dataclass(frozen=True, slots=True)
class Draft:
    ontology: Ontology
    warnings: Sequence[str] = ()


def keep_draft(board: Board, draft: Draft) -> str:
    """Return the token by which `read_draft` finds it."""
    ontology, token = draft.ontology, secrets.token_hex(8)
    content = {
        "name": ontology.name,
        "concepts": list(map(dump, ontology)),
        "background": list(map(dump, ontology.background or ())),
        "warnings": draft.warnings,
    }
    with board.writing() as connection:
        _drafts.create(connection, checkfirst=True)
        added = insert(_drafts).values(token=token, content=content).returning(_drafts.c.id)
        number = connection.execute(added).scalar_one()
        connection.execute(delete(_drafts).where(_drafts.c.id <= number - KEPT))
    return token


def read_draft(board: Board, token: str) -> Draft | None:
    with board.writing() as connection:
        _drafts.create(connection, checkfirst=True)
        content: Any = connection.scalar(select(_drafts.c.content).where(_drafts.c.token == token))
    if not content:
        return None
    name, rest = content["name"], content["background"]
    background = Ontology(name, map(load_concept, rest)) if rest else None
    concepts = map(load_concept, content["concepts"])
    return Draft(Ontology(name, concepts, background), content["warnings"])


def read_upload(name: str, content: bytes, reading: ReadingOptions) -> Draft:
    """Read an uploaded ontology, or raise an error that lists what is wrong with it."""
    with as_file(name, content) as path:
        problems = check_ontology(path, reading)
        if errors := [str(problem) for problem in problems if problem.severity == "error"]:
            raise OntologyError("\n".join(_first(errors)))
        warnings = [_without_folder(text, path) for text in _first(list(map(str, problems)))]
        return Draft(load_ontology(path, reading), warnings)


@contextmanager
def as_file(name: str, content: bytes) -> Iterator[Path]:
    """Give an upload to a reader that wants a file. Its errors show the name, but no folder."""
    # The name is the sender's, and must not lead out of the folder or name a device on Windows.
    plain = re.sub(r"[^\w .()-]", "_", re.split(r"[/\\]", name)[-1])[-60:].strip(". ")
    if re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)? *(\..*)?", plain):
        plain = f"upload{plain and '-'}{plain}"
    with tempfile.TemporaryDirectory(prefix="whodoes-") as folder:
        path = Path(folder, plain)
        path.write_bytes(content)
        try:
            yield path
        except WhodoesError as error:
            raise type(error)(_without_folder(str(error), path)) from None


def _without_folder(message: str, path: Path) -> str:
    return message.replace(str(path), path.name)


def _first(problems: list[str]) -> list[str]:
    more = len(problems) - MAX_PROBLEMS
    return problems[:MAX_PROBLEMS] + ([f"And {more:,} more."] if more > 0 else [])
