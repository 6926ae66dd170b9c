"""Showing the result of `whodoes evaluate`, or writing it to a file."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from whodoes.cli.console import print_json, printable, say
from whodoes.cli.output import write_output
from whodoes.errors import UsageError
from whodoes.location import short_name

if TYPE_CHECKING:
    from whodoes.research.evaluation import Evaluation

Format = Literal["table", "json", "csv", "html"]

_HARVEST_STEPS = 10
_SUFFIXES: dict[str, Format] = {".json": "json", ".csv": "csv", ".html": "html", ".htm": "html"}


def chosen_format(chosen: Format | None, as_json: bool, output: Path | None) -> Format:
    if as_json and chosen not in (None, "json"):
        raise UsageError("Give --json or --format, not both.")
    if output is None:
        return chosen or ("json" if as_json else "table")
    form = chosen or ("json" if as_json else _SUFFIXES.get(output.suffix.lower()))
    if form in (None, "table"):
        raise UsageError(f"End the name of {output} with .json, .csv or .html, or give --format.")
    return form


def show_evaluation(
    evaluation: "Evaluation", form: Format, output: Path | None, per_concept: bool
) -> None:
    """Print the result. When it goes to a file, the screen gets the tables."""
    if output or form == "table":
        _print_tables(evaluation, per_concept, with_sweeps=form != "html")
    if form == "json" and not output:
        print_json(evaluation.to_json())
    elif form != "table":
        _write_report(_render(evaluation, form), form, output)


def _write_report(text: str, form: Format, output: Path | None) -> None:
    # Excel reads accents only after a byte order mark.
    encoding = "utf-8-sig" if output and form == "csv" else "utf-8"
    write_output(text.encode(encoding, "replace"), output, "the report")


def _render(evaluation: "Evaluation", form: Format) -> str:
    if form == "html":
        from whodoes.research.evaluation.report import to_html

        return to_html(evaluation)
    from whodoes.research.evaluation.tables import to_csv

    return to_csv(evaluation) if form == "csv" else json.dumps(evaluation.to_json(), indent=1)


def _print_tables(evaluation: "Evaluation", per_concept: bool, with_sweeps: bool) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from whodoes.research.evaluation import tables

    # A pipe has no width, and a table cut to fit 80 columns would lose figures.
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 10_000
    across = max(1, (console.width - 24) // 13)
    results = evaluation.results
    shown = [
        tables.summary_table(replace(evaluation, results=results[start : start + across]))
        for start in range(0, len(results), across)
    ]
    shown += [tables.sweep_table(result) for result in results if with_sweeps]
    shown += [tables.concept_table(result) for result in results if per_concept]
    console.print(printable(tables.description(evaluation)), width=min(console.width, 100))
    for table in shown:
        if table.rows:
            first, *others = map(printable, table.headings)
            columns = (Column(heading, justify="right", overflow="fold") for heading in others)
            grid = Table(first, *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            for name, *cells in table.rows:
                grid.add_row(printable(name), *cells)
            console.print(f"\n{printable(table.title)}", style="bold")
            console.print(grid)


def show_harvest(db: str, budget: int, form: Format, output: Path | None) -> None:
    """Print the curves. When they go to a file, the screen gets the tables."""
    from whodoes.research.evaluation.harvest import harvest_curves
    from whodoes.research.evaluation.harvest_report import MEASURES, to_csv, to_html, to_rows

    curves = harvest_curves(db, budget)
    if output or form == "table":
        for measure, title in MEASURES.items():
            say(title)
            say("".join(f"{name:>10}" for name in ("requests", *(c.strategy for c in curves))))
            for row in to_rows(curves, measure, _HARVEST_STEPS):
                say("".join(f"{value:10,}" for value in row))
            say()
    if form == "html":
        _write_report(to_html(curves, short_name(db)), form, output)
    elif form == "csv":
        _write_report(to_csv(curves), form, output)
    elif form == "json":
        _write_report(json.dumps(list(map(asdict, curves))) + "\n", form, output)
