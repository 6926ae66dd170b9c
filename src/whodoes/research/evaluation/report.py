"""An evaluation as a self-contained HTML file."""

from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from whodoes.research.evaluation import charts, tables
from whodoes.research.evaluation.results import Evaluation


def to_html(evaluation: Evaluation) -> str:
    source = (
        files("whodoes.research.evaluation").joinpath("report.html").read_text(encoding="utf-8")
    )
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.from_string(source).render(
        evaluation=evaluation, charts=charts, tables=tables
    )
