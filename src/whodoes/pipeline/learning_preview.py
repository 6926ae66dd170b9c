"""Trying a round of learning on the newest records, and telling what it would change."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from sqlalchemy import Connection, select

from whodoes.catalog.decisions import read_decisions
from whodoes.catalog.entries import count_where, is_live, read_entries
from whodoes.catalog.history import HistoryWriter
from whodoes.catalog.matches import store_answers
from whodoes.catalog.opinions import picked_matches
from whodoes.catalog.records import revisions_of
from whodoes.catalog.schema import records
from whodoes.classify import Classification
from whodoes.classify.matcher import ChecksLearning, HeldOutCheck
from whodoes.classify.registry import MATCHERS
from whodoes.crawl.intake import RANKED
from whodoes.errors import Command
from whodoes.pipeline.progress import OnProgress, Progress
from whodoes.review.history import author_named
from whodoes.review.rounds import count_pending, start_round

if TYPE_CHECKING:
    from whodoes.pipeline.matching import Matching

SAMPLE = 2000
"""How many of the newest records a preview classifies."""

_BATCH = 100
_NAMED = 3
_LISTED = 20
"""How many concepts a step of the history lists."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class ConceptChange:
    """What a round does to the undecided records of one concept."""

    concept_id: str
    label: str
    before: int
    after: int
    gained: int
    lost: int
    gained_examples: Sequence[int]
    """The ids of a few records that gain it."""
    lost_examples: Sequence[int]


@dataclass(frozen=True, slots=True)
class LearningPreview:
    """What a round of learning would do to the records that nobody has decided on."""

    pending: int
    """The decisions and undos that have not yet reached the other records."""
    checks: Sequence[HeldOutCheck]
    """One for each of the matcher's models that has examples."""
    records: int
    """How many undecided records were tried."""
    is_sample: bool
    """Whether these are only the newest."""
    changed: int
    """How many of them get other concepts, or another main activity."""
    concepts: Sequence[ConceptChange]
    """The largest change comes first."""


class LearningTrial:
    """The newest records, classified with all that is pending."""

    def __init__(self, connection: Connection, matching: "Matching") -> None:
        """`matching` has the pending decisions too."""
        self.matching = matching
        self._pending = count_pending(connection)
        self._learns = bool(self._pending) and MATCHERS[self.matching.settings.name].learns
        newest = select(records.c.id).where(is_live).order_by(records.c.id.desc())
        ids = connection.scalars(newest.limit(SAMPLE * self._learns)).all()
        self._is_sample = self._learns and count_where(connection, is_live) > len(ids)
        self._revisions = revisions_of(connection, ids)
        self._entries = read_entries(connection, ids)
        self._fixed = {
            key for key, said in read_decisions(connection, ids).items() if said.concepts
        }
        self._fixed.update(picked_matches(connection, ids))
        self.answers: dict[int, Classification] = {}

    def run(self, on_progress: OnProgress) -> LearningPreview:
        entries = iter(self._entries)
        while batch := list(islice(entries, _BATCH)):
            on_progress(Progress("classifying", done=len(self.answers), total=len(self._entries)))
            answers = self.matching.matcher.classify([entry.record for entry in batch], RANKED)
            self.answers.update(zip((entry.id for entry in batch), answers, strict=True))
        matcher = self.matching.matcher if self._learns else None
        undecided = [entry for entry in self._entries if entry.id not in self._fixed]
        old = {entry.id: [match.concept_id for match in entry.matches] for entry in undecided}
        new = {key: [match.concept_id for match in self.answers[key].matched] for key in old}
        changes = _by_concept(self.matching, old, new)
        return LearningPreview(
            self._pending,
            matcher.held_out_checks() if isinstance(matcher, ChecksLearning) else [],
            len(undecided),
            self._is_sample,
            sum((old[key][:1], set(old[key])) != (new[key][:1], set(new[key])) for key in old),
            sorted(changes, key=lambda change: (-change.gained - change.lost, change.label)),
        )

    def adopt(self, connection: Connection, preview: LearningPreview, author: str | None) -> None:
        """Start the round, and store the answers that still hold. The other records are queued."""
        current = revisions_of(connection, list(self.answers)).items() & self._revisions.items()
        writer = HistoryWriter(connection, author_named(author))
        step_id = start_round(writer, self.matching.learned_through, _history_lines(preview))
        store_answers(connection, {key: self.answers[key] for key, _ in sorted(current)})
        if step_id:
            for line in describe(preview, concepts=5):
                log.info("%s", line)
            log.info("This learning is step %d. To take it back, use %s.", step_id, Command("undo"))


def _by_concept(
    matching: "Matching", old: Mapping[int, Sequence[str]], new: Mapping[int, Sequence[str]]
) -> Iterator[ConceptChange]:
    members: defaultdict[str, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    for side, matches in enumerate((old, new)):
        for key, concepts in matches.items():
            for concept in concepts:
                members[concept][side].add(key)
    for concept, (had, has) in members.items():
        if had != has:
            gained, lost = sorted(has - had), sorted(had - has)
            counts = len(had), len(has), len(gained), len(lost)
            label = matching.ontology[concept].label
            yield ConceptChange(concept, label, *counts, gained[:_NAMED], lost[:_NAMED])


def _history_lines(preview: LearningPreview) -> list[tuple[str, str]] | None:
    if not preview.concepts and (preview.changed or preview.is_sample):
        return None
    return [
        (f"{change.label}: {change.before:,}", f"{change.label}: {change.after:,}")
        for change in preview.concepts[:_LISTED]
    ]


def describe_check(check: HeldOutCheck) -> str:
    effects = [f"similar records, at strength {check.strength:.2f}"] * bool(check.strength)
    effects += ["the choice of other services"] * check.other_services
    effects += ["near copies"] * check.near_copies
    return (
        f"Held-out decisions: {check.examples:,}. Their F1 is {check.before:.0%} with no learning, "
        f"and {check.after:.0%} with it. Learning affects {'; '.join(effects) or 'nothing'}."
    )


def describe(preview: LearningPreview, concepts: int | None = None) -> list[str]:
    """Return a preview in lines of text, with at most so many concepts."""
    lines = [describe_check(check) for check in preview.checks]
    which = "the newest " * preview.is_sample
    lines.append(
        f"Undecided records that change: {preview.changed:,} of {which}{preview.records:,}."
    )
    for change in preview.concepts[:concepts]:
        moves = [f"+{change.gained:,}"] * bool(change.gained)
        moves += [f"-{change.lost:,}"] * bool(change.lost)
        lines.append(
            f"    {change.label}: {change.before:,} → {change.after:,} ({', '.join(moves)})"
        )
    if concepts is not None and (more := len(preview.concepts) - concepts) > 0:
        lines.append(f"    Other concepts that change: {more:,}")
    return lines
