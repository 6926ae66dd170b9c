"""Labelled records to evaluate matchers on, from a file of texts or from a catalog."""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, select

from whodoes.catalog import Catalog
from whodoes.catalog.decisions import read_decisions
from whodoes.catalog.entries import entries_where, is_live
from whodoes.catalog.properties import stored_ontology
from whodoes.catalog.schema import pages, sightings
from whodoes.classify import Example, read_examples
from whodoes.errors import CatalogError, Command, FileError, Setting
from whodoes.location import short_name
from whodoes.model import Match, Record
from whodoes.ontology import Ontology
from whodoes.pipeline.training import own_page_texts
from whodoes.research.evaluation.truth import read_truth

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Item:
    record: Record
    concepts: tuple[str, ...]
    """The ids of its true concepts. Empty if it belongs to another trade."""
    pages_visited: int
    """How many pages the crawl had visited when it found this record."""
    page_text: str | None = None
    """The text of its page, if it has one to itself."""
    stored: tuple[Match, ...] = ()
    """Its matches in its catalog."""


@dataclass(frozen=True, slots=True)
class Dataset:
    """Records in the order in which they were found."""

    name: str
    ontology: Ontology
    items: Sequence[Item]
    pages: int
    """How many pages were visited in all."""
    has_stored: bool = False
    """Whether the items' stored matches can be judged: the truth must not come from them."""

    def __post_init__(self) -> None:
        if not self.items:
            raise FileError(f"{self.name} holds no judged record, so there is nothing to measure.")

    def sample(self, size: int, seed: int) -> Self:
        """Return a random part, still in order."""
        count = len(self.items)
        chosen = sorted(random.Random(seed).sample(range(count), min(size, count)))
        return replace(self, items=[self.items[number] for number in chosen])


def text_dataset(name: str, ontology: Ontology, examples: Sequence[Example]) -> Dataset:
    """Take each labelled text as one page."""
    items = [
        Item(example.record, tuple(c for c in example.concepts if c in ontology), number)
        for number, example in enumerate(examples, start=1)
    ]
    return Dataset(name, ontology, items, len(items))


def read_text_dataset(path: Path, ontology: Ontology) -> Dataset:
    """Read labelled texts. A text with no concept belongs to another trade."""
    return text_dataset(path.name, ontology, read_examples(path, ontology, complete=True))


def read_catalog_dataset(
    db: str | Path,
    truth: Path | None = None,
    ontology: Ontology | None = None,
    *,
    named_only: bool = False,
    skip_missing: bool = False,
) -> Dataset:
    """Records that a truth file does not name are other trades, unless `named_only` drops them.

    Without a truth file, only the reviewed records count. The ontology is by default the catalog's.
    """
    with Catalog(db) as catalog, catalog.reading() as connection:
        own = stored_ontology(connection)
        ontology = ontology or own
        entries = list(entries_where(connection, is_live))
        if ontology is None or not entries:
            raise CatalogError(
                f"{catalog.name} holds no record to evaluate. Crawl or import some first."
            )
        if truth:
            labels = read_truth(truth, ontology, {e.id: e.record for e in entries}, skip_missing)
        else:
            labels = _reviewed(connection, ontology, [entry.id for entry in entries])
        if named_only or not truth:
            entries = [entry for entry in entries if entry.id in labels]
        elif unnamed := len(entries) - len(labels):
            log.info(
                "Records that %s does not name count as other trades: %s of %s. "
                "To leave them out, use %s.",
                *(truth, f"{unnamed:,}", f"{len(entries):,}", Setting("named_only")),
            )
        texts = own_page_texts(connection, [entry.id for entry in entries])
        visited, page_count = _pages_visited(connection)
    comparable = truth and own and own.fingerprint == ontology.fingerprint
    items = [
        Item(e.record, labels.get(e.id, ()), visited.get(e.id, page_count), text, e.matches)
        for e, text in zip(entries, texts, strict=True)
    ]
    items.sort(key=lambda item: item.pages_visited)
    return Dataset(short_name(db), ontology, items, page_count, has_stored=bool(comparable))


def _reviewed(
    connection: Connection, ontology: Ontology, record_ids: Sequence[int]
) -> dict[int, tuple[str, ...]]:
    """Return the accepted concepts of each record with a decision that fits this ontology."""
    rulings, labels = read_decisions(connection), {}
    for record_id in rulings.keys() & record_ids:
        said = rulings[record_id].concepts
        if said and all(concept in ontology for concept in said.accepted or said.rejected):
            labels[record_id] = said.accepted
    if not labels:
        raise CatalogError(
            "No record has been reviewed against %s. Give %s a file, or judge some with %s.",
            ontology.name,
            Setting("truth"),
            Command("review"),
        )
    return labels


def _pages_visited(connection: Connection) -> tuple[dict[int, int], int]:
    """Return the place in the crawl of each record's first page, and the number of pages."""
    order = connection.scalars(select(pages.c.id).order_by(pages.c.fetched_at, pages.c.id))
    places = {page_id: place for place, page_id in enumerate(order, start=1)}
    first: dict[int, int] = {}
    for record_id, page_id in connection.execute(
        select(sightings.c.record_id, sightings.c.page_id)
    ):
        first[record_id] = min(places[page_id], first.get(record_id, len(places)))
    return first, len(places)
