"""The schemas of the API's answers, which are the JSON that the command line prints."""

from collections.abc import Sequence
from types import GenericAlias
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pydantic import BaseModel, Field, create_model

from whodoes.model import ADDRESS_PARTS, FIELDS, FieldSpec
from whodoes.model.position import Precision

T = TypeVar("T")


class Shape(BaseModel, extra="allow", use_attribute_docstrings=True):
    """Later versions may add keys."""


# Pydantic would search the stack for the docstrings of each `Listing[...]`, which is slow.
class Listing(Shape, Generic[T], use_attribute_docstrings=False):
    total: int = Field(description="How many there are, whatever the `limit` and `offset`.")
    results: Sequence[T]


class Counted(Listing[T], Generic[T]):
    current: bool = Field(description="False while a newer count is being made. Ask again for it.")


class SureOut(Shape):
    id: str
    label: str


class MatchOut(Shape):
    id: str
    label: str
    score: float
    sure: SureOut | None = Field(None, exclude_if=lambda sure: sure is None)
    """If this leaf is a toss-up, the deepest concept above it that is sure."""


class OfficeOut(Shape):
    address: str
    phones: list[str]


class OperationOut(Shape):
    name: str
    description: str | None
    inputs: list[str]
    outputs: list[str]


_JSON_TYPES: dict[str, Any] = {
    "number": float,
    "integer": int,
    "flag": bool,
    "mapping": dict[str, str],
    "office": OfficeOut,
    "operation": OperationOut,
}
"""By the kind of a field. The other kinds are strings."""


def _json_type(spec: FieldSpec) -> Any:
    item = _JSON_TYPES.get(spec.kind, str)
    if spec.many and spec.key != "description":  # which is joined into one text
        return GenericAlias(list, item)
    return item if spec.kind in ("flag", "mapping") or spec.name == "name" else item | None


_RECORD_KEYS: dict[str, Any] = {
    "id": (int, ...),
    **{s.key: (_json_type(s), Field(title=s.label)) for s in FIELDS.values() if s.in_json},
    **dict.fromkeys(ADDRESS_PARTS, (str | None, ...)),
}
if TYPE_CHECKING:
    _RecordFields = Shape
else:
    _RecordFields = create_model("_RecordFields", __base__=Shape, **_RECORD_KEYS)


class _PositionOut(Shape):
    position_precision: Precision | None
    """Unless it is "exact", `latitude` and `longitude` are those of a town, and not an address."""
    position_place: str | None
    """The town whose centre they are."""
    position_credit: str | None


class _BusinessOut(_PositionOut, _RecordFields):
    distance_km: float | None
    """In a search with `near`."""
    distance_mi: float | None
    """The same, if `within` is in miles."""
    concepts: list[MatchOut]
    """The main activity first."""


class RecordOut(_BusinessOut):
    """One advertisement on one site."""

    site: str
    provider_id: int | None


class BranchOut(_PositionOut):
    latitude: float | None
    longitude: float | None
    address: str
    phones: list[str]
    record_ids: list[int]


class ProviderOut(_BusinessOut):
    """One business, put together from its records."""

    branches: list[BranchOut]
    sources: list[dict[str, Any]]
    """The id, name, site and url of each record."""
    note: str | None
    shortlisted: bool


class PageOut(Shape):
    id: int
    url: str
    title: str
