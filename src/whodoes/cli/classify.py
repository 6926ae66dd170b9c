"""`whodoes classify`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.choices import with_research
from whodoes.cli.console import print_json, printable
from whodoes.cli.ontology import chosen_ontology
from whodoes.errors import UsageError

if TYPE_CHECKING:
    from whodoes.classify import Classification, Matcher
    from whodoes.model import Record


def classify(
    file: Annotated[Path, Argument(help='JSON Lines, each {"text": ...}, or a CSV or xlsx table.')],
    ontology: options.OntologySource = None,
    topic: options.Topic = None,
    matcher: options.MatcherName = None,
    threshold: options.Threshold = None,
    model: options.Model = None,
    examples: options.Examples = None,
    top: Annotated[int, Option(min=1, help="How many leaves to rank.")] = 5,
    text_column: Annotated[
        list[str] | None, Option(metavar="NAME", help="A column that holds the text.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write here, not to the screen.")
    ] = None,
    train: options.Train = None,
    topic_concept: options.TopicConcept = None,
    assignments: options.Assignments = None,
    root: options.Root = None,
    language: options.Language = None,
    sheet: options.Sheet = None,
    column: options.Columns = None,
) -> None:
    """Give each text in a file its concepts. A table comes back with columns added."""
    from whodoes.classify import MatcherSettings, load_matcher, read_examples, read_texts
    from whodoes.classify.outputs import to_csv, to_xlsx, with_concepts
    from whodoes.files import replacing

    concepts = chosen_ontology(ontology, topic, root, language, sheet, column)
    if concepts is None:
        raise UsageError("Say what to look for, with --ontology or --topic.")
    texts = read_texts(file, text_column or ())
    if output:
        _check_output(output, file, is_table=texts.table is not None)
    changes = options.research_changes(train, topic_concept, assignments)
    settings = with_research(
        MatcherSettings(matcher or "semantic", threshold=threshold, model=model), changes
    )
    taught = read_examples(examples, concepts) if examples else []
    if settings.published.train:
        from whodoes.jobs.training import read_training

        taught += read_training(settings, concepts)
    chosen = load_matcher(concepts, settings, taught)
    answers = _answers(chosen, texts.records, top, quiet=not (output or texts.table))

    if texts.table:
        rows = with_concepts(texts.table, list(answers))
        if not output:
            if sys.stdout.isatty():
                rows = [[printable(cell) for cell in row] for row in rows]
            sys.stdout.buffer.write(to_csv(rows).encode())
            return
        is_xlsx = output.suffix.lower() == ".xlsx"
        # Excel reads accents only after a byte order mark.
        content = to_xlsx(rows) if is_xlsx else to_csv(rows).encode("utf-8-sig")
    elif output:
        with redirect_stdout(StringIO()) as lines:
            _print_lines(answers)
        content = lines.getvalue().encode(errors="replace")
    else:
        _print_lines(answers)
        return
    with replacing(output) as target:
        target.write(content)


def _check_output(output: Path, file: Path, is_table: bool) -> None:
    if output.exists() and output.samefile(file):
        raise UsageError(f"{output} is the file being read. Choose another name for the result.")
    suffix = output.suffix.lower()
    if is_table and suffix in (".jsonl", ".json", ".tsv", ".xls", ".ods"):
        raise UsageError(f"A table is not written as {suffix}. End the name with .csv or .xlsx.")
    if not is_table and suffix in (".csv", ".xlsx"):
        raise UsageError(f"JSON Lines are not written as {suffix}. End the name with .jsonl.")


def _answers(
    matcher: "Matcher", records: Sequence["Record"], top: int, quiet: bool
) -> Iterator["Classification"]:
    """Classify, with a progress bar for the one matcher that is slow enough to need it."""
    from rich.console import Console
    from rich.progress import Progress

    if matcher.name != "semantic":
        yield from matcher.classify(records, top)
        return
    hidden = not sys.stderr.isatty() or (quiet and sys.stdout.isatty())
    with Progress(
        console=Console(stderr=True), transient=True, redirect_stdout=False, disable=hidden
    ) as progress:
        for record in progress.track(records, description="Classifying"):
            yield from matcher.classify([record], top)


def _print_lines(answers: Iterator["Classification"]) -> None:
    for answer in answers:
        print_json(
            {
                "ranked": [match.to_json() for match in answer.ranked],
                "matched": [match.concept_id for match in answer.matched],
                "evidence": {match.concept_id: dict(match.evidence) for match in answer.matched},
            }
        )
