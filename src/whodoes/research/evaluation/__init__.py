"""Measuring matchers against people's judgements."""

from whodoes.research.evaluation.bench import BenchSettings, evaluate
from whodoes.research.evaluation.dataset import (
    Dataset,
    Item,
    read_catalog_dataset,
    read_text_dataset,
    text_dataset,
)
from whodoes.research.evaluation.indicators import Indicators
from whodoes.research.evaluation.matcher_specs import MatcherSpec, parse_matchers
from whodoes.research.evaluation.results import Evaluation, Result

__all__ = [
    "BenchSettings",
    "Dataset",
    "Evaluation",
    "Indicators",
    "Item",
    "MatcherSpec",
    "Result",
    "evaluate",
    "parse_matchers",
    "read_catalog_dataset",
    "read_text_dataset",
    "text_dataset",
]
