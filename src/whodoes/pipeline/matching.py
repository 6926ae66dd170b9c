"""The ontology and the matcher that a catalog uses, with its examples and learned phrases."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection

from whodoes.catalog import Catalog
from whodoes.catalog.database import open_existing
from whodoes.catalog.history import HistoryWriter
from whodoes.catalog.properties import (
    get_property,
    queue_all_for_classifying,
    set_property,
    store_ontology,
    stored_ontology,
)
from whodoes.catalog.redacting import redact
from whodoes.catalog.retry import Retry
from whodoes.catalog.serialization import dump, load_record
from whodoes.classify import Example, Matcher, MatcherSettings, load_matcher
from whodoes.classify.comparison import drop_shared_comparers
from whodoes.classify.matcher import HasEncoder, HasScreen, MatcherType
from whodoes.classify.registry import MATCHERS, PROVISIONAL, type_of, with_options
from whodoes.errors import CatalogError, Setting, UsageError
from whodoes.llm.settings import LlmSettings
from whodoes.ontology import Ontology, load_ontology
from whodoes.pipeline.classifier import Classifier, ReadsCatalog
from whodoes.pipeline.learning_preview import LearningTrial
from whodoes.pipeline.process_tuning import tuned
from whodoes.pipeline.progress import ignore
from whodoes.pipeline.succession import Predecessor, classify_ahead
from whodoes.pipeline.training import read_training
from whodoes.review.decisions import decided_examples, fitting, stranded_decisions
from whodoes.review.history import author_named
from whodoes.review.learned import CRAWL, Learned, list_learned, with_learned
from whodoes.review.rounds import count_pending, learned_steps, start_round
from whodoes.search.index import update_index
from whodoes.text.model_hub import RememberedChoice, lasting_choice

if TYPE_CHECKING:
    from whodoes.llm.session import LlmSession
    from whodoes.text.encoder import Encoder

log = logging.getLogger(__name__)

OntologyChoice = Ontology | str | Path | None
MatcherChoice = Matcher | MatcherSettings | str | None
"""None keeps what the catalog used last."""


@dataclass
class Matching:
    """A job's ontology and matcher settings, with the matchers loaded lazily."""

    ontology: Ontology
    """Without learned phrases."""
    settings: MatcherSettings
    examples: Sequence[Example]
    """Those that were given in a file."""
    own_matcher: Matcher | None = None
    """A matcher object that the caller supplied, used in place of `settings`."""
    learned: Sequence[Learned] = ()
    decided: Sequence[Example] = ()
    """Examples from people's review decisions."""
    predecessor: Predecessor | None = None
    """What the catalog held under the ontology that this one has just replaced."""
    llm: "LlmSession | None" = None
    """The language model to ask in this job. It is never stored."""
    learned_through: int = 0
    """The latest step of the history that `decided` takes in."""

    @cached_property
    def matcher(self) -> Matcher:
        return self.own_matcher or self._load(self.settings)

    @property
    def type(self) -> MatcherType:
        """The capabilities of the loaded matcher, which may be a fallback for the chosen one."""
        return type_of(self.matcher)

    @cached_property
    def provisional(self) -> Matcher:
        """The matcher that is quick enough to run on each page as it is fetched."""
        if self.type.quick:
            return self.matcher
        if not self.own_matcher and isinstance(self.matcher, HasScreen) and self.matcher.screen:
            return self.matcher.screen
        return self._load(PROVISIONAL)

    def quick_matcher(self) -> Matcher:
        """Return the same as `provisional`, without loading a slow matcher."""
        return self.matcher if MATCHERS[self.settings.name].quick else self._load(PROVISIONAL)

    @property
    def encoder(self) -> "Encoder | None":
        """The matcher's sentence encoder, if it has one."""
        if self.own_matcher or not MATCHERS[self.settings.name].slow:
            return None
        return self.matcher.encoder if isinstance(self.matcher, HasEncoder) else None

    def classifier(self, catalog: Catalog) -> Classifier:
        if self.predecessor:
            self.predecessor.check_run(catalog)
        if isinstance(self.matcher, ReadsCatalog):
            return self.matcher.classifier(catalog, lambda: replace(self).matcher)
        return Classifier(self.matcher)

    def _load(self, settings: MatcherSettings) -> Matcher:
        examples = [*fitting(self.examples, self.ontology), *read_training(settings, self.ontology)]
        if not MATCHERS[settings.name].learns:
            return load_matcher(self.ontology, settings, examples)
        # Phrases from other learners are too noisy to use until a person approves them.
        trusted = (p for p in self.learned if p.learner == CRAWL or p.state != "learned")
        ontology = with_learned(self.ontology, trusted)
        return load_matcher(ontology, settings, [*examples, *self.decided])

    def with_learning(self, connection: Connection, *, pending: bool = False) -> "Matching":
        """Return a copy with the catalog's learned phrases, and the decisions learned from.

        With `pending`, those that wait for the next round of learning count too.
        """
        steps = learned_steps(connection, pending=pending)
        return replace(
            self,
            learned=list_learned(connection),
            decided=decided_examples(connection, self.ontology, steps),
            learned_through=steps.through,
        )

    def unload(self) -> None:
        """Free the loaded matchers. They are loaded again if they are asked for."""
        for name in ("matcher", "provisional"):
            vars(self).pop(name, None)
        drop_shared_comparers()

    def check(self, connection: Connection) -> None:
        """Raise `CatalogError` if another command has replaced the catalog's ontology."""
        if get_property(connection, "ontology")["fingerprint"] != self.ontology.fingerprint:
            raise CatalogError(
                "Another command has changed this catalog's ontology. Nothing is lost: "
                "run this one again, without %s to use the new one.",
                Setting("ontology"),
            )


