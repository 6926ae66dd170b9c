"""The kinds of value that routes take, with their limits."""

from typing import Annotated

from pydantic import BaseModel, Field

MAX_TEXT, MAX_ITEMS = 10_000, 100

Id = Annotated[int, Field(ge=1, lt=2**53)]
Ids = Annotated[list[Id], Field(max_length=MAX_ITEMS)]
Text = Annotated[str, Field(max_length=MAX_TEXT)]
Name = Annotated[str, Field(max_length=500)]
"""Of a concept, a field or a site."""


class Strict(BaseModel, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True):
    """A JSON body. A mistyped member is refused, where ignoring it could do harm."""
