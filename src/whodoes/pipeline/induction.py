"""Proposing an ontology from a catalog."""

from math import ceil
from pathlib import Path

from whodoes.catalog import Catalog
from whodoes.catalog.entries import count_where, entries_where, is_live
from whodoes.catalog.schema import records
from whodoes.ontology import Ontology
from whodoes.ontology.induction import induce_ontology

MAX_RECORDS = 20_000
MAX_TEXT = 2000


def induce_from_catalog(
    db: str | Path, method: str = "phrases", support: float | None = None
) -> Ontology:
    """Induce an ontology from all records' descriptions, or an even sample of `MAX_RECORDS`."""
    with Catalog(db) as catalog, catalog.reading() as connection:
        step = max(1, ceil(count_where(connection, is_live) / MAX_RECORDS))
        entries = entries_where(connection, is_live & (records.c.id % step == 0))
        # The branches of a chain, and one business in many directories, count once.
        said = dict.fromkeys((e.record.name.casefold(), e.record.description) for e in entries)
    return induce_ontology([text[:MAX_TEXT] for _, text in said if text], method, support)