@contextmanager
def open_matching(
    db: str | Path,
    ontology: OntologyChoice = None,
    matcher: MatcherChoice = None,
    examples: Sequence[Example] | None = None,
    *,
    create: bool = False,
    llm: LlmSettings | None = None,
    prepare: Callable[[Catalog, Matching], Callable[[Connection], None]] | None = None,
) -> Iterator[tuple[Catalog, Matching]]:
    """Open a catalog and store these choices in it. An invalid choice leaves it unchanged.

    If the ontology is new, `prepare` runs first, and the function that it returns is committed with
    the change. By default it gives every record provisional matches, so a kill leaves none without.
    With `create`, the old ontology is put back if the job fails before it reads a page.
    """
    if isinstance(ontology, str | Path):
        ontology = load_ontology(ontology)
    with ExitStack() as stack:
        catalog = open_existing(db) if create else Catalog(db)
        if not catalog:
            matching = _choose(None, ontology, matcher, examples)
        else:
            with stack.enter_context(catalog).reading() as connection:
                matching = _choose(connection, ontology, matcher, examples)
                matching = matching.with_learning(connection, pending=True)
        name = matching.matcher.name  # loading it may fail, or fall back on another
        catalog = catalog or stack.enter_context(Catalog(db, create=True))
        catalog.is_busy = True
        stack.enter_context(tuned())
        with catalog.reading() as connection:
            before = get_property(connection, "ontology")
            is_new = bool(before) and before["fingerprint"] != matching.ontology.fingerprint
            # With other choices too, the changes would not show what the decisions taught.
            is_round = count_pending(connection) and not is_new
            is_round = is_round and _is_stored(connection, _chosen(matching, name))
            trial = LearningTrial(connection, matching) if is_round else None
        preview = trial.run(ignore) if trial else None
        commit = None
        if is_new and not isinstance(matching.matcher, ReadsCatalog):
            commit = (prepare or _match_provisionally)(catalog, matching)
        with catalog.writing() as connection:
            predecessor = Predecessor(connection) if is_new and create else None
            if trial and preview:
                trial.adopt(connection, preview, None)
            _store_choices(connection, matching, name)
            if commit:
                commit(connection)
        matching.predecessor, matching.llm = predecessor, _session(llm)
        try:
            yield catalog, matching
        except BaseException:
            if predecessor:
                predecessor.restore_if_unused(catalog, matching.ontology)
            raise
        Retry()(partial(_redact, catalog))


def _session(llm: LlmSettings | None) -> "LlmSession | None":
    if not llm:
        return None
    from whodoes.llm.session import LlmSession  # its HTTP client is slow to import

    return LlmSession(llm)


