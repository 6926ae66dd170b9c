"""Search and browse. The whole state of the view is in its address."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import Query, Request, Response
from pydantic import Field
from sqlalchemy import exists, select

from whodoes.catalog.entries import is_doubtful, is_live
from whodoes.errors import AmbiguousPlaceError, UsageError
from whodoes.export import EXPORTERS
from whodoes.geo import Circle
from whodoes.location import short_name
from whodoes.ontology.loading import find_concept
from whodoes.search import Results
from whodoes.search.snippets import Snippet
from whodoes.web import maps
from whodoes.web.access.guard import needs, page_router
from whodoes.web.actions.search import SearchQuery, run_search
from whodoes.web.backend import Shared
from whodoes.web.concepts import concept_tree, lineage
from whodoes.web.rendering import render

router = page_router()

PAGE_SIZE, MAX_PAGE = 20, 500

_MIN_SNIPPET = 60
_RADII = (1, 5, 10, 25, 50, 100, 250)


class View(SearchQuery):
    by: Literal["record", "provider", "page"] = "provider"
    page: Annotated[int, Field(ge=1, le=MAX_PAGE)] = 1


@router.get("/")
@needs("viewer")
def search_page(request: Request, backend: Shared, view: Annotated[View, Query()]) -> Response:
    with backend.catalog.reading() as connection:
        has_records = connection.scalar(select(exists().where(is_live | is_doubtful)))
    if not has_records and view.by != "page":
        return render(request, "welcome.html", name=short_name(backend.catalog.address))
    if not view.near.strip():  # the form sends both fields
        view.within = ""
    try:
        circle = view.filters.circle
    except AmbiguousPlaceError as error:
        return render(request, "which_place.html", view=view, candidates=error.candidates)
    except UsageError as error:
        return render(request, "which_place.html", 400, view=view, candidates=(), error=error)
    # One more than is shown tells whether there is a next page.
    results = run_search(backend, view, PAGE_SIZE + 1, (view.page - 1) * PAGE_SIZE, counts=True)
    unfiltered = View(q=view.q, by=view.by)
    is_hidden = not results.total and view.q.strip() and view.filters != unfiltered.filters
    ontology = backend.ontology()
    chosen = [find_concept(ontology, name) for name in view.filters.concepts]
    top = chosen[0] if len(chosen) == 1 else None
    asked = view.model_dump(exclude={"page"}, exclude_defaults=True)
    first = (view.page - 1) * PAGE_SIZE + 1
    return render(
        request,
        "search.html",
        view=view,
        results=results,
        hits=results.hits[:PAGE_SIZE],
        has_next=len(results.hits) > PAGE_SIZE and view.page < MAX_PAGE,
        elsewhere=run_search(backend, unfiltered, 0).total if is_hidden else 0,
        chosen=chosen,
        above=lineage(ontology, top.id) if top else [],
        tree=concept_tree(ontology, results.counts.concepts, chosen) if results.counts else [],
        export=urlencode(asked | {"by": view.by}, doseq=True),
        exporters=[(name, each) for name, each in EXPORTERS.items() if not each.of_pages],
        snippet_parts=_snippet_parts,
        first=first,
        drawn=_map(circle, results, first) if circle and view.by != "page" else None,
        radii=[f"{n} {circle.unit}" for n in _RADII] if circle else [],
    )


def _map(circle: Circle, results: Results[Any], first: int) -> maps.Map:
    found = enumerate((hit.found for hit in results.hits[:PAGE_SIZE]), first)
    pins = [maps.Pin(n, x.id, x.record.name, x.position) for n, x in found if x.distance]
    return maps.draw(circle, pins, results.spots)


def _snippet_parts(snippet: Snippet) -> Iterator[tuple[str, bool]]:
    """Yield the text piece by piece, and whether each is a word of the query.

    After `_MIN_SNIPPET` characters, later parts (tags, headings) show only if they hold one.
    """
    start = 0
    for part in snippet.text.split(" | "):
        end = start + len(part)
        marks = [mark for mark in snippet.marks if start <= mark[0] < end]
        if marks or start < _MIN_SNIPPET:
            yield " · " * bool(start), False
            for number, edges in enumerate(pairwise([start, *chain(*marks), end])):
                yield snippet.text[slice(*edges)], bool(number % 2)
        start = end + len(" | ")
