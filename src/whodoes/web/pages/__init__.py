"""The pages that people see."""

from whodoes.web.pages import (
    account,
    crawls,
    jobs,
    learning,
    login,
    new_crawl,
    ontology,
    provider,
    reference,
    research,
    review,
    search,
    users,
)
from whodoes.web.research import team_pages as teams

ROUTERS = [
    *(search.router, provider.router, review.router, learning.router),
    *(new_crawl.router, crawls.router),  # in this order, or "new" is taken for a crawl's id
    *(jobs.router, ontology.router, research.router, teams.router),
    *(login.router, account.router, users.router, reference.router),
]
