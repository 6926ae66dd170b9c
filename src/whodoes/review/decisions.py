"""Deciding on a provider's concepts and on whether it is a business, and what that teaches.

Each function says one thing, and does nothing if that has been said already. `seen` is the latest
step of the history when its author last looked: a later step that it would overrule is a conflict.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Sequence
from dataclasses import replace
from difflib import get_close_matches

from sqlalchemy import ColumnElement, Connection, select, true

from whodoes.catalog.decisions import ON_CONCEPTS, ConceptDecisions, read_decisions
from whodoes.catalog.entries import read_entries
from whodoes.catalog.history import HistoryWriter
from whodoes.catalog.matches import machine_matches, reapply_decisions
from whodoes.catalog.providers import Provider
from whodoes.catalog.providers.edits import decidable, members_of, rebuild_if_doubtful
from whodoes.catalog.providers.provider import assemble
from whodoes.catalog.records import rebuild_records
from whodoes.catalog.schema import decisions, records, site_kinds
from whodoes.catalog.sql import among
from whodoes.classify import Example
from whodoes.errors import Command, ConflictError, UsageError
from whodoes.model import Concept
from whodoes.ontology import Ontology
from whodoes.review.rounds import add_pending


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


def said_of(connection: Connection, provider: Provider) -> ConceptDecisions:
    """Return what holds for all of a provider's records."""
    decided = read_decisions(connection, [entry.id for entry in provider.entries])
    said = {each.concepts for each in decided.values()}
    is_alike = len(decided) == len(provider.entries) and len(said) == 1
    return said.pop() if is_alike else ConceptDecisions()


def refusals(connection: Connection, record_id: int) -> tuple[list[int], list[str]]:
    """If the last word on a record is that nothing fits, return that step and what it took away."""
    said = select(decisions).where(
        decisions.c.record_id == record_id,
        decisions.c.verdict.in_(ON_CONCEPTS),
        ~decisions.c.undone,
    )
    last = connection.execute(said.order_by(decisions.c.id.desc()).limit(1)).first()
    if not last or last.verdict != "only":
        return [], []
    matched = machine_matches(connection, [record_id])[record_id]
    return [last.step_id], last.value or [match.concept_id for match in matched]


def add_concepts(
    log: HistoryWriter, provider: Provider, concepts: Sequence[Concept], seen: int | None = None
) -> None:
    """Say that it has these. Its other concepts, and which is its main one, stay as they are."""
    said = said_of(log.connection, provider)
    if not (new := [c for c in _main_first(provider, concepts) if c.id not in said.accepted]):
        return
    _check_unchanged(log.connection, provider, seen, _names(new), [f"also {c.label}" for c in new])
    members = _start(log, provider, "accept", after=new)
    main = provider.matches[0].concept_id if provider.matches else new[0].id
    for concept in new:
        log.decide(members, "accept", concept.id, {"beside": main} if concept.id != main else None)
    _apply(log.connection, provider, members)


def remove_concepts(
    log: HistoryWriter, provider: Provider, concepts: Sequence[Concept], seen: int | None = None
) -> None:
    """Say that it does not have these, which says nothing of any other."""
    said = said_of(log.connection, provider)
    if not (new := [concept for concept in concepts if concept.id not in said.rejected]):
        return
    _check_unchanged(log.connection, provider, seen, _names(new), [f"not {c.label}" for c in new])
    members = _start(log, provider, "reject", before=[concept.label for concept in new])
    for concept in new:
        log.decide(members, "reject", concept.id)
    _apply(log.connection, provider, members)


def keep_only(
    log: HistoryWriter, provider: Provider, concepts: Sequence[Concept], seen: int | None = None
) -> None:
    """Say that it has these and no others. With none, that nothing fits."""
    said = said_of(log.connection, provider)
    if said.complete and set(said.accepted) == {concept.id for concept in concepts}:
        return
    yours = [f"only {concept.label}" for concept in concepts] or ["nothing fits"]
    _check_unchanged(log.connection, provider, seen, true(), yours)
    concepts = _main_first(provider, concepts)
    members = _start(log, provider, "only", [match.label for match in provider.matches], concepts)
    log.decide(members, "only", "", [match.concept_id for match in provider.matches])
    for concept in concepts:
        log.decide(members, "accept", concept.id)
    _apply(log.connection, provider, members)


def set_main(
    log: HistoryWriter, provider: Provider, concept: Concept, seen: int | None = None
) -> None:
    """Say that this is its main activity. Its other concepts stay."""
    if said_of(log.connection, provider).main == concept.id:
        return
    clash = _names([concept]) | (decisions.c.verdict == "main")
    _check_unchanged(log.connection, provider, seen, clash, [f"mainly {concept.label}"])
    members = _start(log, provider, "main", [m.label for m in provider.matches[:1]], [concept])
    log.decide(members, "accept", concept.id)
    log.decide(members, "main", concept.id)
    _apply(log.connection, provider, members)


