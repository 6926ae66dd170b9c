"""The report's charts, as SVG text. They need the `charts` extra."""

import io
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import TYPE_CHECKING

from whodoes.errors import missing_extra
from whodoes.research.evaluation.results import TITLES, CurvePoint, Evaluation, Result, SweepPoint

try:
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, PercentFormatter
except ImportError as error:
    raise missing_extra("The HTML report", "charts") from error

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which stay apart for the colour-blind; past them, lines are dotted.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222")
_WIDTH, _HEIGHT = 3.6, 2.5

Line = tuple[Sequence[float], Sequence[float | None]]


def line_styles(evaluation: Evaluation) -> list[tuple[str, str]]:
    """Return each matcher's colour, and its kind of line in words that CSS knows too.

    A variant such as sasf:learn=off often lies on another line, so it is dashed to show both.
    """
    styles = []
    for number, result in enumerate(evaluation.results):
        reused = number >= len(_COLOURS)
        kind = "dotted" if reused else "dashed" if ":" in result.matcher else "solid"
        styles.append((_COLOURS[number % len(_COLOURS)], kind))
    return styles


def interval_charts(evaluation: Evaluation) -> list[str]:
    """Draw each figure of each matcher as a dot, on the line of its interval."""
    results = evaluation.results
    labels = [
        r.matcher.replace(":", ":\n", 1) if len(r.matcher) > 16 else r.matcher for r in results
    ]
    charts: list[str] = []
    for name, title in evaluation.titles.items():
        with _chart(charts, title, height=0.8 + 0.25 * len(results)) as axes:
            for row, result in enumerate(results):
                colour, value = line_styles(evaluation)[row][0], result.figures[name]
                if value is not None:
                    ends = result.intervals.get(name, (value, value))
                    axes.plot(ends, (row, row), color=colour, linewidth=4, alpha=0.35)
                    axes.plot(value, row, "o", color=colour, markersize=5, clip_on=False)
            axes.set_yticks(range(len(results)), labels)
            axes.set_ylim(len(results) - 0.5, -0.5)
            axes.set_xlim(0, None if name == "fallout" else 1)
            axes.xaxis.set_major_formatter(PercentFormatter(1))
            axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    return charts


def sweep_charts(evaluation: Evaluation) -> list[str]:
    """Draw each indicator against the threshold."""
    if not any(result.sweep for result in evaluation.results):
        return []
    return _indicator_charts(evaluation, "Threshold", lambda r: [(p.threshold, p) for p in r.sweep])


def curve_charts(evaluation: Evaluation) -> list[str]:
    """Draw each indicator, and the total time, against the pages visited."""
    across = "Pages visited"
    charts = _indicator_charts(evaluation, across, lambda r: [(p.pages, p) for p in r.curve])
    with _chart(charts, "Total CPU seconds") as axes:
        curves = [result.curve for result in evaluation.results]
        _draw(
            axes,
            evaluation,
            across,
            [([p.pages for p in c], [p.seconds for p in c]) for c in curves],
        )
    return charts


def total_chart(title: str, across: str, totals: Mapping[str, Sequence[int]]) -> str:
    """Draw named running totals, each of which has an entry for every step."""
    charts: list[str] = []
    with _chart(charts, title) as axes:
        for (name, values), colour in zip(totals.items(), cycle(_COLOURS)):
            axes.plot([0, *values], color=colour, label=name)
        axes.set_xlabel(across)
        axes.set_ylim(bottom=0)
        axes.legend(frameon=False)
    return charts[0]


def _indicator_charts(
    evaluation: Evaluation,
    across: str,
    points: Callable[[Result], Sequence[tuple[float, SweepPoint | CurvePoint]]],
) -> list[str]:
    charts: list[str] = []
    series = [points(result) for result in evaluation.results]
    for name, title in TITLES.items():
        lines = [([x for x, _ in s], [getattr(p.indicators, name) for _, p in s]) for s in series]
        with _chart(charts, title) as axes:
            _draw(axes, evaluation, across, lines)
            axes.set_ylim(0, None if name == "fallout" else 1)
            axes.yaxis.set_major_formatter(PercentFormatter(1))
    return charts


def _draw(axes: "Axes", evaluation: Evaluation, across: str, lines: Sequence[Line]) -> None:
    for (xs, ys), (colour, style) in zip(lines, line_styles(evaluation), strict=True):
        heights = [math.nan if y is None else y for y in ys]
        axes.plot(xs, heights, marker=".", color=colour, linestyle=style, clip_on=False)
    axes.set_xlabel(across)
    axes.set_ylim(bottom=0)


@contextmanager
def _chart(charts: list[str], title: str, height: float = _HEIGHT) -> Iterator["Axes"]:
    """Give axes to draw on, and then add their SVG to `charts`."""
    with rc_context(
        {
            "svg.fonttype": "none",  # text stays text
            "svg.hashsalt": "whodoes",  # the same data gives the same file
            "text.parse_math": False,
            "font.size": 9,
            "lines.linewidth": 1.4,
            "lines.markersize": 3,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.edgecolor": "#888888",
            "axes.grid": True,
            "grid.color": "#e8e8e8",
        }
    ):
        figure = Figure((_WIDTH, height), layout="constrained")
        axes = figure.add_subplot()
        figure.suptitle(title, x=0.02, ha="left", fontsize=10, fontweight="bold")
        yield axes
        svg = io.StringIO()
        blank = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        figure.savefig(svg, format="svg", metadata=blank)
    charts.append("<svg" + svg.getvalue().partition("<svg")[2])
