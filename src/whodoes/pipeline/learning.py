"""A round of learning from people's decisions, as a job of its own."""

from pathlib import Path

from sqlalchemy import Connection

from whodoes.catalog import Catalog
from whodoes.catalog.providers import update_providers
from whodoes.pipeline import stages
from whodoes.pipeline.learning_preview import LearningPreview, LearningTrial
from whodoes.pipeline.matching import stored_matching
from whodoes.pipeline.progress import OnProgress, ignore
from whodoes.search.index import update_index


def _trial(connection: Connection) -> LearningTrial:
    return LearningTrial(connection, stored_matching(connection, pending=True))


def read_preview(connection: Connection) -> LearningPreview:
    return _trial(connection).run(ignore)


def preview_learning(
    db: str | Path = "whodoes.db", on_progress: OnProgress = ignore
) -> LearningPreview:
    """Return what learning from the pending decisions would change. Nothing is stored."""
    with Catalog(db) as catalog, catalog.reading() as connection:
        trial = _trial(connection)
    return trial.run(on_progress)


def learn(catalog: Catalog, author: str | None, on_progress: OnProgress) -> LearningPreview:
    """Learn from the pending decisions, classify all that waits, then merge and index."""
    with catalog.reading() as connection:
        trial = _trial(connection)
    preview, matching = trial.run(on_progress), trial.matching
    with catalog.writing() as connection:
        matching.check(connection)
        trial.adopt(connection, preview, author)
    stages.classify(catalog, matching, on_progress)
    update_providers(catalog)
    update_index(catalog)
    return preview
