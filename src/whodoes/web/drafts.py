"""Ontologies that were uploaded or induced, stored until someone uses them."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, insert, select

from whodoes.catalog.serialization import dump, load_concept
from whodoes.errors import NotFoundError, OntologyError
from whodoes.ontology import Ontology, ReadingOptions
from whodoes.ontology.loading import check_ontology, read_ontology
from whodoes.pipeline.workers.job_store import JobStore, drafts
from whodoes.web.logged_warnings import LoggedWarnings
from whodoes.web.uploads import Upload

KEPT = 30
"""How many of the latest drafts are remembered."""
MAX_PROBLEMS = 20


@dataclass(frozen=True, slots=True)
class Draft:
    ontology: Ontology
    warnings: Sequence[str] = ()


def keep_draft(store: JobStore, draft: Draft) -> str:
    """Return the token by which `read_draft` finds it."""
    ontology, token = draft.ontology, secrets.token_hex(8)
    content = {
        "name": ontology.name,
        "concepts": list(map(dump, ontology)),
        "background": list(map(dump, ontology.background or ())),
        "warnings": draft.warnings,
    }
    with store.writing() as connection:
        added = insert(drafts).values(token=token, content=content).returning(drafts.c.id)
        number = connection.execute(added).scalar_one()
        connection.execute(delete(drafts).where(drafts.c.id <= number - KEPT))
    return token


def read_draft(store: JobStore, token: str) -> Draft | None:
    with store.reading() as connection:
        content: Any = connection.scalar(select(drafts.c.content).where(drafts.c.token == token))
    if not content:
        return None
    name, rest = content["name"], content["background"]
    background = Ontology(name, map(load_concept, rest)) if rest else None
    concepts = map(load_concept, content["concepts"])
    return Draft(Ontology(name, concepts, background), content["warnings"])


def require_draft(store: JobStore, token: str) -> Draft:
    if not (draft := read_draft(store, token)):
        raise NotFoundError("That ontology is no longer kept. Upload or induce it again.")
    return draft


def read_upload(upload: Upload, reading: ReadingOptions) -> Draft:
    """Read an uploaded ontology, or raise an error that lists what is wrong with it."""
    with upload.as_file() as path, LoggedWarnings() as logged:
        problems = check_ontology(path, reading)
        if errors := [str(problem) for problem in problems if problem.severity == "error"]:
            raise OntologyError("\n".join(_shortened(errors)))
        ontology = read_ontology(path, reading)
    return Draft(ontology, _shortened([*dict.fromkeys(logged), *map(str, problems)]))


def _shortened(problems: list[str]) -> list[str]:
    more = len(problems) - MAX_PROBLEMS
    return problems[:MAX_PROBLEMS] + ([f"And {more:,} more."] if more > 0 else [])
