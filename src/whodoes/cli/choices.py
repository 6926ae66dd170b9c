"""Laying the options about matching over what a catalog used last."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

if TYPE_CHECKING:
    from whodoes.classify import Example, MatcherSettings
    from whodoes.ontology import Ontology


class MatchingChoice(TypedDict):
    matcher: "MatcherSettings"
    examples: "list[Example] | None"


def chosen_matching(
    db: str,
    ontology: "Ontology | None",
    name: str | None,
    threshold: float | None,
    model: str | None,
    examples: Path | None,
) -> MatchingChoice:
    """Naming a matcher starts from its defaults; the other options change only themselves."""
    from whodoes.classify import MatcherSettings, read_examples
    from whodoes.jobs.matching import stored_choices

    stored, settings = stored_choices(db)
    if name:
        settings = MatcherSettings(name)
    if threshold is not None:
        settings = replace(settings, threshold=threshold)
    if model:
        settings = replace(settings, model=str(Path(model).expanduser().absolute()))
    ontology = ontology or stored
    taught = read_examples(examples, ontology) if examples and ontology else None
    return {"matcher": settings, "examples": taught}
