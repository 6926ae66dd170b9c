"""The HTML pages."""

from whodoes.web.pages import (
    account,
    crawls,
    enriching,
    finding,
    history,
    imports,
    jobs,
    learning,
    login,
    new_crawl,
    ontology,
    provider,
    reference,
    review,
    search,
    sites,
    users,
)
from whodoes.web.research import clusters, evaluations, teams

ROUTERS = [
    *(search.router, provider.router, review.router, sites.router, learning.router),
    *(history.router, finding.router, imports.router, enriching.router),
    *(new_crawl.router, crawls.router),  # in this order, or "new" is taken for a crawl's id
    *(jobs.router, ontology.router, evaluations.pages, clusters.pages, teams.pages),
    *(login.router, account.router, users.router, reference.router),
]
