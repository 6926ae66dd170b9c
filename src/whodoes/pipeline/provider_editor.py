"""Editing providers: each decision is one short transaction, with no classifying."""

from collections.abc import Callable, Collection, Mapping, Sequence

from sqlalchemy import Connection

from whodoes.catalog import Catalog, providers
from whodoes.catalog.providers import Provider, read_provider, read_providers
from whodoes.catalog.providers.stage import place_records
from whodoes.model import ADDRESS_PARTS
from whodoes.ontology import Ontology
from whodoes.review.corrections import correct_address, correct_field, field_named, normalised
from whodoes.review.decisions import decide, find_leaf
from whodoes.review.lessons import add_lesson


class ProviderEditor:
    """Any record's id stands for its provider. Each method returns the changed provider."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def note(self, any_id: int, text: str) -> Provider:
        return self._change(any_id, lambda c, found: providers.set_note(c, found.id, text))

    def shortlist(self, any_id: int, wanted: bool) -> Provider:
        return self._change(any_id, lambda c, found: providers.set_shortlisted(c, found.id, wanted))

    def correct(self, any_id: int, field: str, values: Sequence[str]) -> Provider:
        spec = field_named(field)

        def change(connection: Connection, provider: Provider) -> None:
            correct_field(connection, provider, spec, normalised(provider.record, spec, values))

        return self._change(any_id, change)

    def move(self, any_id: int, branch: int, address: Mapping[str, str]) -> Provider:
        """Correct a branch's "address" and its parts. Those that are unchanged are ignored."""

        def change(connection: Connection, provider: Provider) -> None:
            old = {}
            for known in provider.branches[branch : branch + 1]:
                old = {part: getattr(known.address, part) or "" for part in ADDRESS_PARTS}
                old["address"] = known.address.text
            typed = {name: " ".join(text.split()) for name, text in address.items()}
            if changes := {name: text for name, text in typed.items() if text != old.get(name, "")}:
                correct_address(connection, provider, changes, branch)

        return self._change(any_id, change)

    def judge(self, any_id: int, ontology: Ontology, concept: str, *, offered: bool) -> Provider:
        """Say whether the provider offers a service. A new one goes to its oldest record."""
        leaf = find_leaf(ontology, concept).id

        def change(connection: Connection, provider: Provider) -> None:
            entries = provider.entries
            if offered:
                matched = [e for e in entries if any(m.concept_id == leaf for m in e.matches)]
                for entry in matched or entries[:1]:
                    decide(connection, entry, accepted=[leaf])
            else:
                for entry in entries:
                    decide(connection, entry, rejected=[leaf])
            add_lesson(connection)

        return self._change(any_id, change)

    def merge(self, ids: Collection[int]) -> Provider:
        with self._catalog.writing() as connection:
            place_records(connection, ids)
            return read_provider(connection, providers.merge_providers(connection, ids))

    def split(self, record_ids: Collection[int]) -> list[Provider]:
        """Return what remains, and then what was taken out."""
        with self._catalog.writing() as connection:
            return read_providers(connection, providers.split_provider(connection, record_ids))

    def _change(self, any_id: int, change: Callable[[Connection, Provider], object]) -> Provider:
        with self._catalog.writing() as connection:
            place_records(connection, [any_id])
            change(connection, read_provider(connection, any_id))
            return read_provider(connection, any_id)
