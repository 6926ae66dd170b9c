"""The stores and services that all routes share while the server runs."""

import secrets
from contextlib import ExitStack, closing
from typing import Annotated, Self

from fastapi import Depends, Request

from whodoes.catalog import Catalog
from whodoes.errors import UsageError
from whodoes.ontology import Ontology
from whodoes.pipeline.provider_editor import ProviderEditor
from whodoes.pipeline.reviewer import Reviewer
from whodoes.pipeline.workers.job_store import JobStore
from whodoes.review.queue import CachedQueue
from whodoes.review.rounds import count_pending
from whodoes.web.access.keys import Keys
from whodoes.web.access.store import AccountStore
from whodoes.web.access.submissions import Submissions
from whodoes.web.access.users import User, Users
from whodoes.web.job_service import JobService
from whodoes.web.ontology_cache import OntologyCache
from whodoes.web.query_cache import QueryCache
from whodoes.web.search_refresher import SearchRefresher
from whodoes.web.settings import WebSettings


class Backend:
    """Threads share it. A catalog that does not exist yet is made, empty and with no ontology."""

    def __init__(self, settings: WebSettings) -> None:
        self.settings = settings
        self._ontology = OntologyCache()
        with ExitStack() as stack:
            self.catalog = stack.enter_context(Catalog(settings.db, create=True))
            store = stack.enter_context(AccountStore(settings.state))
            self.jobs = JobService(stack.enter_context(JobStore(settings.state / "jobs.db")))
            self.searcher = stack.enter_context(SearchRefresher(self.catalog)).searcher
            self.cache = stack.enter_context(closing(QueryCache(self.catalog)))
            self.queue = CachedQueue()
            self.users = Users(store, settings.hashing)
            self.keys = Keys(store, settings.session_idle)
            self.submissions = Submissions()
            self.setup_secret = None if self.users.has_administrator() else secrets.token_urlsafe()
            """The token of the link that creates the first administrator."""
            self._opened = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def ontology(self) -> Ontology:
        return self._ontology.of(self.catalog)

    def check_not_empty(self) -> None:
        if not self.ontology():
            raise UsageError("The catalog is empty. Run a crawl first.")

    def review(self, user: User) -> Reviewer:
        return Reviewer(self.catalog, self.ontology(), user.name)

    def editor(self, user: User) -> ProviderEditor:
        return self.review(user).editor

    def pending_decisions(self) -> int:
        """Return how many decisions the matcher has not yet learned from."""
        with self.catalog.reading() as connection:
            return count_pending(connection)


def backend_of(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


async def _backend(request: Request) -> Backend:
    return backend_of(request)


Shared = Annotated[Backend, Depends(_backend)]
