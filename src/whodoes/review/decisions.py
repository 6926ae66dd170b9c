"""Accepting and rejecting a record's concepts, and those decisions as a matcher's examples."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from sqlalchemy import Connection, select, update

from whodoes.catalog.decisions import NO_CONCEPT, add_decision, read_decisions
from whodoes.catalog.entries import Entry, read_entries
from whodoes.catalog.matches import replace_matches
from whodoes.catalog.records import rebuild_records
from whodoes.catalog.schema import records, site_kinds
from whodoes.classify import Example
from whodoes.errors import Command, UsageError
from whodoes.model import LIKELY, Concept
from whodoes.ontology import Ontology


def find_leaf(ontology: Ontology, name: str) -> Concept:
    """Return the leaf with this id or label."""
    named = [c for c in ontology if c.label.casefold() == name.strip().casefold()]
    candidates = [ontology[name]] if name in ontology else named
    leaves = [concept for concept in candidates if not ontology.children(concept.id)]
    if len(leaves) == 1:
        return leaves[0]
    if leaves:
        ids = ", ".join(leaf.id for leaf in leaves)
        raise UsageError(f"Several concepts are called {name!r}. Give one of their ids: {ids}.")
    if candidates:
        below = ", ".join(child.id for child in ontology.children(candidates[0].id)[:8])
        raise UsageError(f"Only leaves take matches, and {name!r} is none. Look below it: {below}.")
    known = {text.casefold(): text for leaf in ontology.leaves for text in (leaf.label, leaf.id)}
    if nearest := get_close_matches(name.casefold(), known, n=1, cutoff=0.5):
        raise UsageError("There is no concept %r. Did you mean %r?", name, known[nearest[0]])
    raise UsageError("There is no concept %r. See %s.", name, Command("ontology show"))


def decide(
    connection: Connection, entry: Entry, accepted: Sequence[str] = (), rejected: Sequence[str] = ()
) -> None:
    """Store the decisions, and apply them to the record's matches at once."""
    for concept_id in rejected:
        add_decision(connection, entry.id, "reject", concept_id)
    for concept_id in accepted:
        add_decision(connection, entry.id, "accept", concept_id)
    replace_matches(connection, {entry.id: entry.matches})
    connection.execute(update(records).where(records.c.id == entry.id).values(to_index=True))
    if accepted and entry.record.probability < LIKELY:
        rebuild_records(connection, [entry.id], None)


def confirm(connection: Connection, record_id: int) -> None:
    """Store that a doubtful record is a business, whatever it does."""
    add_decision(connection, record_id, "confirm", "business")
    rebuild_records(connection, [record_id], None)


def deny(connection: Connection, record_id: int) -> None:
    """Store that a record is not a business. That says nothing about its concepts."""
    add_decision(connection, record_id, "reject", NO_CONCEPT)
    rebuild_records(connection, [record_id], None)


def overruled_sites(connection: Connection) -> dict[int, str]:
    """Return the kinds that people gave to sites, by the site's id."""
    decided = select(*site_kinds.c["site_id", "kind"]).where(site_kinds.c.by_person)
    return dict(connection.execute(decided).all())


def decided_examples(connection: Connection, ontology: Ontology) -> list[Example]:
    """Return the decisions as examples for a matcher, as far as they fit this ontology."""
    rulings = _concept_decisions(connection)
    examples = []
    for entry in read_entries(connection, list(rulings)):
        accepted = tuple(concept for concept, right in rulings[entry.id].items() if right)
        rejected = tuple(concept for concept, right in rulings[entry.id].items() if not right)
        # Rejecting one match of several does not say that the record belongs nowhere.
        standing = tuple(match.concept_id for match in entry.matches)
        examples.append(Example(entry.record, accepted or standing, rejected=rejected))
    return fitting(examples, ontology)


def fitting(examples: Sequence[Example], ontology: Ontology) -> list[Example]:
    """Return the examples without the concepts that the ontology lacks."""
    kept = []
    for example in examples:
        concepts = tuple(concept for concept in example.concepts if concept in ontology)
        rejected = tuple(concept for concept in example.rejected if concept in ontology)
        if concepts or rejected or not (example.concepts or example.rejected):
            kept.append(replace(example, concepts=concepts, rejected=rejected))
    return kept


def stranded_decisions(connection: Connection, ontology: Ontology) -> Counter[str]:
    """Count, by concept, the decisions about concepts that are not leaves of this ontology."""
    leaves = {leaf.id for leaf in ontology.leaves}
    rulings = _concept_decisions(connection).values()
    return Counter(concept for concepts in rulings for concept in concepts if concept not in leaves)


def _concept_decisions(connection: Connection) -> dict[int, dict[str, bool]]:
    return {key: r.concepts for key, r in read_decisions(connection).items() if r.concepts}
