"""The JSON API."""

from whodoes.web.api import (
    about,
    crawls,
    enriching,
    finding,
    history,
    imports,
    jobs,
    ontology,
    providers,
    review,
    search,
)
from whodoes.web.research import clusters, evaluations, teams

ROUTERS = [
    *(search.router, providers.router, review.router, history.router, crawls.router),
    *(
        finding.router,
        imports.router,
        enriching.router,
        jobs.router,
        ontology.router,
        evaluations.api,
        clusters.api,
        teams.api,
        about.router,
    ),
]
