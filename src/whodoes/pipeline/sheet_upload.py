"""Storing one uploaded sheet: its corrections, its conflicts, and what it ignores.

An upload is one step of the history, with a part for each cell. The parts keep digests of their
row and cell, so a later upload of the same sheet can tell which cells have been typed back.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from hashlib import blake2b

from sqlalchemy import Connection, select, update

from whodoes.catalog.history import UNDO, HistoryWriter, Step, steps_where
from whodoes.catalog.properties import stored_ontology
from whodoes.catalog.providers import Provider
from whodoes.catalog.providers.provider import assemble
from whodoes.catalog.providers.stage import regroup
from whodoes.catalog.schema import history, records
from whodoes.catalog.sql import among
from whodoes.errors import FileError, UsageError
from whodoes.export.sheet_decisions import (
    Subject,
    decide,
    is_already_so,
    is_stale,
    read_subject,
    state_of,
    topic_of,
)
from whodoes.export.sheet_edits import EditedSheet, SheetRow, was_mangled
from whodoes.export.sheets import CHECKED, MAIN, cells_of, digest
from whodoes.ontology import Ontology
from whodoes.pipeline.undoing import undo


@dataclass(frozen=True, slots=True)
class Correction:
    """One cell that has changed in the catalog."""

    id: int
    """Of the row's record or provider."""
    name: str
    """As it was before."""
    column: str
    old: str
    new: str
    branches: tuple[str, ...] = ()
    """For the phones of a provider with several branches, the addresses of those that changed."""


@dataclass(frozen=True, slots=True)
class Conflict:
    """An edited cell that was not stored, because its value has changed since the export."""

    id: int
    name: str
    column: str
    current: str
    yours: str


@dataclass(frozen=True, slots=True)
class Ignored:
    """Something in the sheet that had no effect."""

    place: str
    column: str
    reason: str


class SheetResult(list[Correction]):
    """The list of what a sheet changed, with what it did not."""

    def __init__(self) -> None:
        self.conflicts: list[Conflict] = []
        self.ignored: list[Ignored] = []
        self.step_id: int | None = None
        """The step of the history that undoes it all. None if nothing was stored."""


@dataclass(frozen=True, slots=True)
class _Edit:
    """A row's cells about one topic."""

    row: SheetRow
    topic: str
    cells: Mapping[str, str]
    """Those that differ from the export."""

    @property
    def key(self) -> str:
        return blake2b(f"{self.row.check} {self.topic}".encode(), digest_size=8).hexdigest()

    @property
    def typed(self) -> str:
        return "".join(digest(f"{name} {digest(cell)}") for name, cell in self.cells.items())


