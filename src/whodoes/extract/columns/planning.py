"""Choosing a field for each column."""

from collections.abc import Mapping, Sequence

from whodoes.extract.columns.plan import Column, ColumnPlan
from whodoes.extract.documents.columns import field_of
from whodoes.extract.html.data import items

SAMPLE_ROWS = 200


def plan_columns(
    headings: Sequence[str], sample: Sequence[Sequence[str]], regions: Sequence[str] = ()
) -> ColumnPlan:
    """Tell what each column holds. `sample` is the first `SAMPLE_ROWS` rows."""
    return ColumnPlan(tuple(Column(heading, _field(heading)) for heading in headings), regions)


def plan_items(sample: Sequence[Mapping[str, str]], regions: Sequence[str] = ()) -> ColumnPlan:
    """Do the same for rows that have keys, such as "address.street", in place of a header."""
    keys = list(dict.fromkeys(key for item in sample for key in item))
    return plan_columns(keys, [[item.get(key, "") for key in keys] for item in sample], regions)


def _field(heading: str) -> str | None:
    last = heading.replace(":", ".").rpartition(".")[2]
    known = items.field_of(last)
    return field_of(heading) or field_of(last) or (known[0] if known else None)
