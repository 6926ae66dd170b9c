"""`whodoes evaluate`."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option

from whodoes.cli import options
from whodoes.cli.bundles import bundled
from whodoes.cli.choices import OntologyChoice, OntologyFileChoice, Research
from whodoes.cli.options import listed
from whodoes.cli.output import check_output
from whodoes.cli.research.evaluate_output import (
    Format,
    chosen_format,
    show_evaluation,
    show_harvest,
)
from whodoes.errors import UsageError

log = logging.getLogger(__name__)

_CATALOG, _MEASURING, _OUTPUT = "Judging a catalog", "Measuring", "Output"


Truth = Annotated[
    Path | None,
    listed(_CATALOG, "--truth FILE", "Its records' concepts. By default, as it was reviewed."),
]
NamedOnly = Annotated[
    bool, listed(_CATALOG, "--named-only", "Judge only the records in the truth.")
]
SkipMissing = Annotated[
    bool, listed(_CATALOG, "--skip-missing", "Let the truth name records that the catalog lacks.")
]
Harvest = Annotated[
    int | None,
    listed(
        _CATALOG,
        "--harvest REQUESTS",
        "Instead, replay each link strategy over its pages with this budget.",
        min=1,
        max=10**9,
    ),
]
Top = Annotated[int, listed(_MEASURING, "--top K", "The K of top-K accuracy.", min=1)]
Sweep = Annotated[
    bool, listed(_MEASURING, "--sweep", "Try thresholds from 0.5 to 1 by 0.05, and recommend one.")
]
Thresholds = Annotated[
    str | None, listed(_MEASURING, "--thresholds FROM:TO:STEP", "Sweep these instead.")
]
Undefined = Annotated[
    Literal["skip", "zero"],
    listed(_MEASURING, "--undefined", "What a mean does with an undefined value."),
]
Resamples = Annotated[
    int, listed(_MEASURING, "--resamples N", "For the intervals.", min=0, max=100_000)
]
Sample = Annotated[int | None, listed(_MEASURING, "--sample N", "Use only N records.", min=1)]
Seed = Annotated[int, listed(_MEASURING, "--seed N", "Fixes all that is random.", min=0)]
FormatName = Annotated[
    Format | None,
    listed(_OUTPUT, "--format NAME", "table, json, csv or html. By default, the file's extension."),
]


@bundled
def evaluate(
    context: Context,
    file: Annotated[
        Path | None,
        Argument(
            metavar="FILE",
            help='Labelled texts: JSON Lines, each {"text", "concepts"}, or a table.',
        ),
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
    truth: Truth = None,
    named_only: NamedOnly = False,
    skip_missing: SkipMissing = False,
    harvest: Harvest = None,
    top: Top = 5,
    sweep: Sweep = False,
    thresholds: Thresholds = None,
    undefined: Undefined = "skip",
    resamples: Resamples = 1000,
    sample: Sample = None,
    seed: Seed = 0,
    format_name: FormatName = None,
    as_json: Annotated[bool, listed(_OUTPUT, "--json", "Print JSON.")] = False,
    output: Annotated[Path | None, options.output("Also write this file.", _OUTPUT)] = None,
    per_concept: Annotated[
        bool, listed(_OUTPUT, "--per-concept", "Add a table of concepts.")
    ] = False,
    *,
    research: Research,
    reading: OntologyFileChoice,
) -> None:
    """Measure matchers against labelled texts, or against a catalog's truth or reviews."""
    from whodoes.classify import MatcherSettings
    from whodoes.pipeline.matching import stored_choices
    from whodoes.pipeline.training import is_catalog, read_training
    from whodoes.research import evaluation
    from whodoes.research.evaluation.sweep import DEFAULT_THRESHOLDS, parse_thresholds
    from whodoes.research.matchers.settings import PublishedSettings, with_assignments

    catalog, is_named = db, options.is_typed(context, "db")
    if file and not is_named and is_catalog(file):
        file, catalog = None, str(file)
    if file and (is_named or truth or named_only or skip_missing):
        raise UsageError("Give labelled texts, or a catalog with --db and its --truth; not both.")
    check_output(output, file or Path(catalog), truth, research.train)
    form = chosen_format(format_name, as_json, output)
    if form == "html":
        from whodoes.research.evaluation import report  # noqa: F401  (a missing extra stops us before the work)
    if harvest:
        if file or truth or matchers or ontology:
            raise UsageError("--harvest replays a catalog as it is. Give only --db and the output.")
        show_harvest(catalog, harvest, form, output)
        return
    swept = thresholds or (DEFAULT_THRESHOLDS if sweep or form == "html" else None)
    measuring = evaluation.BenchSettings(
        top, parse_thresholds(swept) if swept else (), undefined, resamples, seed
    )
    concepts = OntologyChoice(ontology, reading=reading).load()
    if file:
        if concepts is None:
            raise UsageError("Say which concepts the labels name, with --ontology.")
        dataset, settings = evaluation.read_text_dataset(file, concepts), MatcherSettings()
    else:
        dataset = evaluation.read_catalog_dataset(
            catalog, truth, concepts, named_only=named_only, skip_missing=skip_missing
        )
        settings = MatcherSettings() if matchers else stored_choices(catalog)[1]
    dataset = dataset.sample(sample, seed) if sample else dataset

    changes = [f"seed={seed}"] if seed else []
    changes += [f"train={research.train}"] if research.train else []
    changes += research.changes()
    settings = replace(
        settings,
        threshold=settings.threshold if threshold is None else threshold,
        model=model or settings.model,
        published=with_assignments(PublishedSettings(**settings.published), changes),
    )
    training = read_training(settings, dataset.ontology)
    judged = file or Path(catalog)
    if training and judged.exists() and judged.samefile(settings.train or ""):
        log.warning("The matchers are trained on the records that they are judged on.")
    specs = evaluation.parse_matchers(matchers or (), dataset, settings, training)
    show_evaluation(evaluation.evaluate(dataset, specs, measuring), form, output, per_concept)
