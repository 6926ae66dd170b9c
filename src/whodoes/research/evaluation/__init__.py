"""Measuring matchers against people's judgements."""

from whodoes.research.evaluation.bench import BenchSettings, evaluate
from whodoes.research.evaluation.contenders import Contender, named_contenders
from whodoes.research.evaluation.dataset import (
    Dataset,
    Item,
    read_catalog_dataset,
    read_text_dataset,
    text_dataset,
)
from whodoes.research.evaluation.indicators import Indicators
from whodoes.research.evaluation.results import Evaluation, Result

__all__ = [
    "BenchSettings",
    "Contender",
    "Dataset",
    "Evaluation",
    "Indicators",
    "Item",
    "Result",
    "evaluate",
    "named_contenders",
    "read_catalog_dataset",
    "read_text_dataset",
    "text_dataset",
]
