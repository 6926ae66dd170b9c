"""The part of a form that chooses an ontology, and the preview of its choice."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import FormData

from whodoes.catalog.properties import earlier_ontologies, earlier_ontology
from whodoes.errors import UsageError, WhodoesError
from whodoes.model import Concept
from whodoes.ontology import Ontology, built_in_names
from whodoes.ontology.loading import branch
from whodoes.pipeline.matching import stored_choices
from whodoes.review.decisions import stranded_decisions
from whodoes.web.actions.ontology import upload_ontology
from whodoes.web.actions.requests import MATCHERS, OntologyRequest
from whodoes.web.backend import Backend
from whodoes.web.concepts import OutlineLevel, outline
from whodoes.web.drafts import Draft, require_draft
from whodoes.web.forms import checked, lines_of, text_of, upload_of
from whodoes.web.research.crawl_extensions import ExtensionForm
from whodoes.web.wording import explained

_EARLIER_SHOWN = 5


@dataclass(frozen=True, slots=True)
class Difference:
    """How an ontology differs from the catalog's own."""

    replaces: str
    added: int
    removed: int
    stranded: int
    """People's decisions about concepts that the new one lacks."""


@dataclass(frozen=True, slots=True)
class Preview:
    ontology: Ontology
    tree: OutlineLevel
    sample: Concept
    """The leaf with the most kinds of text, to show how the file's columns were read."""
    is_upload: bool
    warnings: Sequence[str]
    difference: Difference | None


def preview(backend: Backend, ontology: Ontology, upload: Draft | None = None) -> Preview:
    own, difference = backend.ontology(), None
    if own and own.fingerprint != ontology.fingerprint:
        with backend.catalog.reading() as connection:
            stranded = stranded_decisions(connection, ontology).total()
        added, removed = (
            sum(c.id not in b for c in a) for a, b in ((ontology, own), (own, ontology))
        )
        difference = Difference(own.name, added, removed, stranded)
    sample = max(ontology.leaves, key=lambda c: bool(c.alt_labels) + bool(c.definition))
    warnings = upload.warnings if upload else ()
    return Preview(ontology, outline(ontology), sample, bool(upload), warnings, difference)


class OntologyForm:
    """What the form says, ready to be shown again."""

    def __init__(self, backend: Backend, form: FormData) -> None:
        self.own = backend.ontology()
        self.built_in = built_in_names()
        with backend.catalog.reading() as connection:
            self.earlier = earlier_ontologies(connection)[:_EARLIER_SHOWN]
        self.draft = text_of(form, "draft")
        self._extensions = ExtensionForm.posted(form)
        fallback = ExtensionForm.SOURCE if self._extensions.is_used else ""
        usual = "upload" if self.draft else "own" if self.own else fallback
        self.source = text_of(form, "source") or usual
        self.topics, self.roots = lines_of(form, "topics"), lines_of(form, "roots")
        self.language, self.sheet = text_of(form, "language"), text_of(form, "sheet")
        self.columns = lines_of(form, "columns")
        self.preview: Preview | None = None
        self.problem = ""
        try:
            self.preview = self._read(backend, form)
        except WhodoesError as error:
            self.problem = explained(error)

    def ontology(self) -> Ontology:
        if self.problem:
            raise UsageError("The ontology cannot be used. Its preview says why.")
        if not self.preview:
            raise UsageError("Say what to look for: choose an ontology, or list some services.")
        return self.preview.ontology

    def _read(self, backend: Backend, form: FormData) -> Preview | None:
        if self.source == ExtensionForm.SOURCE:
            return preview(backend, self._extensions.ontology())
        if self.source.startswith("earlier:"):
            with backend.catalog.reading() as connection:
                earlier = earlier_ontology(connection, self.source.removeprefix("earlier:"))
            return preview(backend, branch(earlier, self.roots) if self.roots else earlier)
        if self.source == "upload" and (file := upload_of(form.get("ontology_file"))):
            self.draft = ""  # so that a file that cannot be read leaves no earlier one chosen
            self.draft = upload_ontology(backend, file, self.language, self.sheet, self.columns)
        field, value = {
            "own": ("ontology", None),
            "upload": ("draft", self.draft),
            "topics": ("topics", self.topics),
        }.get(self.source, ("ontology", self.source))
        if not value and self.source != "own":
            return None
        roots = [] if self.source == "topics" else self.roots  # the field is hidden then
        options = checked(OntologyRequest, {field: value, "roots": roots})
        upload = require_draft(backend.jobs.store, options.draft) if options.draft else None
        return preview(backend, options.chosen_ontology(backend), upload)


def matcher_values(backend: Backend) -> dict[str, Any]:
    """Return what the matcher's fields start with."""
    _, settings = stored_choices(backend.catalog.address)
    name = settings.name if settings.name in MATCHERS else None
    return {"matcher": name, "threshold": settings.threshold}
