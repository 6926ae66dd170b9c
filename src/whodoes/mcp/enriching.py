"""The tools that enrich a list of businesses. The list comes in the call, and never from a file."""

import csv
import io
import json
import secrets
from itertools import islice
from typing import Annotated, Any

from pydantic import Field

from whodoes.errors import NotFoundError
from whodoes.mcp import jobs
from whodoes.mcp.answers import answer
from whodoes.mcp.reading import MAX_RESULTS, Answer, Limit, Offset
from whodoes.mcp.session import Session
from whodoes.pipeline.matching import stored_choices
from whodoes.pipeline.visiting import visit_settings
from whodoes.pipeline.workers.job_store import JobState
from whodoes.web.actions.enriching import EVERY_ADDRESS, EnrichTask, results_folder
from whodoes.web.inputs import Id, Name, Strict, Text
from whodoes.web.uploads import Upload

MAX_BUSINESSES = 1000

_OF_A_ROW = ("row", "status", "remark", "concepts", "evidence", "differences", "changes")
_OF_A_PROVIDER = (
    *("id", "name", "phones", "emails", "website", "address"),
    *("certifications", "register_numbers"),
)


class Business(Strict):
    name: Name = Field(min_length=1)
    website: Name = ""
    phone: Name = ""
    email: Name = ""
    address: Name = ""
    description: Text = ""


def start_enriching(
    session: Session,
    businesses: Annotated[list[Business], Field(min_length=1, max_length=MAX_BUSINESSES)],
    country: Annotated[
        Name | None, Field(description="Of phones with no country code, such as GB.")
    ] = None,
    ontology: jobs.BuiltIn = None,
    topics: jobs.Topics = None,
) -> Answer:
    """Start reading the websites of some businesses, to tell what each does, and return at once.

    One with no website is looked up in the catalog. Watch it with get_job, then call get_enriched.
    """
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(
        [list(Business.model_fields), *(each.model_dump().values() for each in businesses)]
    )
    file = Upload("businesses.csv", text.getvalue().encode("utf-8-sig", "replace"))
    allow = EVERY_ADDRESS if session.settings.allow_private else ()
    settings = visit_settings(jobs.job_settings(session, allow=allow, region=country))
    chosen = jobs.first_ontology(session, ontology, topics) or session.ontology()
    db, choices = session.catalog.address, [(name, name) for name in Business.model_fields]
    output = results_folder(session.jobs.path.parent) / f"{secrets.token_hex(16)}.jsonl"
    task = EnrichTask(db, file, choices, settings, chosen, stored_choices(db)[1], None, output)
    return jobs.started(session, "enrich", "Enriching a list", task)


def get_enriched(
    session: Session, job: Id, limit: Limit = MAX_RESULTS, offset: Offset = 0
) -> Answer:
    """Read what start_enriching found: a row for each business, in the order given."""
    found = jobs.own_job(session, job)
    if found.kind != "enrich" or found.state != JobState.DONE:
        raise NotFoundError(f"Job {job} has not enriched a list, or not yet. See get_job.")
    result = session.jobs.result(job)
    try:
        with (results_folder(session.jobs.path.parent) / result["file"]).open("rb") as lines:
            rows = [_in_brief(json.loads(line)) for line in islice(lines, offset, offset + limit)]
    except FileNotFoundError:
        raise NotFoundError("That result is no longer kept. Enrich the list again.") from None
    following = offset + limit if offset + limit < result["rows"] else None
    return answer(
        {"rows": rows}, total=result["rows"], counts=result["counts"], next_offset=following
    )


def _in_brief(row: dict[str, Any]) -> Answer:
    provider, first = row["provider"] or {}, row["duplicate_of"]
    return {name: row[name] for name in _OF_A_ROW} | {
        "position": row["number"] - 1,  # in the list that was given, which has no row of headings
        "duplicate_of_position": first and first["number"] - 1,
        "provider": {name: provider.get(name) for name in _OF_A_PROVIDER},
    }


TOOLS = (start_enriching, get_enriched)
