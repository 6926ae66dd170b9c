"""`whodoes evaluate --harvest`."""

import json
from dataclasses import asdict
from pathlib import Path

from whodoes.cli.console import say
from whodoes.cli.research.evaluate_output import Format, write_report
from whodoes.location import short_name

_STEPS = 10


def show_harvest(db: str, budget: int, form: Format, output: Path | None) -> None:
    """Print the curves. When they go to a file, the screen gets the tables."""
    from whodoes.research.evaluation.harvest import harvest_curves
    from whodoes.research.evaluation.harvest_report import MEASURES, to_csv, to_html, to_rows

    curves = harvest_curves(db, budget)
    if output or form == "table":
        for measure, title in MEASURES.items():
            say(title)
            say("".join(f"{name:>10}" for name in ("requests", *(c.strategy for c in curves))))
            for row in to_rows(curves, measure, _STEPS):
                say("".join(f"{value:10,}" for value in row))
            say()
    if form == "html":
        write_report(to_html(curves, short_name(db)), form, output)
    elif form == "csv":
        write_report(to_csv(curves), form, output)
    elif form == "json":
        write_report(json.dumps(list(map(asdict, curves))) + "\n", form, output)
