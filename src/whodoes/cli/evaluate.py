"""`whodoes evaluate`."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option

from whodoes.cli import options
from whodoes.cli.evaluate_harvest import show_harvest
from whodoes.cli.evaluate_output import Format, chosen_format, show_evaluation
from whodoes.cli.ontology import chosen_ontology
from whodoes.errors import UsageError
from whodoes.location import is_url

log = logging.getLogger(__name__)

_CATALOG, _MEASURING, _OUTPUT = "Judging a catalog", "Measuring", "Output"


def evaluate(
    context: Context,
    file: Annotated[
        Path | None,
        Argument(help='Labelled texts: JSON Lines, each {"text", "concepts"}, or a table.'),
    ] = None,
    ontology: options.OntologySource = None,
    matchers: Annotated[
        list[str] | None,
        Option(
            "--matcher",
            metavar="NAME[:KEY=VALUE]",
            help="A matcher to measure, such as ecbr or sasf:learn=off. Repeat it, or say all.",
        ),
    ] = None,
    threshold: options.Threshold = None,
    model: options.Model = None,
    db: options.Db = options.DEFAULT_DB,
    truth: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Its records' concepts. Without this, its reviews are the truth.",
            rich_help_panel=_CATALOG,
        ),
    ] = None,
    named_only: Annotated[
        bool,
        Option(
            "--named-only", help="Judge only the records in the truth.", rich_help_panel=_CATALOG
        ),
    ] = False,
    skip_missing: Annotated[
        bool,
        Option(
            "--skip-missing",
            help="Let the truth name records that the catalog lacks.",
            rich_help_panel=_CATALOG,
        ),
    ] = False,
    harvest: Annotated[
        int | None,
        Option(
            min=1,
            max=10**9,
            metavar="REQUESTS",
            help="Instead, replay each link strategy over its pages with this budget.",
            rich_help_panel=_CATALOG,
        ),
    ] = None,
    top: Annotated[
        int, Option(min=1, help="The K of top-K accuracy.", rich_help_panel=_MEASURING)
    ] = 5,
    sweep: Annotated[
        bool,
        Option(
            "--sweep",
            help="Try thresholds from 0.5 to 1 by 0.05, and recommend one.",
            rich_help_panel=_MEASURING,
        ),
    ] = False,
    thresholds: Annotated[
        str | None,
        Option(metavar="FROM:TO:STEP", help="Sweep these instead.", rich_help_panel=_MEASURING),
    ] = None,
    undefined: Annotated[
        Literal["skip", "zero"],
        Option(help="What a mean does with an undefined value.", rich_help_panel=_MEASURING),
    ] = "skip",
    resamples: Annotated[
        int, Option(min=0, max=100_000, help="For the intervals.", rich_help_panel=_MEASURING)
    ] = 1000,
    sample: Annotated[
        int | None, Option(min=1, help="Use only this many records.", rich_help_panel=_MEASURING)
    ] = None,
    seed: Annotated[
        int, Option(min=0, help="Fixes all that is random.", rich_help_panel=_MEASURING)
    ] = 0,
    output_format: Annotated[
        Format | None,
        Option("--format", help="By default, as the file's name ends.", rich_help_panel=_OUTPUT),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.", rich_help_panel=_OUTPUT)] = False,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write here.", rich_help_panel=_OUTPUT),
    ] = None,
    per_concept: Annotated[
        bool, Option("--per-concept", help="Add a table of concepts.", rich_help_panel=_OUTPUT)
    ] = False,
    train: options.Train = None,
    topic_concept: options.TopicConcept = None,
    assignments: options.Assignments = None,
    root: options.Root = None,
    language: options.Language = None,
    sheet: options.Sheet = None,
    column: options.Columns = None,
) -> None:
    """Measure matchers against labelled texts, or against a catalog's truth or reviews."""
    from whodoes import evaluate as bench
    from whodoes.classify import MatcherSettings
    from whodoes.classify.published.settings import with_assignments
    from whodoes.evaluate.sweep import DEFAULT_THRESHOLDS, parse_thresholds
    from whodoes.jobs.matching import stored_choices
    from whodoes.jobs.training import is_catalog, read_training

    catalog, is_named = db, options.is_typed(context, "db")
    if file and not is_named and is_catalog(file):
        file, catalog = None, str(file)
    if file and is_url(file):
        raise UsageError("A catalog in PostgreSQL is no file. Give its URL with --db.")
    if file and (is_named or truth or named_only or skip_missing):
        raise UsageError("Give labelled texts, or a catalog with --db and its --truth; not both.")
    form = chosen_format(
        output_format, as_json, output, inputs=[file or Path(catalog), truth, train]
    )
    if form == "html":
        from whodoes.evaluate import report  # noqa: F401  (a missing extra stops us before the work)
    if harvest:
        if file or truth or matchers or ontology:
            raise UsageError("--harvest replays a catalog as it is. Give only --db and the output.")
        show_harvest(catalog, harvest, form, output)
        return
    swept = thresholds or (DEFAULT_THRESHOLDS if sweep or form == "html" else None)
    measuring = bench.BenchSettings(
        top, parse_thresholds(swept) if swept else (), undefined, resamples, seed
    )
    concepts = chosen_ontology(ontology, None, root, language, sheet, column)
    if file:
        if concepts is None:
            raise UsageError("Say which concepts the labels name, with --ontology.")
        dataset, settings = bench.read_text_dataset(file, concepts), MatcherSettings()
    else:
        dataset = bench.read_catalog_dataset(
            catalog, truth, concepts, named_only=named_only, skip_missing=skip_missing
        )
        settings = MatcherSettings() if matchers else stored_choices(catalog)[1]
    dataset = dataset.sample(sample, seed) if sample else dataset

    changes = [f"seed={seed}"] if seed else []
    changes += options.research_changes(train, topic_concept, assignments)
    settings = replace(
        settings,
        threshold=settings.threshold if threshold is None else threshold,
        model=model or settings.model,
        published=with_assignments(settings.published, changes),
    )
    training = read_training(settings, dataset.ontology)
    judged = file or Path(catalog)
    if training and judged.exists() and judged.samefile(settings.published.train or ""):
        log.warning("The matchers are trained on the records that they are judged on.")
    contenders = bench.named_contenders(matchers or (), dataset, settings, training)
    show_evaluation(bench.evaluate(dataset, contenders, measuring), form, output, per_concept)
