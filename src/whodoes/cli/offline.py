"""`whodoes import` and `whodoes reclassify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.choices import chosen_matching
from whodoes.cli.display import show_summary
from whodoes.cli.ontology import chosen_ontology
from whodoes.cli.progress import showing_progress


def import_(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH...", help="Pages, WARC, WSDL, OpenAPI, RDF, tables, or folders."),
    ],
    ontology: options.OntologySource = None,
    topic: options.Topic = None,
    db: options.Db = options.DEFAULT_DB,
    matcher: options.MatcherName = None,
    threshold: options.Threshold = None,
    model: options.Model = None,
    examples: options.Examples = None,
    region: options.Region = None,
    rules: options.RulesFile = None,
    train: options.Train = None,
    topic_concept: options.TopicConcept = None,
    assignments: options.Assignments = None,
    root: options.Root = None,
    language: options.Language = None,
    sheet: options.Sheet = None,
    column: options.Columns = None,
) -> None:
    """Add saved pages, web services and tables of businesses to a catalog."""
    with showing_progress() as on_progress:
        from whodoes.crawl.settings import CrawlSettings
        from whodoes.jobs.offline import import_pages

        research = options.research_changes(train, topic_concept, assignments)
        concepts = chosen_ontology(ontology, topic, root, language, sheet, column)
        summary = import_pages(
            paths,
            concepts,
            db,
            settings=CrawlSettings(region=region, rules=rules),
            on_progress=on_progress,
            **chosen_matching(db, concepts, matcher, threshold, model, examples, research),
        )
    show_summary(summary, db)


def reclassify(
    ontology: options.OntologySource = None,
    topic: options.Topic = None,
    db: options.Db = options.DEFAULT_DB,
    matcher: options.MatcherName = None,
    threshold: options.Threshold = None,
    model: options.Model = None,
    examples: options.Examples = None,
    extract: Annotated[
        bool, Option("--extract", help="First cut the records out of the stored pages again.")
    ] = False,
    region: options.Region = None,
    rules: options.RulesFile = None,
    train: options.Train = None,
    topic_concept: options.TopicConcept = None,
    assignments: options.Assignments = None,
    root: options.Root = None,
    language: options.Language = None,
    sheet: options.Sheet = None,
    column: options.Columns = None,
) -> None:
    """Classify a catalog again, perhaps with another ontology or matcher. Nothing is fetched."""
    with showing_progress() as on_progress:
        from whodoes.jobs.offline import reclassify

        research = options.research_changes(train, topic_concept, assignments)
        concepts = chosen_ontology(ontology, topic, root, language, sheet, column)
        summary = reclassify(
            db,
            concepts,
            extract=extract,
            region=region,
            rules=rules,
            on_progress=on_progress,
            **chosen_matching(db, concepts, matcher, threshold, model, examples, research),
        )
    show_summary(summary, db)
