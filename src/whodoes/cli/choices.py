"""Laying the options about matching over what a catalog used last."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from whodoes.errors import UsageError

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
    research: Sequence[str] = (),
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
    settings = with_research(settings, research)
    ontology = ontology or stored
    taught = read_examples(examples, ontology) if examples and ontology else None
    return {"matcher": settings, "examples": taught}


def with_research(settings: "MatcherSettings", changes: Sequence[str]) -> "MatcherSettings":
    """Apply what `options.research_changes` returned, and refuse it where it would do nothing."""
    from whodoes.classify.published.settings import with_assignments
    from whodoes.classify.registry import MATCHER_NAMES, PUBLISHED_NAMES

    published = with_assignments(settings.published, changes)
    ours = settings.name in MATCHER_NAMES and settings.name not in PUBLISHED_NAMES
    if ours and replace(published, train=settings.published.train) != settings.published:
        raise UsageError(
            f"--set and --topic-concept do not apply to {settings.name}. "
            f"Choose a --matcher from: {', '.join(PUBLISHED_NAMES)}."
        )
    return replace(settings, published=published)
