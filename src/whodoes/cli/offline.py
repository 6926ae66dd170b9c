"""`whodoes import` and `whodoes reclassify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.bundles import bundled
from whodoes.cli.choices import MatcherChoice, OntologyChoice
from whodoes.cli.display import show_summary
from whodoes.cli.llm import LLM, LlmChoice
from whodoes.cli.progress import showing_progress
from whodoes.errors import UsageError


@bundled
def import_(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH...", help="Tables, JSON, maps, PDFs, pages, archives or folders."),
    ],
    *,
    ontology: OntologyChoice,
    db: options.Db = options.DEFAULT_DB,
    matcher: MatcherChoice,
    region: options.Region = None,
    rules: options.RulesFile = None,
    fields: options.Fields = None,
    llm: LlmChoice,
) -> None:
    """Add lists of businesses, saved pages and web services to a catalog."""
    with showing_progress() as on_progress:
        from whodoes.crawl.settings import CrawlSettings
        from whodoes.pipeline.importing import import_pages

        concepts = ontology.load()
        summary = import_pages(
            paths,
            concepts,
            db,
            settings=CrawlSettings(region=region, rules=rules),
            fields=fields or (),
            llm=llm.as_settings(),
            on_progress=on_progress,
            **matcher.for_catalog(db, concepts),
        )
    show_summary(summary, db)


@bundled
def reclassify(
    *,
    ontology: OntologyChoice,
    db: options.Db = options.DEFAULT_DB,
    matcher: MatcherChoice,
    extract: Annotated[
        bool, Option("--extract", help="First extract the records from the stored pages again.")
    ] = False,
    earlier: Annotated[
        str | None,
        Option(metavar="ID|NAME", help="Go back to an ontology of `whodoes ontology history`."),
    ] = None,
    region: options.Region = None,
    rules: options.RulesFile = None,
    llm: LlmChoice,
    llm_discard: Annotated[
        bool, options.listed(LLM, "--llm-discard", "First delete the models' stored answers.")
    ] = False,
) -> None:
    """Classify a catalog again, perhaps with another ontology or matcher. Nothing is fetched."""
    with showing_progress() as on_progress:
        from whodoes.pipeline.reclassifying import reclassify

        concepts = ontology.load()
        if earlier is not None:
            from whodoes.catalog import Catalog
            from whodoes.catalog.properties import earlier_ontology

            if concepts:
                raise UsageError("Give --earlier without --ontology or --topic.")
            with Catalog(db) as catalog, catalog.reading() as connection:
                concepts = earlier_ontology(connection, earlier)
        summary = reclassify(
            db,
            concepts,
            extract=extract,
            region=region,
            rules=rules,
            llm=llm.as_settings(),
            llm_discard=llm_discard,
            on_progress=on_progress,
            **matcher.for_catalog(db, concepts),
        )
    show_summary(summary, db)
