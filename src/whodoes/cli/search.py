"""`whodoes search`."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.bundles import bundled
from whodoes.cli.choices import FilterChoice
from whodoes.cli.console import count, print_json, say
from whodoes.cli.display import note_doubtful, paragraph, show_entry
from whodoes.cli.export import FormChoice, write
from whodoes.cli.providers import show_provider
from whodoes.errors import UsageError

if TYPE_CHECKING:
    from whodoes.search import Hit, Results
    from whodoes.search.expansion import Expansion
    from whodoes.search.facets import Facets

log = logging.getLogger(__name__)

_SHOWN, _LIMIT = 10, 20


@bundled
def search(
    query: Annotated[
        list[str] | None, Argument(metavar="QUERY", help="A service, a name or a place.")
    ] = None,
    db: options.Db = options.DEFAULT_DB,
    limit: Annotated[
        int | None,
        Option(min=1, metavar="N", help="The most results: by default 20, or all in a file."),
    ] = None,
    output: Annotated[
        Path | None, options.output("Save the results, in the format of the file's extension.")
    ] = None,
    pages: Annotated[bool, Option("--pages", help="Search the text of the pages.")] = False,
    counts: Annotated[
        bool, Option("--counts", help="Count the results by concept, place, site and score.")
    ] = False,
    as_json: options.Json = False,
    *,
    form: FormChoice,
    only: FilterChoice,
    ranking: Annotated[
        str,
        Option(
            metavar="NAME",
            help="hybrid, or cosine (the plain published ranking).",
            rich_help_panel=options.RESEARCH,
        ),
    ] = "hybrid",
) -> None:
    """Find providers in a catalog. With filters and no query, list all that pass."""
    from whodoes.catalog import Catalog
    from whodoes.search import Filters, Searcher
    from whodoes.search.nearness import warn_of_unplaced

    text = " ".join(query or ())
    filters = only.as_filters()
    if not (text.strip() or counts) and filters == Filters(include_unmatched=only.everything):
        if query is None:
            raise UsageError("Say what to look for: give a query, or a filter such as --concept.")
        log.info("Nothing found: the query is blank.")
        return
    _check_options(form, output, pages=pages, counts=counts)
    if output:
        from whodoes.export.writing import Wanted

        wanted = Wanted(form.unit, filters, text, limit, ranking)
        write(output, db, "jsonl" if as_json else None, wanted, form)
        return
    limit, by = limit or _LIMIT, form.unit
    results: Results[Any]
    with Catalog(db) as catalog:
        searcher = Searcher(catalog)
        if pages:
            results = searcher.pages(text, filters, limit=limit, ranking=ranking)
        else:
            find = searcher.providers if by == "provider" else searcher.records
            results = find(text, filters, limit=limit, ranking=ranking, counts=counts)

    _show_expansion(results.expansion)
    if not filters.include_doubtful:
        note_doubtful(results.doubtful)
    warn_of_unplaced(results.unplaced)
    around = f" {filters.circle}" if filters.circle else ""
    if results.counts and as_json:
        print_json({"total": results.total, **results.counts.to_json()})
    elif not results.hits:
        log.info(
            "Nothing found%s. Try other words%s%s.",
            around,
            ", a wider circle" * bool(around),
            "" if only.everything or only.only_doubtful or pages else ", or add --all",
        )
    elif results.counts:
        _show_counts(results.total, results.counts)
    elif as_json:
        for hit in results.hits:
            print_json(hit.to_json())
    else:
        for hit in results.hits:
            _show_hit(hit)
        more = ". --limit shows more" * (len(results.hits) == limit < results.total)
        sys.stdout.flush()
        log.info("Found %s%s%s.", count(results.total, "page" if pages else "record"), around, more)


def _check_options(form: FormChoice, output: Path | None, *, pages: bool, counts: bool) -> None:
    if pages and (counts or form.by == "provider"):
        raise UsageError("--counts and --by provider are about records. Leave out --pages.")
    if form.names and not output:
        raise UsageError("A report is a file. Give -o FILE.xlsx.")
    if output and (pages or counts):
        raise UsageError("-o saves records or providers. For pages or counts, use --json > FILE.")


def _show_expansion(expansion: "Expansion") -> None:
    for typed, meant in expansion.corrections.items():
        log.info('Read "%s" as "%s".', typed, meant)
    if expansion.missing:
        log.info("Not in the catalog: %s.", ", ".join(expansion.missing))
    if expansion.concepts:
        log.info("Concepts: %s.", "; ".join(concept.label for concept, _ in expansion.concepts))
    for weight in dict.fromkeys(expansion.phrases.values()):
        log.info("Also, at weight %g: %s.", weight, "; ".join(expansion.weighing(weight)))


def _show_hit(hit: "Hit[Any]") -> None:
    from whodoes.catalog import Entry
    from whodoes.catalog.providers import Provider

    if isinstance(hit.found, Entry):
        show_entry(hit.found, snippet=hit.snippet.text)
    elif isinstance(hit.found, Provider):
        show_provider(hit.found)
    else:
        say(hit.found.title or hit.found.url)
        paragraph(hit.snippet.text)
        say(f"    {hit.found.url}")
    say()


def _show_counts(total: int, counts: "Facets") -> None:
    say(f"{count(total, 'record')}")
    groups = {
        "--concept": counts.concepts,
        "--place": counts.places,
        "--site": counts.sites,
        "--min-score": counts.scores,
    }
    for option, values in groups.items():
        if values:
            say()
            say(f"By {option}")
        for value in values[:_SHOWN]:
            suffix = f" [{value.value}]" if values is counts.concepts else ""
            say(f"{value.records:9,}  {value.label}{suffix}")
