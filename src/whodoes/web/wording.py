"""What the web app calls the settings and commands that a message refers to."""

from whodoes.errors import Command, Setting, WhodoesError
from whodoes.web import research

FIELDS = {
    "allow": "Also crawl",
    "certified": "Certified",
    "columns": "Columns",
    "custom": "Custom field",
    "delay": "Pause",
    "fields": "Read as",
    "founded_by": "Founded in or before",
    "has": "Has",
    "in_language": "Language",
    "language": "Language",
    "max_depth": "Depth",
    "max_pages": "Pages in all",
    "max_pages_per_site": "Pages a site",
    "max_sites": "Most sites",
    "max_time": "Time",
    "min_rating": "Least rating",
    "near": "Near",
    "ontology": "Ontology",
    "overwrite": "Overwrite newer values",
    "place": "Places",
    "render": "Run scripts",
    "roots": "Branches",
    "sheet": "Sheet",
    "source": "A list of places",
    "strategy": "Strategy",
    "support": "Least share",
    "threshold": "Threshold",
    "topics": "Services",
    "unplaced": "With no position",
    "within": "Within",
    "workers": "Processes",
    **research.FIELDS,
}
"""The labels on the forms."""
_VALUES = {Setting("render", "auto"): "When needed"}
_NOT_ON_FORM = {"find": ("allow", "fields", "render"), "enrich": ("allow",)}
"""By the kind of job: the settings that its messages may name, but that only other forms have."""
PAGES = {
    "crawl": "the Crawls page",
    "export": "the Search page's download",
    "history": "the History page",
    "learned": "the Review page",
    "ontology show": "the Ontology page",
    "provider show": "the provider's page",
    "review": "the Review page",
    "search": "the Search page",
    "user list": "the Users page",
    **research.PAGES,
}


def web_wording(term: Setting | Command, job: str = "") -> str:
    if isinstance(term, Command):
        return PAGES.get(term.name, f"the command {term}")
    if (label := FIELDS.get(term.name)) and term.name not in _NOT_ON_FORM.get(job, ()):
        return f"“{label}” set to “{_VALUES[term]}”" if term.value else f"“{label}”"
    return f"the command line's {term.flag}"


def explained(error: WhodoesError) -> str:
    return error.worded(web_wording)