def decide_business(
    log: HistoryWriter,
    provider: Provider,
    record_id: int,
    *,
    is_business: bool,
    seen: int | None = None,
) -> None:
    """Say whether a provider is a business, which says nothing of its concepts.

    If `record_id` is a doubtful record beside sure ones, the answer is about that record alone.
    """
    connection = log.connection
    ids = members_of(connection, provider.id)
    query = select(*records.c["id", "doubtful", "vanished"]).where(among(records.c.id, ids))
    rows = connection.execute(query).all()
    doubtful = {row.id for row in rows if row.doubtful}
    is_local = record_id in doubtful and not all(row.vanished for row in rows)
    members = [record_id] if is_local else ids
    if not is_local:  # the records that were doubtful by themselves are not meant
        denied = select(decisions.c.record_id).where(
            among(decisions.c.record_id, ids),
            decisions.c.verdict == "deny",
            ~(decisions.c.local | decisions.c.undone),
        )
        spared = doubtful - {record_id, *connection.scalars(denied)}
        members = [key for key in ids if key not in spared]
    said = read_decisions(connection, members)
    if all(key in said and said[key].is_business is is_business for key in members):
        return
    yours = ["a business" if is_business else "not a business"]
    _check_unchanged(connection, provider, seen, among(decisions.c.record_id, members), yours)
    log.step("confirm" if is_business else "deny", record_id=members[0])
    log.decide(members, "confirm" if is_business else "deny", local=is_local)
    rebuild_records(connection, ids, None)


def _main_first(provider: Provider, concepts: Sequence[Concept]) -> list[Concept]:
    main = [match.concept_id for match in provider.matches[:1]]
    return sorted(dict.fromkeys(concepts), key=lambda concept: concept.id not in main)


def _names(concepts: Sequence[Concept]) -> ColumnElement[bool]:
    return decisions.c.subject.in_([concept.id for concept in concepts])


def _check_unchanged(
    connection: Connection,
    provider: Provider,
    seen: int | None,
    clash: ColumnElement[bool],
    yours: Sequence[str],
) -> None:
    if seen is None:
        return
    later = select(decisions.c.verdict).where(
        among(decisions.c.record_id, [entry.id for entry in provider.entries]),
        decisions.c.step_id > seen,
        ~decisions.c.undone,
        decisions.c.verdict.in_((*ON_CONCEPTS, "confirm", "deny")),
        clash | decisions.c.verdict.in_(("only", "deny")),
    )
    if verdict := connection.scalar(later.order_by(decisions.c.id.desc()).limit(1)):
        current = [match.label for match in provider.matches] or ["no concept"]
        stated = {"deny": ["not a business"], "confirm": ["a business"]}
        raise ConflictError("The decision on this provider", stated.get(verdict, current), yours)


def _start(
    log: HistoryWriter,
    provider: Provider,
    kind: str,
    before: Sequence[str] = (),
    after: Sequence[Concept] = (),
) -> list[int]:
    """Add the step, and return the records to log its decisions against."""
    members = decidable(log.connection, provider.id)
    log.step(kind, record_id=members[0], before=before, after=[concept.label for concept in after])
    return members


def _apply(connection: Connection, provider: Provider, decided: Collection[int]) -> None:
    reapply_decisions(connection, members_of(connection, provider.id))
    rebuild_if_doubtful(connection, decided)
    add_pending(connection)


def overruled_sites(connection: Connection) -> dict[int, str]:
    """Return the kinds that people gave to sites, by the site's id."""
    decided = select(*site_kinds.c["site_id", "kind"]).where(site_kinds.c.by_person)
    return dict(connection.execute(decided).all())


def decided_examples(
    connection: Connection, ontology: Ontology, steps: Container[int] | None = None
) -> list[Example]:
    """Return an example for each decided provider, as far as it fits this ontology.

    Its record is the provider's, with the texts of all its records. What is no business gives none.
    With `steps`, only those steps of the history count.
    """
    members = defaultdict(list)
    for key, said in sorted(read_decisions(connection, steps=steps).items()):
        if said.concepts and said.is_business is not False:
            members[said.provider_id, said.concepts].append(key)
    ids = [key for keys in members.values() for key in keys]
    entries = {entry.id: entry for entry in read_entries(connection, ids)}
    examples = [
        Example(
            assemble(provider_id, [entries[key] for key in keys], None, False).record,
            concepts.accepted,
            rejected=concepts.rejected,
            complete=concepts.complete,
            main=concepts.main,
        )
        for (provider_id, concepts), keys in members.items()
    ]
    return fitting(examples, ontology)


def fitting(examples: Sequence[Example], ontology: Ontology) -> list[Example]:
    """Return the examples without the concepts that the ontology lacks."""
    kept = []
    for example in examples:
        concepts = tuple(concept for concept in example.concepts if concept in ontology)
        rejected = tuple(concept for concept in example.rejected if concept in ontology)
        # What it had in another ontology may have a counterpart in this one.
        complete = example.complete and (bool(concepts) or not example.concepts)
        main = example.main if example.main in concepts else None
        if concepts or rejected or complete:
            kept.append(
                replace(example, concepts=concepts, rejected=rejected, complete=complete, main=main)
            )
    return kept


def stranded_decisions(connection: Connection, ontology: Ontology) -> Counter[str]:
    """Count, by concept, the providers with a decision that has no effect in this ontology."""
    leaves = {leaf.id for leaf in ontology.leaves}
    named = {
        (said.provider_id, concept): concept
        for said in read_decisions(connection).values()
        for concept in (*said.concepts.accepted, *said.concepts.rejected)
        if concept not in (ontology if concept in said.concepts.accepted else leaves)
    }
    return Counter(named.values())
