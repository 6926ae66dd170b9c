"""Turning the changed cells of a spreadsheet's row into decisions.

A record's row is treated as a provider with one record.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import Connection

from whodoes.catalog.entries import read_entries
from whodoes.catalog.history import HistoryWriter
from whodoes.catalog.providers import Provider, read_provider, read_providers
from whodoes.catalog.providers.edits import manual_groups, members_of, set_note, set_shortlisted
from whodoes.catalog.providers.provider import Branch, assemble
from whodoes.errors import UsageError
from whodoes.export.columns import REPORT_COLUMNS, part_cells, shortened, summary_source
from whodoes.export.sheet_edits import SheetRow, split_list
from whodoes.export.sheets import MAIN, SEPARATOR, cells_of, digest
from whodoes.model import ADDRESS_PARTS, FIELDS, Concept, FieldSpec, Record
from whodoes.ontology import Ontology
from whodoes.review import decisions
from whodoes.review.corrections import CORRECTABLE, correct_address, correct_field, shown_values
from whodoes.review.typed_values import read_address, read_values, read_yes_or_no
from whodoes.search.branches import at_branch
from whodoes.text.contact_links import spaced_phone

Cells = Mapping[str, str]

_OTHER_SERVICES = "other_services"
_WHOLE = dict.fromkeys(ADDRESS_PARTS, "address") | {
    column.key: column.corrects for column in REPORT_COLUMNS.values() if column.corrects
}


def topic_of(column: str) -> str:
    """Return what a column is about. An address or a list is one thing with its parts."""
    return _WHOLE.get(column, column)


@dataclass(frozen=True)
class Subject:
    """What a row is about, as the catalog has it now."""

    row: SheetRow
    own: Provider
    """The records that the row showed. They are edited, whichever provider has them now."""
    whole: Provider
    """Their provider, which has the concepts, the note and the place on the shortlist."""
    is_regrouped: bool
    """Whether the provider has been merged or split since the export."""
    branch: Branch | None
    """The branch that the row showed, if that was not the first."""

    @cached_property
    def cells(self) -> dict[str, str]:
        return {name: str(cell) for name, cell in cells_of(self.own).items()} | part_cells(self.own)


def read_subject(connection: Connection, row: SheetRow) -> Subject | None:
    """Return None if the row's business has been forgotten."""
    if not (found := read_providers(connection, [row.id])):
        return None
    whole, ids, is_regrouped = found[0], [row.id], False
    if row.by == "provider":
        ids, members = row.record_ids or ids, set(members_of(connection, whole.id))
        joined = members.difference(ids) if row.record_ids else ()
        is_regrouped = (
            whole.id != row.id
            or any(entry.id not in members for entry in read_entries(connection, ids))
            or (bool(joined) and any(key in joined for key, _, _ in manual_groups(connection)))
        )
        if not is_regrouped:
            return _as_shown(row, whole, whole, is_regrouped)
    if not (entries := read_entries(connection, ids)):
        return None
    own = assemble(row.id, entries, whole.note, whole.shortlisted)
    return _as_shown(row, own, whole, is_regrouped)


def _as_shown(row: SheetRow, own: Provider, whole: Provider, is_regrouped: bool) -> Subject:
    branch = next((branch for branch in own.branches if row.branch in branch.places), None)
    return Subject(row, at_branch(own, branch) if branch else own, whole, is_regrouped, branch)


def state_of(connection: Connection, subject: Subject, topic: str) -> str:
    """Return a digest that changes when a topic does. Of concepts, only people's part counts."""
    if topic == MAIN:
        return digest(decisions.said_of(connection, subject.whole).main)
    if topic == "concepts":
        said = decisions.said_of(connection, subject.whole)
        return digest(str((sorted(said.accepted), sorted(said.rejected), said.complete, said.main)))
    return "".join(digest(cell) for name, cell in subject.cells.items() if topic_of(name) == topic)


def is_stale(connection: Connection, subject: Subject, topic: str, cells: Cells) -> bool:
    """Whether these cells would overwrite something that has changed since the export."""
    row, now = subject.row, subject.cells
    names = {topic, *cells} & row.exported.keys()
    has_changed = any(digest(now[name]) != row.exported[name] for name in names)
    if topic != "concepts":
        return has_changed or (topic == MAIN and subject.is_regrouped)
    if subject.is_regrouped:
        return True
    if not has_changed or row.concept_ids is None:
        return has_changed
    # The cell names what to add and remove, so it overwrites nothing that only the matcher changed.
    said, shown = decisions.said_of(connection, subject.whole), set(row.concept_ids)
    return (
        not shown.issuperset(said.accepted)
        or not shown.isdisjoint(said.rejected)
        or (said.complete and shown != set(said.accepted))
        or (said.main is not None and [said.main] != row.concept_ids[:1])
    )


def is_already_so(subject: Subject, ontology: Ontology, topic: str, cells: Cells) -> bool:
    """Whether these cells, once they are normalised, say what the catalog has."""
    own = subject.own
    if topic == "address":
        return read_address(own.record.address, cells) == own.record.address
    cell = _whole_cell(subject, topic, cells)
    if _OTHER_SERVICES in cells:
        now = [match.concept_id for match in own.matches]
        return {c.id for c in _listed(subject, ontology, cell)} - {*now[:1]} == set(now[1:])
    if topic == "note":
        return digest(cell) == digest(own.note)
    if topic == "shortlisted":
        return read_yes_or_no(topic, cell) == own.shortlisted
    if topic == MAIN:
        return [_main(subject, ontology, cell).id] == [m.concept_id for m in own.matches[:1]]
    if topic == "concepts":
        listed = [concept.id for concept in _listed(subject, ontology, cell)]
        now = [match.concept_id for match in own.matches]
        return (listed[:1], set(listed)) == (now[:1], set(now))
    return all(
        read_values(field, values, own.record) == shown_values(own, field)
        for field, values in _field_values(own.record, CORRECTABLE[topic], cell).items()
    )


