"""The routes of crawls, ontologies and research."""

from whodoes.web.api import crawls as crawls_api
from whodoes.web.api import jobs as jobs_api
from whodoes.web.api import ontology as ontology_api
from whodoes.web.api import research as research_api
from whodoes.web.api import teams as teams_api
from whodoes.web.jobs import desk
from whodoes.web.pages import crawls, jobs, new_crawl, ontology, research, teams

PAGES = [
    desk.router,
    new_crawl.router,  # before /crawls/{crawl_id}
    crawls.router,
    jobs.router,
    ontology.router,
    research.router,
    teams.router,
]
API = [
    crawls_api.router,
    jobs_api.router,
    ontology_api.router,
    research_api.router,
    teams_api.router,
]
