"""Telling what the columns of a list of businesses hold, and reading its rows as records."""

from whodoes.extract.columns.choices import FIELD_LABELS, Choices, parse_choices, with_choices
from whodoes.extract.columns.plan import Column, ColumnPlan
from whodoes.extract.columns.planning import SAMPLE_ROWS, plan_columns, plan_items
from whodoes.extract.columns.reading import collecting_plans, read_items
from whodoes.extract.columns.sheets import (
    BusinessTable,
    business_tables,
    find_tables,
    read_rows,
    sheet_tables,
    workbook_tables,
)

__all__ = [
    "FIELD_LABELS",
    "SAMPLE_ROWS",
    "BusinessTable",
    "Choices",
    "Column",
    "ColumnPlan",
    "business_tables",
    "collecting_plans",
    "find_tables",
    "parse_choices",
    "plan_columns",
    "plan_items",
    "read_items",
    "read_rows",
    "sheet_tables",
    "with_choices",
    "workbook_tables",
]
