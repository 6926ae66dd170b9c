"""Telling what the columns of a list of businesses hold, and reading its rows as records."""

from whodoes.extract.columns.plan import Column, ColumnPlan
from whodoes.extract.columns.planning import SAMPLE_ROWS, plan_columns, plan_items

__all__ = ["SAMPLE_ROWS", "Column", "ColumnPlan", "plan_columns", "plan_items"]
