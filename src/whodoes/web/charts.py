"""Charts as plain numbers, which `charts.html` draws. Places are percentages of the plot."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Points = Sequence[tuple[float, float | None]]

_MAX_POINTS = 200
_FINEST = 1e-4


@dataclass(frozen=True, slots=True)
class Axis:
    low: float
    high: float
    step: float
    shares: bool = False

    def place(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def text(self, value: float) -> str:
        return f"{100 * value:.3g}%" if self.shares else f"{round(value, 4):,.10g}"

    @property
    def ticks(self) -> list[tuple[float, str]]:
        count = int((self.high - self.low) / self.step + 1e-9)
        values = [self.low + number * self.step for number in range(count + 1)]
        return [(self.place(v), _short(v) if v >= 10_000 else self.text(v)) for v in values]


@dataclass(frozen=True, slots=True)
class ChartLine:
    name: str
    path: str
    """In a square of 100 by 100."""
    last: str


@dataclass(frozen=True, slots=True)
class LineChart:
    title: str
    across: str
    x: Axis
    y: Axis
    lines: Sequence[ChartLine]


@dataclass(frozen=True, slots=True)
class Bar:
    """A value on the line of its interval."""

    name: str
    text: str
    place: float | None
    ends: tuple[float, float]


def line_chart(
    title: str, across: str, series: Mapping[str, Points], *, shares: bool = False, left: float = 0
) -> LineChart:
    points = [point for line in series.values() for point in line]
    right = max((x for x, _ in points), default=0)
    right = right if right > left else left + 1
    x = Axis(left, right, _step(right - left, whole=not left, most=6))
    y = _upward(max((y or 0 for _, y in points), default=0), shares)
    lines = []
    for name, line in series.items():
        last = next((y.text(value) for _, value in reversed(line) if value is not None), "–")
        lines.append(ChartLine(name, _path(line, x, y), last))
    return LineChart(title, across, x, y, lines)


def bars(values: Mapping[str, tuple[float | None, tuple[float, float] | None]]) -> list[Bar]:
    """Lay out shares, each with its interval if it has one, on a scale from 0 to 1."""
    axis = Axis(0, 1, 1, shares=True)
    return [
        Bar(name, "–", None, (0, 0))
        if value is None
        else Bar(
            name,
            f"{value:.1%}",
            axis.place(value),
            (axis.place((ends or (value,))[0]), axis.place((ends or (value,))[-1])),
        )
        for name, (value, ends) in values.items()
    ]


def _upward(most: float, shares: bool) -> Axis:
    most = max(most, _FINEST) if most else 1
    step = _step(most, whole=not shares, most=5)
    return Axis(0, math.ceil(most / step - 1e-9) * step, step, shares)


def _step(span: float, *, whole: bool, most: int) -> float:
    """Return the least round step that crosses a span in at most so many."""
    power = 10.0 ** math.floor(math.log10(span / most))
    step = next(size * power for size in (1, 2, 5, 10) if size * power * most >= span - 1e-9)
    return max(1, step) if whole else step


def _short(value: float) -> str:
    return f"{value / 10**6:g}M" if value >= 10**6 else f"{value / 1000:g}k"


def _path(points: Points, x: Axis, y: Axis) -> str:
    """A missing value breaks the line. A lone point shows as a dot, by its round ends."""
    thinned = [*points[: -1 : max(1, math.ceil(len(points) / _MAX_POINTS))], *points[-1:]]
    path, drawing = "", False
    for across, up in thinned:
        if up is not None:
            place = f"{x.place(across):g} {100 - y.place(up):.4g}"
            path += f"L{place}" if drawing else f"M{place}h0"
        drawing = up is not None
    return path
