"""Search and browse."""

from fastapi import Request, Response

from whodoes.web.access.guard import needs, page_router
from whodoes.web.backend import Shared
from whodoes.web.rendering import render

router = page_router()


@router.get("/")
@needs("viewer")
def search_page(request: Request, backend: Shared, q: str = "") -> Response:
    return render(request, "search.html", q=q, results=backend.searcher.providers(q))
