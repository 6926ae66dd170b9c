"""Finding businesses near a place."""

from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.actions.finding import FindRequest, start_finding
from whodoes.web.api.jobs import JobOut, shown_job
from whodoes.web.backend import Shared

router = api_router("Finding")


@router.post("/find", status_code=202)
@needs("administrator")
def find_businesses(backend: Shared, user: CurrentUser, options: FindRequest) -> JobOut:
    """Add the businesses of a trade near a place. The job's result has their `search`.

    An ambiguous place is refused, with its `candidates`.
    """
    return shown_job(backend, start_finding(backend, user, options))
