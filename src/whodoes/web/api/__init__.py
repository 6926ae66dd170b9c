"""The JSON API."""

from whodoes.web.api import about, crawls, jobs, ontology, providers, research, review, search

ROUTERS = [
    *(search.router, providers.router, review.router, crawls.router),
    *(jobs.router, ontology.router, research.router, about.router),
]
