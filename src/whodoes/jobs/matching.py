"""The ontology and the matcher that a catalog works with, and all that they have been taught."""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection

from whodoes.catalog import Catalog
from whodoes.catalog.database import open_existing
from whodoes.catalog.fields import dump, load_record
from whodoes.catalog.ontologies import queue_all, store_ontology, stored_ontology
from whodoes.catalog.properties import get_property, set_property
from whodoes.classify import Example, Matcher, MatcherSettings, load_matcher
from whodoes.classify.published.settings import PublishedSettings
from whodoes.classify.registry import PUBLISHED_NAMES
from whodoes.errors import CatalogError, UsageError
from whodoes.jobs.published import is_guess
from whodoes.jobs.training import read_training
from whodoes.jobs.tuning import tuned
from whodoes.ontology import Ontology, load_ontology
from whodoes.review.decisions import decided_examples, fitting, stranded_decisions
from whodoes.review.learned import Learned, list_learned, with_learned
from whodoes.review.lessons import queue_for_lessons

if TYPE_CHECKING:
    from whodoes.text.encoder import Encoder

log = logging.getLogger(__name__)

OntologyChoice = Ontology | str | Path | None
MatcherChoice = Matcher | MatcherSettings | str | None
"""None keeps what the catalog used last."""


@dataclass(frozen=True)
class Matching:
    ontology: Ontology
    """As its author wrote it."""
    settings: MatcherSettings
    examples: Sequence[Example]
    """Those that were given in a file."""
    own_matcher: Matcher | None = None
    learned: Sequence[Learned] = ()
    decided: Sequence[Example] = ()

    @cached_property
    def matcher(self) -> Matcher:
        return self.own_matcher or self._load(self.settings)

    @cached_property
    def provisional(self) -> Matcher:
        """The matcher that is quick enough to run on each page as it is fetched."""
        from whodoes.classify.semantic import SemanticMatcher

        if (
            not self.own_matcher
            and isinstance(self.matcher, SemanticMatcher)
            and self.matcher.screen
        ):
            return self.matcher.screen
        return self.matcher if self.matcher.name == "fast" else self.fast

    @cached_property
    def fast(self) -> Matcher:
        return self._load(MatcherSettings("fast"))

    @property
    def encoder(self) -> "Encoder | None":
        """The matcher's sentence encoder, if it has one."""
        from whodoes.classify.semantic import SemanticMatcher

        if self.own_matcher or self.settings.name != SemanticMatcher.name:
            return None
        return self.matcher.encoder if isinstance(self.matcher, SemanticMatcher) else None

    def _load(self, settings: MatcherSettings) -> Matcher:
        examples = [*fitting(self.examples, self.ontology), *read_training(settings, self.ontology)]
        if settings.name in PUBLISHED_NAMES:  # as published, they take no lesson from reviews
            return load_matcher(self.ontology, settings, examples)
        ontology = with_learned(self.ontology, filterfalse(is_guess, self.learned))
        return load_matcher(ontology, settings, [*examples, *self.decided])

    def taught(self, connection: Connection) -> "Matching":
        """Return this with all that the catalog has learned by now."""
        decided = decided_examples(connection, self.ontology)
        return replace(self, learned=list_learned(connection), decided=decided)

    def check(self, connection: Connection) -> None:
        """Matches must not be stored against an ontology that has been replaced."""
        if get_property(connection, "ontology")["fingerprint"] != self.ontology.fingerprint:
            raise CatalogError(
                "Another command has changed this catalog's ontology. Nothing is lost: "
                "run this one again, without --ontology to use the new one."
            )


@contextmanager
def open_matching(
    db: str | Path,
    ontology: OntologyChoice = None,
    matcher: MatcherChoice = None,
    examples: Sequence[Example] | None = None,
    *,
    create: bool = False,
) -> Iterator[tuple[Catalog, Matching]]:
    """Open a catalog and make these choices its own. A wrong choice leaves no trace."""
    if isinstance(ontology, str | Path):
        ontology = load_ontology(ontology)
    with ExitStack() as stack:
        catalog = open_existing(db) if create else Catalog(db)
        if not catalog:
            matching = _choose(None, ontology, matcher, examples)
        else:
            with stack.enter_context(catalog).reading() as connection:
                matching = _choose(connection, ontology, matcher, examples).taught(connection)
        name = matching.matcher.name  # loading it may fail, or fall back on another
        catalog = catalog or stack.enter_context(Catalog(db, create=True))
        with catalog.writing() as connection:
            _adopt(connection, matching, name)
        stack.enter_context(tuned())
        yield catalog, matching


def stored_matching(connection: Connection) -> Matching:
    return _choose(connection, None, None, None).taught(connection)


def stored_choices(db: str | Path) -> tuple[Ontology | None, MatcherSettings]:
    """Return what a catalog used last, or the defaults if it does not exist yet."""
    if not (catalog := open_existing(db)):
        return None, MatcherSettings()
    with catalog, catalog.reading() as connection:
        return stored_ontology(connection), _settings(get_property(connection, "matcher"))


def _settings(stored: dict[str, Any] | None) -> MatcherSettings:
    if not stored:
        return MatcherSettings()
    values = stored["settings"]
    return MatcherSettings(**values | {"published": PublishedSettings(**values["published"])})


def _choose(
    connection: Connection | None,
    ontology: Ontology | None,
    matcher: MatcherChoice,
    examples: Sequence[Example] | None,
) -> Matching:
    stored = get_property(connection, "matcher") if connection else None
    if ontology is None and connection:
        ontology = stored_ontology(connection)
    if ontology is None:
        raise UsageError("Say what to look for, with --ontology or --topic.")
    if examples is None:
        kept = stored["examples"] if stored else ()
        examples = [Example(load_record(r), tuple(yes), rejected=tuple(no)) for r, yes, no in kept]
    if isinstance(matcher, str):
        matcher = MatcherSettings(matcher)
    if isinstance(matcher, MatcherSettings):
        return Matching(ontology, matcher, examples)
    return Matching(ontology, _settings(stored), examples, matcher)


def _adopt(connection: Connection, matching: Matching, matcher_name: str) -> None:
    before = get_property(connection, "ontology")
    store_ontology(connection, matching.ontology)
    queue_for_lessons(connection)
    if before and before["fingerprint"] != matching.ontology.fingerprint:
        log.info("The ontology has changed, so the stored records will be classified again.")
        if stranded := stranded_decisions(connection, matching.ontology):
            log.warning(
                "The new ontology lacks concepts that people decided on. These decisions are kept, "
                "but have no effect: %s.",
                ", ".join(f"{concept} ({count})" for concept, count in stranded.most_common()),
            )
    chosen = {
        "name": matcher_name,
        "settings": asdict(matching.settings),
        "examples": [(dump(e.record), e.concepts, e.rejected) for e in matching.examples],
    }
    if json.loads(json.dumps(chosen)) != get_property(connection, "matcher"):
        set_property(connection, "matcher", chosen)
        queue_all(connection)
