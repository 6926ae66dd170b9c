"""What the web app calls the settings and commands that a message refers to."""

from fastapi import HTTPException

from whodoes.errors import Command, Setting, WhodoesError

FIELDS = {
    "allow": "Also crawl",
    "columns": "Columns",
    "delay": "Pause",
    "groups": "Groups",
    "language": "Language",
    "max_depth": "Depth",
    "max_pages": "Pages in all",
    "max_pages_per_site": "Pages a site",
    "max_time": "Time",
    "min_similarity": "Least similarity",
    "ontology": "Ontology",
    "roots": "Branches",
    "sheet": "Sheet",
    "strategy": "Strategy",
    "support": "Least share",
    "teams": "Teams",
    "threshold": "Threshold",
    "topics": "Services",
    "truth": "True answers",
    "workers": "Processes",
}
"""The labels on the forms."""
PAGES = {
    "cluster": "the Research page",
    "crawl": "the Crawls page",
    "export": "the Search page's download",
    "learned": "the Review page",
    "ontology show": "the Ontology page",
    "provider show": "the provider's page",
    "review": "the Review page",
    "search": "the Search page",
    "user list": "the Users page",
}


def web_wording(term: Setting | Command) -> str:
    if isinstance(term, Command):
        return PAGES.get(term.name, f"the command {term}")
    if label := FIELDS.get(term.name):
        return f"“{label}”"
    return f"the command line's {term.flag}"


def explained(error: WhodoesError | HTTPException) -> str:
    return error.detail if isinstance(error, HTTPException) else error.worded(web_wording)
