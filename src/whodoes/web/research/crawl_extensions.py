"""What research adds to a crawl request and to the crawl form: teams."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, Self

from pydantic import Field
from starlette.datastructures import FormData

from whodoes.ontology import Ontology
from whodoes.research.teams import joined_ontology
from whodoes.research.teams.settings import MODES, Measure, TeamSettings, with_assignments
from whodoes.web.forms import lines_of, text_of
from whodoes.web.inputs import Strict

_DEFAULTS = {
    field.name: field.default
    for field in (*fields(TeamSettings), *fields(Measure))
    if field.name not in ("topics", "measure")
}


class CrawlExtensions(Strict):
    """These are named as in `CrawlSettings`."""

    teams: TeamSettings | None = Field(None, title="Teams")
    """Unless an ontology is chosen, the teams' topics together make it."""

    def implied_ontology(self) -> Ontology | None:
        """Return the ontology to use if none is chosen. Raise an error for a wrong topic."""
        return joined_ontology(self.teams.topics) if self.teams else None


class ExtensionForm:
    """What is typed in the crawl form's part for teams, `research/crawl_form.html`."""

    SOURCE = "teams"
    """The choice of ontology that stands for the teams' topics."""
    modes = MODES

    def __init__(self, topics: list[str], parameters: Mapping[str, Any]) -> None:
        self.topics = topics
        self._given = parameters
        self.parameters = {**_DEFAULTS, **parameters}

    @classmethod
    def posted(cls, form: FormData) -> Self:
        typed = {name: text for name in _DEFAULTS if (text := text_of(form, f"team_{name}"))}
        return cls(lines_of(form, "teams"), typed)

    @classmethod
    def repeating(cls, values: Mapping[str, Any]) -> Self:
        """Fill it in from the stored settings of an earlier crawl."""
        stored = values.get("teams") or {}
        flat = stored | stored.get("measure", {})
        return cls(stored.get("topics", []), {name: flat[name] for name in _DEFAULTS.keys() & flat})

    @property
    def is_used(self) -> bool:
        return bool(self.topics)

    def ontology(self) -> Ontology:
        return joined_ontology(TeamSettings(tuple(self.topics)).topics)

    def request_values(self) -> dict[str, Any]:
        """Return the values of the fields of `CrawlExtensions`."""
        if not self.topics:
            return {"teams": None}
        assignments = [f"{name}={value}" for name, value in self._given.items()]
        return {"teams": with_assignments(TeamSettings(tuple(self.topics)), assignments)}