def _match_provisionally(catalog: Catalog, matching: Matching) -> Callable[[Connection], None]:
    store = classify_ahead(catalog, Classifier(matching.provisional), ignore)

    def commit(connection: Connection) -> None:
        store(connection)
        if matching.provisional is not matching.matcher:
            queue_all_for_classifying(connection)

    return commit


def _redact(catalog: Catalog) -> None:
    """Remove what a job has stored of forgotten businesses before it could recognise them."""
    with catalog.writing() as connection:
        changed = redact(connection)
    if changed:
        update_index(catalog)
        catalog.scrub()


def stored_matching(connection: Connection, *, pending: bool = False) -> Matching:
    return _choose(connection, None, None, None).with_learning(connection, pending=pending)


def stored_choices(db: str | Path) -> tuple[Ontology | None, MatcherSettings]:
    """Return what a catalog used last, or the defaults if it does not exist yet."""
    if not (catalog := open_existing(db)):
        return None, MatcherSettings()
    with catalog, catalog.reading() as connection:
        return stored_ontology(connection), _settings(get_property(connection, "matcher"))


def _settings(stored: dict[str, Any] | None) -> MatcherSettings:
    settings = MatcherSettings(**stored["settings"]) if stored else MatcherSettings()
    return replace(settings, model=settings.model and RememberedChoice(settings.model))


def _stored_form(settings: MatcherSettings) -> dict[str, Any]:
    """Return the settings with all defaults filled in, so that equivalent ones compare equal."""
    if settings.model:
        settings = replace(settings, model=lasting_choice(settings.model))
    return asdict(with_options(settings) if settings.name in MATCHERS else settings)


def _choose(
    connection: Connection | None,
    ontology: Ontology | None,
    matcher: MatcherChoice,
    examples: Sequence[Example] | None,
) -> Matching:
    """Combine the given choices with those stored in the catalog, if there is one."""
    stored = get_property(connection, "matcher") if connection else None
    if ontology is None and connection:
        ontology = stored_ontology(connection)
    if ontology is None:
        raise UsageError(
            "Say what to look for, with %s or %s.", Setting("ontology"), Setting("topics")
        )
    if examples is None:
        kept = stored["examples"] if stored else ()
        examples = [_load_example(*each) for each in kept]
    if isinstance(matcher, str):
        matcher = MatcherSettings(matcher)
    if isinstance(matcher, MatcherSettings):
        return Matching(ontology, matcher, examples)
    return Matching(ontology, _settings(stored), examples, matcher)


def _dump_example(example: Example) -> tuple[Any, ...]:
    said = dump(example.record), example.concepts, example.rejected
    is_plain = example.complete and not example.main
    return said if is_plain else (*said, example.complete, example.main)


def _load_example(
    record: Any, yes: list[str], no: list[str], complete: bool = True, main: str | None = None
) -> Example:
    return Example(
        load_record(record), tuple(yes), rejected=tuple(no), complete=complete, main=main
    )


def _store_choices(connection: Connection, matching: Matching, matcher_name: str) -> None:
    """Store the ontology and the matcher. If they changed, queue all records to be classified."""
    before = get_property(connection, "ontology")
    store_ontology(connection, matching.ontology)
    start_round(HistoryWriter(connection, author_named(None)), matching.learned_through)
    if before and before["fingerprint"] != matching.ontology.fingerprint:
        log.info("The ontology has changed, so the stored records will be classified again.")
        if stranded := stranded_decisions(connection, matching.ontology):
            log.warning(
                "The new ontology lacks concepts that people decided on. These decisions are kept, "
                "but have no effect: %s.",
                ", ".join(f"{concept} ({count})" for concept, count in stranded.most_common()),
            )
    if not _is_stored(connection, chosen := _chosen(matching, matcher_name)):
        set_property(connection, "matcher", chosen)
        queue_all_for_classifying(connection)


def _chosen(matching: Matching, matcher_name: str) -> dict[str, Any]:
    return {
        "name": matcher_name,
        "settings": _stored_form(matching.settings),
        "examples": list(map(_dump_example, matching.examples)),
    }


def _is_stored(connection: Connection, chosen: dict[str, Any]) -> bool:
    if stored := get_property(connection, "matcher"):
        stored = {**stored, "settings": _stored_form(_settings(stored))}
    return bool(json.loads(json.dumps(chosen)) == stored)
