"""The review page for sites: what each was judged to be, and the form that overrules that."""

from typing import Annotated

from fastapi import Form, Request, Response

from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.actions.review import KindChoice, start_overruling
from whodoes.web.backend import Shared
from whodoes.web.crawl_status import count_sites, is_catalog_changing
from whodoes.web.inputs import Name
from whodoes.web.paging import PAGE_SIZE, PageNumber, page_of
from whodoes.web.rendering import redirect, render

router = page_router()


@router.get("/review/sites")
@needs("reviewer")
def sites_page(request: Request, backend: Shared, q: Name = "", page: PageNumber = 1) -> Response:
    sites = count_sites(backend, blocking=True, moving=is_catalog_changing(backend))
    found = [site for site in sites.awaited if q.strip().casefold() in site.name.casefold()]
    return render(
        request,
        "sites.html",
        sites=page_of(found, page),
        q=q,
        page=page,
        has_next=len(found) > page * PAGE_SIZE,
        pending=backend.pending_decisions(),
    )


@router.post("/review/sites")
@needs("reviewer")
def overrule_site(
    request: Request,
    backend: Shared,
    user: CurrentUser,
    site: Annotated[Name, Form()],
    kind: Annotated[KindChoice, Form()],
) -> Response:
    return redirect(request, f"/jobs/{start_overruling(backend, user, site, kind).id}")
