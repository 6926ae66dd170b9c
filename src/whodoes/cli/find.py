"""`whodoes find`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.bundles import bundled
from whodoes.cli.choices import MatcherChoice, OntologyChoice
from whodoes.cli.console import count, print_json, say
from whodoes.cli.display import command, quoted
from whodoes.cli.llm import LlmChoice
from whodoes.cli.progress import showing_progress
from whodoes.cli.providers import show_provider
from whodoes.cli.visiting import SITES, VisitChoice

if TYPE_CHECKING:
    from whodoes.pipeline.find.job import FoundNearby

log = logging.getLogger(__name__)

_LIMIT = 20


@bundled
def find(
    what: Annotated[
        list[str] | None, Argument(metavar="WHAT", help='A trade, such as "cold storage".')
    ] = None,
    *,
    near: Annotated[
        str, Option(metavar="PLACE|LAT,LON", help='A town, as in "Leeds, GB", or a point.')
    ],
    within: Annotated[
        str | None, Option(metavar="DISTANCE", help="How far, such as 30mi. By default 50km.")
    ] = None,
    source: Annotated[
        Path | None, Option(metavar="FILE", help="Read this list of places, not Overture's.")
    ] = None,
    no_visit: Annotated[
        bool, Option("--no-visit", help="Do not read the businesses' own sites.")
    ] = False,
    ontology: OntologyChoice,
    db: options.Db = options.DEFAULT_DB,
    limit: Annotated[
        int | None,
        Option(min=1, metavar="N", help="The most results to show: by default 20, or all in JSON."),
    ] = None,
    as_json: options.Json = False,
    fields: options.Fields = None,
    matcher: MatcherChoice,
    max_sites: Annotated[
        int, options.listed(SITES, "--max-sites N", "Visit only so many, the nearest.")
    ] = 500,
    visits: VisitChoice,
    llm: LlmChoice,
) -> None:
    """Find the businesses of a trade near a place, with no addresses to start from. It resumes."""
    with showing_progress() as on_progress:
        from whodoes.pipeline.find.job import find_nearby

        concepts = ontology.load()
        found = find_nearby(
            " ".join(what) if what else None,
            near=near,
            within=within,
            ontology=concepts,
            db=db,
            source=source,
            fields=fields or (),
            visit=not no_visit,
            max_sites=max_sites,
            settings=visits.as_settings(),
            llm=llm.as_settings(),
            on_progress=on_progress,
            **matcher.for_catalog(db, concepts),
        )
    if as_json:
        for provider in found.providers[:limit]:
            print_json(provider.to_json())
        for line in summary_lines(found):
            log.info("%s", line)
        return
    show_found(found, limit or _LIMIT)
    if found.providers and (circle := found.filters.circle):
        chosen = [f"--concept {quoted(key)}" for key in found.filters.concepts]
        chosen += [f"--near={quoted(circle.place)} --within {circle.radius.replace(' ', '')}"]
        say()
        say("Next")
        for words in (f"export {' '.join(chosen)} --by provider -o found.xlsx", "serve"):
            say(f"    {command(words, db)}")


def show_found(found: "FoundNearby", limit: int) -> None:
    for provider in found.providers[:limit]:
        show_provider(provider)
        say()
    for line in summary_lines(found, limit):
        say(line)


def summary_lines(found: "FoundNearby", shown: int | None = None) -> list[str]:
    if not (total := len(found.providers)):
        return [f"Nothing found {found.filters.circle}. Try other words, or a wider circle."]
    more = f" These are the nearest {shown}; --limit shows more." * bool(shown and shown < total)
    lines = [f"Found {count(total, 'provider')} {found.filters.circle}.{more}"]
    lines += [f"{number:7,}  {check}" for check, number in found.checks.most_common()]
    return lines + [f"Data from: {'; '.join(found.credits)}"] * bool(found.credits)