def decide(
    log: HistoryWriter, subject: Subject, ontology: Ontology, topic: str, cells: Cells
) -> None:
    """Store a row's changed cells about one topic."""
    own, whole = subject.own, subject.whole
    if topic == "address":
        correct_address(log, own, subject.branch, cells)
        return
    cell = _whole_cell(subject, topic, cells)
    if topic == "note":
        set_note(log, whole.id, cell.strip(), old=whole.note)
    elif topic == "shortlisted":
        set_shortlisted(log, whole.id, read_yes_or_no(topic, cell))
    elif topic == MAIN:
        decisions.set_main(log, whole, _main(subject, ontology, cell))
    elif _OTHER_SERVICES in cells:
        _decide_others(log, subject, ontology, _listed(subject, ontology, cell))
    elif topic == "concepts":
        _decide_concepts(log, subject, ontology, _listed(subject, ontology, cell))
    else:
        for field, values in _field_values(own.record, CORRECTABLE[topic], cell).items():
            # An empty list is confirmed too, so that no later crawl fills that part of the cell.
            if not values or read_values(field, values, own.record) != shown_values(own, field):
                correct_field(log, own, field, values)


def _whole_cell(subject: Subject, topic: str, cells: Cells) -> str:
    """Return a topic's cell. Where a report has only parts of it, the catalog gives the rest."""
    if topic in cells and len(cells) > 1:
        both = " and ".join(REPORT_COLUMNS[name].heading for name in cells)
        raise UsageError(f"{both} show the same thing, and were both changed. Change only one.")
    record = subject.own.record
    if topic in ("phones", "emails") and topic not in cells:
        stored: Sequence[str] = getattr(record, topic)
        shown = {spaced_phone(value): value for value in stored}
        parts = {topic.removesuffix("s"): stored[:1], f"other_{topic}": stored[1:]}
        parts |= {name: [shown.get(x, x) for x in split_list(cells[name])] for name in cells}
        return SEPARATOR.join(value for part in parts.values() for value in part)
    [(name, cell)] = cells.items()
    if name == "summary" and cell.endswith("…"):  # what was cut off is kept
        text = " ".join(summary_source(record).split())
        if (start := shortened(text)) != text:
            return cell[:-1] + text[len(start) - 1 :]
    return cell


def _field_values(record: Record, field: FieldSpec, cell: str) -> dict[FieldSpec, Sequence[str]]:
    """Return the new values of each field that the cell holds."""
    if field.name == "descriptions":  # the cell's last part is the tags
        tags = ", ".join(record.tags)
        # A text that has a bar of its own stays whole if it was not touched.
        whole = {
            text.replace("|", "\0"): text for text in (*record.descriptions, tags) if "|" in text
        }
        for guarded, text in whole.items():
            cell = cell.replace(text, guarded)
        texts = [text.replace("\0", "|") for text in split_list(cell)]
        own = [text for text in texts if text != tags]
        return {field: own} if tags in texts else {field: own, FIELDS["tags"]: []}
    is_contact = field.kind in ("phone", "fax", "email")
    return {field: split_list(cell) if field.many and not is_contact else [cell]}


def _listed(subject: Subject, ontology: Ontology, cell: str) -> list[Concept]:
    """Return the concepts in a cell. A label that several share means the one that the row had."""
    had = [*(subject.row.concept_ids or ()), *(m.concept_id for m in subject.own.matches)]
    known = {ontology[key].label.casefold(): ontology[key] for key in had if key in ontology}
    names = split_list(cell)
    return [known.get(name.casefold()) or decisions.find_leaf(ontology, name) for name in names]


def _main(subject: Subject, ontology: Ontology, cell: str) -> Concept:
    if len(listed := _listed(subject, ontology, cell)) != 1:
        raise UsageError(f"{MAIN} is {cell!r}. Write one concept, and any others in concepts.")
    return listed[0]


def _decide_others(
    log: HistoryWriter, subject: Subject, ontology: Ontology, listed: Sequence[Concept]
) -> None:
    """Accept what the cell lists, and reject what was taken out. This says nothing of the main."""
    shown = subject.row.concept_ids
    shown = [match.concept_id for match in subject.own.matches] if shown is None else shown
    kept = [*listed, *_listed(subject, ontology, subject.row.cells.get(MAIN, ""))]
    had = (ontology[key] for key in shown[1:] if key in ontology)
    decisions.remove_concepts(log, subject.whole, [x for x in had if x not in kept])
    decisions.add_concepts(log, read_provider(log.connection, subject.whole.id), listed)


def _decide_concepts(
    log: HistoryWriter, subject: Subject, ontology: Ontology, listed: Sequence[Concept]
) -> None:
    """Accept what the cell lists, and reject what was taken out. What was put first is the main."""
    provider, exported = subject.whole, subject.row.concept_ids
    shown = [match.concept_id for match in subject.own.matches]
    exported = shown if exported is None else exported
    had = [ontology[key] for key in exported if key in ontology]
    if not listed and {match.concept_id for match in provider.matches} <= {*exported, *shown}:
        decisions.keep_only(log, provider, [])
        return
    if removed := [concept for concept in had if concept not in listed]:
        decisions.remove_concepts(log, provider, removed)
        provider = read_provider(log.connection, provider.id)
    decisions.add_concepts(log, provider, listed)
    if (kept := [concept for concept in had if concept in listed]) and kept[0] != listed[0]:
        decisions.set_main(log, read_provider(log.connection, provider.id), listed[0])
