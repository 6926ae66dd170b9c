"""`whodoes evaluate --harvest`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from whodoes.cli.console import say
from whodoes.cli.evaluate_output import Format
from whodoes.location import short_name

_STEPS = 10


def show_harvest(db: str, budget: int, form: Format, output: Path | None) -> None:
    """Print the curves. When they go to a file, the screen gets the tables."""
    from whodoes.evaluate.harvest import harvest_curves
    from whodoes.evaluate.harvest_report import MEASURES, to_csv, to_html, to_rows
    from whodoes.files import replacing

    curves = harvest_curves(db, budget)
    if form == "html":
        content = to_html(curves, short_name(db))
    else:
        content = to_csv(curves) if form == "csv" else json.dumps(list(map(asdict, curves))) + "\n"
    if output:
        with replacing(output) as file:
            file.write(content.encode(errors="replace"))
    elif form != "table":
        sys.stdout.write(content)
        return
    for measure, title in MEASURES.items():
        say(title)
        say("".join(f"{name:>10}" for name in ("requests", *(c.strategy for c in curves))))
        for row in to_rows(curves, measure, _STEPS):
            say("".join(f"{value:10,}" for value in row))
        say()
