"""The kinds of value that routes take, with their limits."""

from typing import Annotated

from fastapi import Body
from pydantic import Field

MAX_TEXT, MAX_ITEMS = 10_000, 100

Id = Annotated[int, Field(ge=1, lt=2**53)]
Ids = Annotated[list[Id], Field(max_length=MAX_ITEMS)]
Text = Annotated[str, Field(max_length=MAX_TEXT)]
Name = Annotated[str, Field(max_length=500)]
"""Of a concept, a field or a site."""

Member = Body(embed=True)
"""Marks a parameter as a member of the JSON object in the body."""
