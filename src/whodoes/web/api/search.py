"""Search and export."""

from dataclasses import asdict
from typing import Annotated, Any, BinaryIO, Literal

from fastapi import Query, Response
from pydantic import Field

from whodoes.export import EXPORTERS
from whodoes.export.writing import Wanted, exporter_for, selecting, unit_of
from whodoes.search.facets import Facets
from whodoes.web.access.guard import api_router, needs
from whodoes.web.actions.search import SearchQuery, run_search
from whodoes.web.api.shapes import PageOut, ProviderOut, RecordOut, Shape
from whodoes.web.backend import Shared
from whodoes.web.downloads import download, downloading
from whodoes.web.inputs import MAX_ITEMS, Text
from whodoes.web.paging import DEFAULT_LIMIT, MAX_LIMIT

router = api_router("Search")

MAX_OFFSET = 10_000


class Search(SearchQuery):
    limit: Annotated[int, Field(ge=0, le=MAX_LIMIT)] = DEFAULT_LIMIT
    """The most results to return."""
    offset: Annotated[int, Field(ge=0, le=MAX_OFFSET)] = 0
    """How many results to skip."""
    counts: bool = False
    """Whether to count the records by concept, place, site and score."""


class Export(SearchQuery):
    by: Literal["record", "provider"] | None = None  # type: ignore[assignment]
    """By default "record", or "provider" in a report."""
    report: bool = False
    """Whether to write xlsx or CSV for people, with plain headings and links."""
    columns: Annotated[list[Text], Field(max_length=MAX_ITEMS, default_factory=list)]
    """The columns of a report, which this implies."""
    format: Literal[*EXPORTERS.names()] = "jsonl"  # type: ignore[valid-type]


class CircleOut(Shape):
    place: str
    """It can be given as `near`."""
    latitude: float
    longitude: float
    km: float


class SearchOut(Shape):
    total: int
    """Records or pages, even in a search by provider."""
    results: list[RecordOut] | list[ProviderOut] | list[PageOut]
    """The best or the nearest first, each with its `relevance` and `snippet`."""
    expansion: dict[str, Any]
    """What was looked for beyond the typed words."""
    counts: Facets | None
    """Each is the `total` of this search with that value as its filter."""
    doubtful: int
    """How many doubtful records fit. They are among the results only if they are asked for."""
    near: CircleOut | None
    """What `near` and `within` were taken to mean."""
    unplaced: int
    """With `near`: how many records fit the rest of the search, but have no position."""


@router.get("/search", response_model=SearchOut)
@needs("viewer")
def search(backend: Shared, asked: Annotated[Search, Query()]) -> Any:
    """Find records, providers or pages."""
    results = run_search(backend, asked, asked.limit, asked.offset, counts=asked.counts)
    return {
        "total": results.total,
        "results": [{"id": hit.found.id} | hit.to_json() for hit in results.hits],
        "expansion": results.expansion.to_json(),
        "counts": results.counts,
        "doubtful": results.doubtful,
        "near": asked.filters.circle and asdict(asked.filters.circle),
        "unplaced": results.unplaced,
    }


@router.get("/export", **downloading(each.media_type for _, each in EXPORTERS.items()))
@needs("viewer")
def export(backend: Shared, asked: Annotated[Export, Query()]) -> Response:
    """Download all that a search finds, in its order."""
    columns = asked.columns or (["default"] if asked.report else None)
    by = unit_of(asked.by, bool(columns))
    exporter = exporter_for(asked.format, by, columns)
    is_all_pages = exporter.of_pages and not asked.q.strip()  # also those that show no record
    wanted = Wanted(by, asked.filters, None if is_all_pages else asked.q)

    def write(file: BinaryIO) -> None:
        with selecting(backend.catalog, wanted, backend.searcher) as selection:
            exporter.write(selection, file)

    return download(f"{exporter.unit(by)}s.{exporter.extension}", exporter.media_type, write)
