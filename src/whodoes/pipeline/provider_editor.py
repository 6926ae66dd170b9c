"""Editing providers: each decision is one short transaction, and teaches the matcher later."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Concatenate, ParamSpec

from sqlalchemy import ColumnElement, select

from whodoes.catalog import Catalog, providers, schema
from whodoes.catalog.entries import read_entries
from whodoes.catalog.history import HistoryWriter
from whodoes.catalog.matches import store_if_unchanged
from whodoes.catalog.opinions import answered_owners, discard_parted
from whodoes.catalog.properties import stored_ontology
from whodoes.catalog.providers import Branch, Provider, read_provider, read_providers
from whodoes.catalog.providers.stage import place_records
from whodoes.catalog.sql import among
from whodoes.crawl.intake import RANKED
from whodoes.errors import ConflictError, UsageError
from whodoes.model import FIELDS, Concept
from whodoes.ontology import Ontology
from whodoes.pipeline import undoing
from whodoes.review import corrections, decisions
from whodoes.review.history import Event, author_named, read_event, read_history

_P = ParamSpec("_P")


class ProviderEditor:
    """Makes one author's decisions, and returns the provider as each leaves it.

    Any record's id stands for its provider, and a concept is named by its id or label. `was` is the
    value that the author saw, and `seen` the latest step of the history at that time. If either is
    given and an edit would overwrite something newer, it raises `ConflictError`.
    """

    def __init__(
        self, catalog: Catalog, author: str | None = None, ontology: Ontology | None = None
    ) -> None:
        self.author = author_named(author)
        self.steps: list[int] = []
        """The ids of the steps that it has added to the history."""
        self._catalog = catalog
        self._ontology = ontology

    def provider(self, any_id: int) -> Provider:
        with self._catalog.reading() as connection:
            return read_provider(connection, any_id)

    def correct(
        self,
        any_id: int,
        field: str,
        values: Sequence[str],
        *,
        branch: str | None = None,
        replacing: str | None = None,
        was: Sequence[str] | None = None,
    ) -> Provider:
        """Give a field these values, or put them in place of the one value `replacing`.

        For an address or phones, `branch` names one branch by its address, or by words of that.
        """
        spec, typed = corrections.field_named(field), _listed(values)

        def change(log: HistoryWriter, provider: Provider) -> None:
            at = None if branch is None else corrections.branch_named(provider, branch)
            seen = None if was is None else _listed(was)
            corrections.correct_field(
                log, provider, spec, typed, branch=at, replacing=replacing, was=seen
            )

        return self._change(any_id, change)

    def correct_branch(
        self,
        any_id: int,
        number: int,
        address: Mapping[str, str],
        phones: Sequence[str] | None = None,
        *,
        was: Mapping[str, str] | None = None,
        was_phones: Sequence[str] | None = None,
    ) -> Provider:
        """Correct a branch's "address", its parts and its phones.

        The branch is the one that had the address in `was`, and without that the one at `number`.
        """

        def change(log: HistoryWriter, provider: Provider) -> None:
            branch: Branch | None = None
            if was and "address" in was:
                branch = corrections.branch_seen(log.connection, provider, was["address"])
                if not branch and (was["address"] or provider.branches):
                    current = [each.address.text for each in provider.branches]
                    yours = [address.get("address", was["address"]), *(phones or ())]
                    raise ConflictError("The list of branches", current, yours)
            elif 0 <= number < max(1, len(provider.branches)):
                branch = next(iter(provider.branches[number:]), None)
            else:
                raise UsageError(f"{provider.name} has no branch {number}. They count from 0.")
            if phones is not None and (was_phones is None or list(phones) != list(was_phones)):
                spec = FIELDS["phones"]
                corrections.correct_field(
                    log, provider, spec, phones, branch=branch, was=was_phones
                )
                provider = read_provider(log.connection, provider.id)
            corrections.correct_address(log, provider, branch, address, was)

        return self._change(any_id, change)

    def add_services(
        self, any_id: int, concepts: Sequence[str], *, seen: int | None = None
    ) -> Provider:
        """Add or confirm services. The others, and the main activity, stay as they are."""
        return self._change(any_id, decisions.add_concepts, self._leaves(concepts), seen)

    def remove_services(
        self, any_id: int, concepts: Sequence[str], *, seen: int | None = None
    ) -> Provider:
        return self._change(any_id, decisions.remove_concepts, self._leaves(concepts), seen)

    def keep_only(
        self, any_id: int, concepts: Sequence[str], *, seen: int | None = None
    ) -> Provider:
        """Say that it has these services and no others. With none, that nothing fits."""
        return self._change(any_id, decisions.keep_only, self._leaves(concepts), seen)

    def set_main(self, any_id: int, concept: str, *, seen: int | None = None) -> Provider:
        """Make a service the main activity, and so the first of the provider's concepts."""
        return self._change(any_id, decisions.set_main, self._leaves([concept])[0], seen)

    def set_business(self, any_id: int, is_business: bool, *, seen: int | None = None) -> Provider:
        """Say whether it is a business. One that is not is left out of searches and exports."""
        return self._change(
            any_id, decisions.decide_business, any_id, is_business=is_business, seen=seen
        )

    def note(self, any_id: int, text: str, *, was: str | None = None) -> Provider:
        """Replace the note. An empty one removes it."""

        def change(log: HistoryWriter, provider: Provider) -> None:
            old, new = provider.note or "", text.strip()
            if new != old:
                if was is not None and was.split() != old.split():
                    raise ConflictError("The note", [old] * bool(old), [new] * bool(new))
                providers.set_note(log, provider.id, new, old=old)

        return self._change(any_id, change)

    def shortlist(self, any_id: int, wanted: bool) -> Provider:
        def change(log: HistoryWriter, provider: Provider) -> None:
            if provider.shortlisted != wanted:
                providers.set_shortlisted(log, provider.id, wanted)

        return self._change(any_id, change)

    def merge(self, ids: Collection[int]) -> Provider:
        with self.writing() as log:
            place_records(log.connection, ids)
            return read_provider(log.connection, providers.merge_providers(log, ids))

    def split(self, record_ids: Collection[int]) -> list[Provider]:
        """Return what remains, and then what was taken out."""
        known = [key for key in record_ids if 0 < key < 2**63]
        with self._parting(among(schema.records.c.id, known)) as log:
            parts = providers.split_provider(log, record_ids)
        with self._catalog.reading() as connection:
            return read_providers(connection, parts)

    def history(self, any_id: int | None = None, *, limit: int | None = None) -> list[Event]:
        """Return the steps about a provider, or all, the latest first."""
        with self._catalog.reading() as connection:
            return read_history(connection, any_id, limit=limit)[0]

    def undo(self, step_id: int) -> Event:
        """Undo a step of the history, and return it. Later steps stay in force."""
        with self.reverting() as log:
            undoing.undo(log, step_id)
            return read_event(log.connection, step_id)

    @contextmanager
    def writing(self) -> Iterator[HistoryWriter]:
        """Start a transaction whose steps are this author's."""
        with self._catalog.writing() as connection:
            yield (log := HistoryWriter(connection, self.author))
        self.steps += log.added

    def reverting(self) -> AbstractContextManager[HistoryWriter]:
        """Start a transaction that undoes steps, which may be merges."""
        grouped = select(schema.decisions.c.record_id).where(schema.decisions.c.verdict == "group")
        return self._parting(schema.records.c.id.in_(grouped))

    @contextmanager
    def _parting(self, named: ColumnElement[bool]) -> Iterator[HistoryWriter]:
        """Start a transaction that may take these records' providers apart.

        A language model's answer about the whole fits neither part, so the matcher's replaces it.
        """
        provider = schema.records.c.provider_id
        theirs = provider.in_(select(provider).where(named).correlate(None))
        with self.writing() as log:
            owners = answered_owners(log.connection, theirs)
            yield log
            if not (parted := discard_parted(log.connection, owners)):
                return
            from whodoes.pipeline.matching import stored_matching  # slow to import, and rarely used

            entries = read_entries(log.connection, parted)
            matching = stored_matching(log.connection)
        answers = matching.matcher.classify([entry.record for entry in entries], RANKED)
        with self._catalog.writing() as connection:
            matching.check(connection)
            store_if_unchanged(connection, entries, answers)

    def _leaves(self, names: Sequence[str]) -> list[Concept]:
        if self._ontology is None:
            with self._catalog.reading() as connection:
                self._ontology = stored_ontology(connection) or Ontology("", ())
        return [decisions.find_leaf(self._ontology, name) for name in _listed(names)]

    def _change(
        self,
        any_id: int,
        change: Callable[Concatenate[HistoryWriter, Provider, _P], None],
        *arguments: _P.args,
        **options: _P.kwargs,
    ) -> Provider:
        with self.writing() as log:
            place_records(log.connection, [any_id] if 0 < any_id < 2**63 else [])
            change(log, read_provider(log.connection, any_id), *arguments, **options)
            return read_provider(log.connection, any_id)


def _listed(texts: Sequence[str]) -> Sequence[str]:
    """A lone string is a sequence too, and would be read letter by letter."""
    return [texts] if isinstance(texts, str) else texts
