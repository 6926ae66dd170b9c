"""The history of the catalog and of each provider, and undoing a step of it."""

from whodoes.review.history import Event, read_history
from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.actions import review
from whodoes.web.api.shapes import Listing
from whodoes.web.backend import Shared
from whodoes.web.inputs import Id
from whodoes.web.paging import Window

router = api_router("History")


@router.get("/providers/{provider_id}/history")
@needs("viewer")
def get_provider_history(backend: Shared, provider_id: Id, window: Window) -> Listing[Event]:
    """Who changed what about a provider, and when. The latest comes first."""
    with backend.catalog.reading() as connection:
        events, total = read_history(
            connection, provider_id, limit=window.limit, offset=window.offset
        )
    return Listing(total=total, results=events)


@router.get("/review/history")
@needs("reviewer")
def get_history(backend: Shared, window: Window, step: Id | None = None) -> Listing[Event]:
    """All steps, the latest first. A sheet is one step; give it as `step` to get its parts."""
    with backend.catalog.reading() as connection:
        events, total = read_history(
            connection, parent_id=step, limit=window.limit, offset=window.offset
        )
    return Listing(total=total, results=events)


@router.post("/review/history/{step_id}/undo")
@needs("reviewer")
def undo_step(backend: Shared, user: CurrentUser, step_id: Id) -> Event:
    """Undo a step with its parts. Later steps stay. To bring it back, undo its `undone_by`."""
    return review.undo_step(backend, user, step_id)[0]
