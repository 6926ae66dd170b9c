"""The server's settings, and what its tools share while it runs."""

import logging
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from whodoes.catalog import Catalog
from whodoes.catalog.backups import backups_of, delete_backup
from whodoes.catalog.database import OlderFormatError
from whodoes.catalog.properties import get_property
from whodoes.catalog.sqlite import SqliteFile
from whodoes.catalog.storage import Closable
from whodoes.classify import Matcher, load_matcher
from whodoes.errors import UsageError
from whodoes.location import is_url
from whodoes.ontology import Ontology
from whodoes.pipeline.matching import stored_matching
from whodoes.pipeline.workers.job_store import JobStore
from whodoes.review.history import author_named, last_step
from whodoes.search import Searcher
from whodoes.web.actions.requests import built_in_ontology
from whodoes.web.ontology_cache import OntologyCache
from whodoes.web.settings import state_folder

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class McpSettings:
    db: str | Path = field(repr=False)
    """The catalog's address, which may hold a password."""
    allow_changes: bool = False
    allow_private: bool = False
    """Whether a job may reach private addresses."""
    author: str | None = None
    """The person for whom the assistant works."""
    delay: float = 1.0
    contact: str | None = None
    state: Path | None = None
    """The web app's folder, whose list of jobs is shared."""


class Session(Closable):
    """Used by one thread at a time."""

    def __init__(self, settings: McpSettings) -> None:
        self.settings = settings
        # No account of the web app can have this name, since it has a space.
        self.author = author_named(f"{author_named(settings.author)} (assistant)")
        self._opened = ExitStack()
        self._matcher: tuple[object, Matcher] | None = None
        self._ontology = OntologyCache()
        self._open()

    def close(self) -> None:
        self._opened.close()

    def follow(self) -> None:
        """Open the catalog anew if what is served is a copy, and the original has changed."""
        if self._copied and self._copied != self._file_state():
            self.close()
            self._open()

    def ontology(self) -> Ontology:
        return self._ontology.of(self.catalog)

    def matcher(self, built_in: str | None) -> Matcher:
        """Return the catalog's matcher, with what it has learned, or one for another ontology."""
        key: object = built_in
        with self.catalog.reading() as connection:
            if not built_in:
                if not self.ontology():
                    raise UsageError("The catalog has no ontology yet. Name a built-in one.")
                stored = [get_property(connection, name) for name in ("ontology", "matcher")]
                key = stored, last_step(connection)
            if self._matcher and self._matcher[0] == key:
                return self._matcher[1]
            if built_in:
                self._matcher = key, load_matcher(built_in_ontology(built_in))
            else:
                self._matcher = key, stored_matching(connection).matcher
        return self._matcher[1]

    def _open(self) -> None:
        settings, copied = self.settings, None
        with ExitStack() as stack:
            try:
                changes = settings.allow_changes
                catalog = Catalog(settings.db, create=changes, read_only=not changes)
            except OlderFormatError:
                if is_url(settings.db):
                    raise
                copied = self._file_state()
                catalog = _upgraded_copy(Path(settings.db), stack)
            self.catalog = stack.enter_context(catalog)
            self.searcher = Searcher(catalog)
            if settings.allow_changes:
                folder = settings.state or state_folder(settings.db)
                self.jobs = stack.enter_context(JobStore(folder / "jobs.db"))
            self._copied, self._opened = copied, stack.pop_all()

    def _file_state(self) -> list[tuple[int, int]]:
        files = (Path(f"{self.settings.db}{ending}") for ending in ("", "-wal"))
        states = (file.stat() for file in files if file.exists())
        return [(state.st_mtime_ns, state.st_size) for state in states if state.st_size] or [(0, 0)]


def _upgraded_copy(path: Path, stack: ExitStack) -> Catalog:
    log.info("%s has an older format. It stays as it is, and a temporary copy is served.", path)
    copy = Path(stack.enter_context(TemporaryDirectory(prefix="whodoes-")), path.name)
    original = SqliteFile(path)
    try:
        original.back_up(copy)
    finally:
        original.reader.dispose()
    catalog = Catalog(copy)
    for backup in backups_of(copy):
        delete_backup(backup)
    return catalog
