"""An evaluation as tables: for people to read, and as CSV."""

import csv
import io
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from whodoes.research.evaluation.indicators import Indicators
from whodoes.research.evaluation.results import Evaluation, Result
from whodoes.tables.writing import escape_formula

_HEADINGS = ("Harvest", "Prec.", "MAP", "Recall", "Harm.", "F2", "Fallout")
_NOTHING = "–"


@dataclass(frozen=True, slots=True)
class ReportTable:
    """Cells as text. The first column names the row; a cell's second line is its interval."""

    title: str
    headings: list[str]
    rows: list[list[str]]


def description(evaluation: Evaluation) -> str:
    """Say what was measured, and how to read the figures."""
    text = (
        f"{evaluation.records:,} records from {evaluation.data}, {evaluation.relevant_records:,} "
        "of them with a concept. Figures are percentages. Precision, MAP, "
        f"recall and fallout are means over {evaluation.concepts:,} concepts; where one is "
        f"undefined it {'is left out' if evaluation.undefined == 'skip' else 'counts as 0'}."
    )
    if evaluation.resamples:
        text += f" Ranges are 95% intervals from {evaluation.resamples:,} resamples of the records."
    return text


def summary_table(evaluation: Evaluation) -> ReportTable:
    """Return the matchers side by side, one to a column."""
    results = evaluation.results
    rows = [["Threshold", *(_number(result.threshold) for result in results)]]
    for name, title in evaluation.titles.items():
        rows.append([title, *(_with_interval(result, name) for result in results)])
    rows.append(["CPU ms a record", *(f"{result.ms_per_record:.2f}" for result in results)])
    for name, title in (
        ("precision", "Concepts never linked"),
        ("recall", "Concepts not in truth"),
    ):
        rows.append([title, *(_number(result.undefined.get(name)) for result in results)])
    if any(result.sweep for result in results):
        rows.append(["Recommended threshold", *(_number(r.recommended_threshold) for r in results)])
    return ReportTable("Side by side", ["", *(result.matcher for result in results)], rows)


def sweep_table(result: Result) -> ReportTable:
    best = result.recommended_threshold
    rows = [
        [f"{point.threshold:g}{' *' * (point.threshold == best)}", *_cells(point.indicators)]
        for point in result.sweep
    ]
    title = f"{result.matcher} by threshold"
    if best is not None:
        title += " (* the best harmonic mean)"
    return ReportTable(title, ["Threshold", *_HEADINGS], rows)


def concept_table(result: Result) -> ReportTable:
    rows = [
        [f"{c.id} {c.label}", f"{c.linked}", f"{c.relevant}", *_cells(c.indicators)[1:]]
        for c in result.concepts
    ]
    headings = ["Concept", "Linked", "Relevant", *(h.replace("MAP", "AP") for h in _HEADINGS[1:])]
    return ReportTable(f"{result.matcher} by concept", headings, rows)


def to_csv(evaluation: Evaluation) -> str:
    """Return everything in one table. `scope` is overall, low, high, concept, sweep or curve."""
    where = ("matcher", "scope", "threshold", "pages", "concept", "label")
    extras = ("linked", "relevant", "hits", "ms_per_record", "seconds", "recommended_threshold")
    text = io.StringIO()
    writer = csv.DictWriter(text, (*where, *evaluation.titles, *extras), lineterminator="\n")
    writer.writeheader()
    for result in evaluation.results:
        for row in _rows(result):
            cells = {"matcher": result.matcher, "threshold": result.threshold, **row}
            writer.writerow({name: _csv_cell(value) for name, value in cells.items()})
    return text.getvalue()


def _rows(result: Result) -> Iterator[dict[str, Any]]:
    yield {
        "scope": "overall",
        "ms_per_record": result.ms_per_record,
        "recommended_threshold": result.recommended_threshold,
        **result.figures,
    }
    for end, scope in enumerate(("low", "high") if result.intervals else ()):
        yield {"scope": scope, **{name: ends[end] for name, ends in result.intervals.items()}}
    whole = asdict(result)
    for scope, part in (("concept", "concepts"), ("sweep", "sweep"), ("curve", "curve")):
        for row in whole[part]:
            yield {"scope": scope, "concept": row.pop("id", None), **row.pop("indicators"), **row}


def _csv_cell(value: object) -> object:
    if isinstance(value, str):
        return escape_formula(value)
    return round(value, 6) if isinstance(value, float) else value


def _with_interval(result: Result, name: str) -> str:
    ends = _NOTHING.join(_percent(end, name) for end in result.intervals.get(name, ()))
    return f"{_percent(result.figures[name], name)}\n{ends}".strip()


def _cells(indicators: Indicators) -> list[str]:
    return [_percent(value, name) for name, value in asdict(indicators).items()]


def _percent(value: float | None, name: str) -> str:
    return _NOTHING if value is None else f"{100 * value:.{2 if name == 'fallout' else 1}f}"


def _number(value: float | None) -> str:
    return _NOTHING if value is None else f"{round(value, 3):,g}"
