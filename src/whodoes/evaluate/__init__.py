"""Measuring matchers against people's judgements."""

from whodoes.evaluate.bench import BenchSettings, evaluate
from whodoes.evaluate.catalog import read_catalog_dataset
from whodoes.evaluate.contenders import Contender, named_contenders
from whodoes.evaluate.dataset import Dataset, Item, read_text_dataset, text_dataset
from whodoes.evaluate.indicators import Indicators
from whodoes.evaluate.results import Evaluation, Result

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