class SheetUpload:
    """Stores a sheet within the caller's transaction."""

    def __init__(
        self, connection: Connection, sheet: EditedSheet, author: str, overwrite: bool
    ) -> None:
        self._connection, self._sheet, self._overwrite = connection, sheet, overwrite
        self._ontology = stored_ontology(connection) or Ontology("", ())
        self._result = SheetResult()
        self._overwriting: set[str] = set()
        self._subjects: dict[str, Subject | None] = {}
        self._read_at = 0
        uploads = steps_where(connection, history.c.kind == "sheet")
        self._uploads = {step.id: step for step in uploads}
        self._earlier = self._earlier_cells()
        self._log = HistoryWriter(connection, author)

    def store(self) -> SheetResult:
        self._log.parent_id = self._log.step("sheet", after=[self._sheet.name])
        self._note_ignored()
        edits = list(self._edits())
        before: dict[int, Provider] = {}
        for edit in edits:
            before |= self._shown(edit.row)
        owners = self._owners(before)
        continued = self._continued(edits)
        # Conflicts are with what others did, so all are found before this sheet changes anything.
        pending = [edit for edit in edits if self._settle_earlier(edit, continued)]
        for edit in [edit for edit in pending if self._may_store(edit)]:
            # Two rows that have been merged since may each bring a note.
            if edit.topic != "note" or self._may_store(edit):
                self._store(edit)
        if self._log.added[1:]:
            self._result.step_id = self._log.parent_id
            self._list_changes(edits, before, owners)
        return self._result

    def _earlier_cells(self) -> dict[str, list[Step]]:
        """Return the steps in force that the latest upload of each cell made, the latest first."""
        parts = among(history.c.parent_id, self._uploads) & history.c.undone_by.is_(None)
        found: dict[str, list[Step]] = defaultdict(list)
        for step in steps_where(self._connection, parts & (history.c.kind != UNDO)):
            steps = found[step.detail.get("cell", "")]
            if not steps or steps[0].parent_id == step.parent_id:
                steps.append(step)
        return dict(found)

    def _note_ignored(self) -> None:
        sheet, ignored = self._sheet, self._result.ignored
        for title in sheet.added_columns:
            ignored.append(Ignored(sheet.name, title, "it is not a column of the export"))
        for row in sheet.rows:
            ignored += [
                Ignored(row.place, name, "it cannot be corrected") for name in row.read_only
            ]
        ignored += [Ignored(place, "", "the row has no check") for place in sheet.added_rows]
        ignored += [
            Ignored(place, "", "a branch is corrected on its provider's page")
            for place in sheet.edited_branches
        ]
        ignored += [
            Ignored(place, "", "the row has no ID, so the catalog has no business to correct")
            for place in sheet.edited_unstored
        ]

    def _edits(self) -> Iterator[_Edit]:
        """Yield the topics that were edited, in this upload or in an earlier one of its rows."""
        seen: dict[tuple[int, str], _Edit] = {}
        for row in self._sheet.rows:
            topics = dict.fromkeys(map(topic_of, row.exported if self._earlier else row.cells))
            found = [
                _Edit(
                    row, topic, {n: cell for n, cell in row.cells.items() if topic_of(n) == topic}
                )
                for topic in topics
            ]
            if not (found := [edit for edit in found if edit.cells or edit.key in self._earlier]):
                continue
            if not (subject := self._read(row)):
                self._ignore(row, "", f"{row.by} {row.id} has been forgotten since")
                continue
            for edit in (self._without_mangled(edit, subject) for edit in found):
                other = seen.setdefault((row.id, edit.topic), edit)
                if other.typed != edit.typed and other.cells and edit.cells:
                    raise FileError(
                        f"{other.row.place} and {row.place} give {row.by} {row.id} different "
                        f"values for {edit.topic}. Nothing was changed. Keep one of the rows."
                    )
                if edit.cells and not other.cells:
                    seen[row.id, edit.topic] = edit
        yield from (edit for edit in seen.values() if edit.cells or edit.key in self._earlier)

    def _without_mangled(self, edit: _Edit, subject: Subject) -> _Edit:
        now, lossy = subject.cells, self._sheet.lossy
        with _placed(edit.row):
            cells = {
                name: cell
                for name, cell in edit.cells.items()
                if digest(cell) == digest(now[name])
                or not was_mangled(name, cell, now[name], lossy=lossy)
            }
        return replace(edit, cells=cells)

    def _continued(self, edits: list[_Edit]) -> set[int]:
        """Return the earlier uploads that this sheet is a later version of.

        Another person's copy of the same export also has the old values, and must not restore them.
        """
        is_unedited = not any(edit.cells for edit in edits)
        sharing = {
            steps[0].parent_id
            for edit in edits
            if (steps := self._earlier.get(edit.key)) and steps[0].detail["typed"] == edit.typed
        }
        return {
            key
            for key, upload in self._uploads.items()
            if upload.author == self._log.author
            and (is_unedited or key in sharing or [self._sheet.name] == list(upload.after))
        }

    def _settle_earlier(self, edit: _Edit, continued: set[int]) -> bool:
        """Deal with an earlier upload of the same cell. Return whether to go on with this one."""
        if not (steps := self._earlier.get(edit.key)):
            return True
        subject, last = self._subject(edit), steps[0]
        stands = state_of(self._connection, subject, edit.topic) == last.detail.get("state")
        if edit.typed == last.detail["typed"]:
            return not stands and self._may_store(edit, is_outdated=True)
        if stands and last.parent_id in continued:
            for step in steps:
                undo(self._log, step.id)
        elif not edit.cells:
            reason = f"it is as exported, and step {last.id} by {last.author} has changed it since"
            self._ignore(edit.row, edit.topic, reason)
        return bool(edit.cells)

    def _may_store(self, edit: _Edit, *, is_outdated: bool = False) -> bool:
        if edit.topic == MAIN and not edit.cells[MAIN].strip():
            self._ignore(edit.row, MAIN, "it is empty. To say that nothing fits, empty concepts")
            return False
        subject = self._subject(edit)
        is_outdated = is_outdated or is_stale(self._connection, subject, edit.topic, edit.cells)
        with _placed(edit.row):
            if is_already_so(subject, self._ontology, edit.topic, edit.cells):
                self._ignore(edit.row, edit.topic, "the catalog has this value already")
                return False
        if is_outdated and not self._overwrite:
            now = subject.cells | {"concepts": str(cells_of(subject.whole)["concepts"])}
            self._result.conflicts += [
                Conflict(edit.row.id, subject.own.name, name, now[name], cell)
                for name, cell in edit.cells.items()
            ]
            return False
        if is_outdated:
            self._overwriting.add(edit.key)
        return True

    def _store(self, edit: _Edit) -> None:
        start = len(self._log.added)
        self._log.detail = {"cell": edit.key, "typed": edit.typed}
        subject = self._subject(edit)
        if edit.key in self._overwriting:  # the cell then replaces the concepts as they are now
            subject = replace(subject, row=replace(edit.row, concept_ids=None))
        with _placed(edit.row):
            decide(self._log, subject, self._ontology, edit.topic, edit.cells)
        if not (added := self._log.added[start:]):
            self._ignore(edit.row, edit.topic, "it changes nothing that is stored")
            return
        state = state_of(self._connection, self._subject(edit), edit.topic)
        [last] = steps_where(self._connection, history.c.id == added[-1])
        its = update(history).where(history.c.id == last.id)
        self._connection.execute(its.values(detail={**last.detail, "state": state}))

    def _shown(self, row: SheetRow) -> dict[int, Provider]:
        """Return the rows that an edit of this one can change: a record's include its siblings'."""
        subject = self._read(row)
        assert subject
        whole = subject.whole
        others = (assemble(e.id, [e], None, False) for e in whole.entries if row.by == "record")
        return {row.id: subject.own} | {other.id: other for other in others if other.id != row.id}

    def _owners(self, shown: Mapping[int, Provider]) -> dict[int, int]:
        ids = [provider.entries[0].id for provider in shown.values()]
        query = select(*records.c["id", "provider_id"]).where(among(records.c.id, ids))
        return dict(self._connection.execute(query).all())

    def _list_changes(
        self, edits: list[_Edit], before: Mapping[int, Provider], owners: Mapping[int, int]
    ) -> None:
        after: dict[int, Provider] = {}
        for edit in edits:
            after |= self._shown(edit.row)
        # A corrected name or contact may show two providers to be one.
        queued = self._connection.scalars(select(records.c.id).where(records.c.to_merge)).all()
        if queued:
            regroup(self._connection, queued)
        new_owners = self._owners(before)
        typed_main = {edit.row.id for edit in edits if edit.topic == MAIN}
        for key, old in before.items():
            new, first = after.get(key, old), old.entries[0].id
            # A position that follows from the address is no correction of its own.
            was, now = (cells_of(replace(each, position=None)) for each in (old, new))
            phones = {branch.places: branch.phones for branch in old.branches}
            at = [
                b.address.text for b in new.branches if phones.get(b.places, b.phones) != b.phones
            ]
            names = (x for x in CHECKED if x != MAIN or key in typed_main)  # concepts shows it
            for name in (name for name in names if was[name] != now[name]):
                branches = tuple(at) if name == "phones" and new.branches[1:] else ()
                texts = str(was[name]), str(now[name])
                self._result.append(Correction(key, old.name, name, *texts, branches))
            if owners[first] != new_owners[first]:
                ids = str(owners[first]), str(new_owners[first])
                self._result.append(Correction(key, old.name, "provider_id", *ids))

    def _read(self, row: SheetRow) -> Subject | None:
        """What has been read is kept until the next step changes the catalog."""
        if self._read_at != len(self._log.added):
            self._read_at, self._subjects = len(self._log.added), {}
        if row.place not in self._subjects:
            self._subjects[row.place] = read_subject(self._connection, row)
        return self._subjects[row.place]

    def _subject(self, edit: _Edit) -> Subject:
        subject = self._read(edit.row)
        assert subject  # the rows of forgotten businesses have been left out
        return subject

    def _ignore(self, row: SheetRow, column: str, reason: str) -> None:
        self._result.ignored.append(Ignored(row.place, column, reason))


@contextmanager
def _placed(row: SheetRow) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise FileError("%s: %s Nothing was changed.", row.place, error) from error
