"""`whodoes classify`."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.bundles import bundled
from whodoes.cli.choices import MatcherChoice, OntologyChoice
from whodoes.cli.console import count, json_line, printable
from whodoes.cli.llm import LlmChoice, showing_answers
from whodoes.cli.output import check_output, write_output
from whodoes.errors import UsageError

if TYPE_CHECKING:
    from whodoes.classify import Classification, Matcher
    from whodoes.llm.settings import LlmSettings
    from whodoes.model import Record
    from whodoes.ontology import Ontology

_BATCH = 100


@bundled
def classify(
    file: Annotated[
        Path,
        Argument(metavar="FILE", help='JSON Lines, each {"text": ...}, or a CSV or xlsx table.'),
    ],
    *,
    ontology: OntologyChoice,
    matcher: MatcherChoice,
    top: Annotated[int, Option(min=1, metavar="K", help="How many leaves to rank.")] = 5,
    text_column: Annotated[
        list[str] | None, Option(metavar="NAME", help="A column that holds the text.")
    ] = None,
    fields: options.Fields = None,
    output: options.Output = None,
    llm: LlmChoice,
) -> None:
    """Give each text in a file its concepts. A table comes back with columns added."""
    from whodoes.classify import MatcherSettings, load_matcher, read_examples, read_texts
    from whodoes.classify.outputs import to_csv, to_xlsx, with_concepts

    model, concepts = llm.as_settings(), ontology.load()
    if concepts is None:
        raise UsageError("Say what to look for, with --ontology or --topic.")
    texts = read_texts(file, text_column or (), fields or ())
    check_output(output, file, matcher.examples)
    if output:
        _check_ending(output, is_table=texts.table is not None)
    settings = matcher.over(MatcherSettings())
    taught = read_examples(matcher.examples, concepts) if matcher.examples else []
    if settings.train:
        from whodoes.pipeline.training import read_training

        taught += read_training(settings, concepts)
    chosen = load_matcher(concepts, settings, taught)
    if model:
        answers = iter(_with_second_opinion(chosen, concepts, texts.records, top, model))
    else:
        answers = _answers(chosen, texts.records, top, quiet=not (output or texts.table))

    if not (texts.table or output):
        for line in _lines(answers):
            print(line)
        return
    if not texts.table:
        content = "".join(f"{line}\n" for line in _lines(answers)).encode(errors="replace")
    else:
        rows = with_concepts(texts.table, list(answers))
        if not output and sys.stdout.isatty():
            rows = [[printable(cell) for cell in row] for row in rows]
        if output and output.suffix.lower() == ".xlsx":
            content = to_xlsx(rows)
        else:  # Excel reads accents only after a byte order mark
            content = to_csv(rows).encode("utf-8-sig" if output else "utf-8")
    write_output(content, output, count(len(texts.records), "text"))


def _check_ending(output: Path, is_table: bool) -> None:
    suffix = output.suffix.lower()
    if is_table and suffix in (".jsonl", ".json", ".tsv", ".xls", ".ods"):
        raise UsageError(f"A table is not written as {suffix}. End the name with .csv or .xlsx.")
    if not is_table and suffix in (".csv", ".xlsx"):
        raise UsageError(f"JSON Lines are not written as {suffix}. End the name with .jsonl.")


def _answers(
    matcher: "Matcher", records: Sequence["Record"], top: int, quiet: bool
) -> Iterator["Classification"]:
    """Classify, with a progress bar if the matcher is slow."""
    from rich.console import Console
    from rich.progress import Progress

    from whodoes.classify.registry import type_of

    if not type_of(matcher).slow:
        yield from matcher.classify(records, top)
        return
    hidden = not sys.stderr.isatty() or (quiet and sys.stdout.isatty())
    with Progress(
        console=Console(stderr=True), transient=True, redirect_stdout=False, disable=hidden
    ) as progress:
        for start in progress.track(range(0, len(records), _BATCH), description="Classifying"):
            yield from matcher.classify(records[start : start + _BATCH], top)


def _with_second_opinion(
    matcher: "Matcher",
    ontology: "Ontology",
    records: Sequence["Record"],
    top: int,
    llm: "LlmSettings",
) -> list["Classification"]:
    from whodoes.llm.opinion_prompts import SHORTLIST
    from whodoes.llm.texts import reconsider

    local = list(_answers(matcher, records, max(top, SHORTLIST), quiet=False))
    with showing_answers() as on_progress:
        return reconsider(records, local, ontology, llm, top, on_progress)


def _lines(answers: Iterator["Classification"]) -> Iterator[str]:
    for answer in answers:
        opinion = getattr(answer, "opinion", None)
        yield json_line(
            {
                "ranked": [match.to_json() for match in answer.ranked],
                "matched": [match.concept_id for match in answer.matched],
                "evidence": {match.concept_id: dict(match.evidence) for match in answer.matched},
            }
            | ({"second_opinion": asdict(opinion)} if opinion else {})
        )
