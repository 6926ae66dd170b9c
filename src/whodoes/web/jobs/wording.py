"""The library's messages name flags and commands. Here they name fields and pages."""

import re
from dataclasses import replace

from fastapi import HTTPException

from whodoes.background.board import Job
from whodoes.errors import WhodoesError

PHRASES = {
    "`whodoes search` shows the ids": "It may have been forgotten. Search for its name",
    "`whodoes search` shows records' ids": "It may have been forgotten. Search for its name",
    "`whodoes provider show ID` lists them": "Its page lists them",
    "`whodoes cluster` shows their ids": "They are listed under Research",
    "`whodoes user list` shows them": "The Users page lists them",
    "See `whodoes ontology show`": "The Ontology page lists them",
    "See `whodoes learned`": "They are listed under Review",
    "To remove the record, use `whodoes forget`.": "",
    "`whodoes ontology show` lists the ids": "The preview and the Ontology page list the ids",
    "Give a file with --truth, or judge some with `whodoes review`": (
        "Judge some on the Review page, or upload a file of true answers"
    ),
    "To leave them out, add --named-only.": "",
    "try `whodoes extract URL --explain` on a page that lists businesses": (
        "open its pages in the tree, and start from one that lists businesses"
    ),
    "crawl with --render auto": "crawl it again with “Run scripts” set to “When needed”",
    "leave out --strict-noindex": "crawl it again from here",
    " `whodoes import` adds businesses.": "",
    "from `whodoes export`": "that was downloaded here",
    "check --db, or export anew": "download it anew",
    "--older-than says which pages to revisit. Add --refresh": "older_than needs refresh",
    "Leave out --strategy": "Choose the focused strategy",
    "each with its own --team": "each on its own line under “Teams”",
    "Say what to look for, with --ontology or --topic": "Say what to look for: choose an ontology",
}
FIELDS = {
    "--allow": "Also crawl",
    "--column": "Columns",
    "--groups": "Groups",
    "--language": "Language",
    "--max-pages": "Pages in all",
    "--delay": "Pause",
    "--root": "Branches",
    "--sheet": "Sheet",
    "--support": "Least share",
    "--team": "Teams",
    "--threshold": "Threshold",
}
_FLAG = re.compile(rf"(?<![\w'-])({'|'.join(FIELDS)})(?![\w-])")


def in_web_terms(message: str) -> str:
    for phrase, ours in PHRASES.items():
        message = message.replace(phrase, ours)
    return _FLAG.sub(lambda flag: f"“{FIELDS[flag[1]]}”", message).strip()


def explained(error: WhodoesError | HTTPException) -> str:
    return in_web_terms(error.detail if isinstance(error, HTTPException) else str(error))


def reworded(job: Job) -> Job:
    notes = list(map(in_web_terms, job.notes))
    return replace(job, notes=notes, error=job.error and in_web_terms(job.error))
