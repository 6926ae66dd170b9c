"""Harvest curves as table rows, CSV and an HTML page of charts."""

from collections.abc import Sequence
from html import escape

from whodoes.research.evaluation.harvest import HarvestCurve

MEASURES = {"matched_records": "Matched records", "on_topic_pages": "Pages on topic"}


def to_rows(
    curves: Sequence[HarvestCurve], measure: str, steps: int | None = None
) -> list[list[int]]:
    """Return the requests and each strategy's total: after every request, or at even steps."""
    columns = [getattr(curve, measure) for curve in curves]
    length = min(map(len, columns))
    count = steps or length
    stops = sorted({-(-length * step // count) for step in range(1, count + 1)})
    return [[stop, *(column[stop - 1] for column in columns)] for stop in stops]


def to_csv(curves: Sequence[HarvestCurve]) -> str:
    lines = [f"strategy,requests,{','.join(MEASURES)}"]
    for curve in curves:
        totals = zip(curve.matched_records, curve.on_topic_pages, strict=True)
        lines += [f"{curve.strategy},{n},{a},{b}" for n, (a, b) in enumerate(totals, start=1)]
    return "\n".join(lines) + "\n"


def to_html(curves: Sequence[HarvestCurve], name: str) -> str:
    from whodoes.research.evaluation.charts import total_chart

    charts = "".join(
        total_chart(title, "Requests", {c.strategy: getattr(c, measure) for c in curves})
        for measure, title in MEASURES.items()
    )
    title = f"Harvest of {escape(name)}"
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        "<style>body{font-family:system-ui;margin:2rem}svg{width:34rem;max-width:100%;height:auto}"
        f"</style><h1>{title}</h1><p>Each strategy is replayed over the stored pages.</p>{charts}"
    )
