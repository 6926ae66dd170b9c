"""Search and export."""

from typing import Annotated, Any

from fastapi import Query, Response
from pydantic import Field

from whodoes.export import FORMATS
from whodoes.search.counts import Counts
from whodoes.web.access.guard import api_router, needs
from whodoes.web.api.shapes import Page, Provider, Record, Shape
from whodoes.web.backend import Shared
from whodoes.web.searching import Download, Question, answer, download

router = api_router("Search")

MAX_LIMIT, MAX_OFFSET = 1000, 10_000

_FILES: dict[str, Any] = {kind.media_type: {} for kind in FORMATS.values()}


class Search(Question):
    limit: Annotated[int, Field(ge=0, le=MAX_LIMIT)] = 20
    offset: Annotated[int, Field(ge=0, le=MAX_OFFSET)] = 0
    counts: bool = False
    """Whether to count the records by concept, place, site and score."""


class Found(Shape):
    total: int
    """Records or pages, even in a search by provider."""
    results: list[Record] | list[Provider] | list[Page]
    """The best first, each with its `relevance` and `snippet`."""
    expansion: dict[str, Any]
    """What was looked for beyond the typed words."""
    counts: Counts | None


@router.get("/search", response_model=Found)
@needs("viewer")
def search(backend: Shared, asked: Annotated[Search, Query()]) -> Any:
    """Find records, providers or pages."""
    results = answer(backend, asked, asked.limit, asked.offset, counts=asked.counts)
    return {
        "total": results.total,
        "results": [hit.to_json() for hit in results.hits],
        "expansion": results.expansion.to_json(),
        "counts": results.counts,
    }


@router.get("/export", response_class=Response, responses={200: {"content": _FILES}})
@needs("viewer")
def export(backend: Shared, wanted: Annotated[Download, Query()]) -> Response:
    """Download all that a search finds, in its order."""
    return download(backend, wanted)
