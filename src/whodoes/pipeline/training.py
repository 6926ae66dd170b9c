"""Reading what a matcher is trained on: a catalog, or a file of labelled texts."""

from collections.abc import Sequence
from pathlib import Path

import zstandard
from sqlalchemy import Connection, select

from whodoes.catalog import Catalog
from whodoes.catalog.entries import entries_where, is_live
from whodoes.catalog.schema import pages, records, sightings
from whodoes.classify import Example, MatcherSettings, read_examples
from whodoes.classify.matcher import PageExample
from whodoes.errors import Command, FileError, Setting, UsageError
from whodoes.location import is_url
from whodoes.ontology import Ontology

_SQLITE = b"SQLite format 3\0"
_CHUNK = 500


def read_training(settings: MatcherSettings, ontology: Ontology) -> list[Example]:
    """Read the examples that `settings.train` names.

    A catalog's labels are its reviewed matches.
    """
    if not settings.train:
        return []
    if is_url(settings.train):
        raise UsageError(
            "%s takes a file. Make one of that catalog with %s.", Setting("train"), Command("copy")
        )
    path = Path(settings.train)
    if not is_catalog(path):
        examples = read_examples(path, ontology)
    else:
        with Catalog(path) as catalog, catalog.reading() as connection:
            entries = list(entries_where(connection, is_live))
            texts = own_page_texts(connection, [entry.id for entry in entries])
        examples = [
            PageExample(entry.record, tuple(m.concept_id for m in entry.matches), page_text=text)
            for entry, text in zip(entries, texts, strict=True)
        ]
        named = {concept for example in examples for concept in example.concepts}
        if unknown := sorted(named - {c.id for c in (*ontology, *(ontology.background or ()))}):
            raise FileError(
                f"{path} has matches to {len(unknown)} concepts that {ontology.name} lacks, such "
                f"as {', '.join(unknown[:5])}. Reclassify it with this ontology first."
            )
    if not examples:
        raise FileError(
            "%s holds nothing to train on. Give %s another file.", path, Setting("train")
        )
    return examples


def is_catalog(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(_SQLITE)) == _SQLITE
    except OSError:
        return False  # reading it as a file of examples will report the error


def own_page_texts(connection: Connection, record_ids: Sequence[int]) -> list[str | None]:
    """Return for each record the text of the first page that shows no other business."""
    others, other = sightings.alias(), records.alias()
    is_shared = (
        select(others.c.record_id)
        .join_from(others, other, others.c.record_id == other.c.id)
        .where(others.c.page_id == pages.c.id, ~others.c.gone)
        .where(other.c.name != records.c.name, ~other.c.doubtful)
        .exists()
    )
    query = (
        select(sightings.c.record_id, pages.c.text)
        .join_from(sightings, pages)
        .join(records, records.c.id == sightings.c.record_id)
        .where(~sightings.c.gone, pages.c.text.is_not(None), ~is_shared)
        .order_by(pages.c.id.desc())
    )
    texts = {}
    for start in range(0, len(record_ids), _CHUNK):
        chunk = query.where(sightings.c.record_id.in_(record_ids[start : start + _CHUNK]))
        for record_id, packed in connection.execute(chunk):
            texts[record_id] = zstandard.decompress(packed).decode()
    return [texts.get(record_id) for record_id in record_ids]
