"""A column whose field is still being chosen."""

from collections.abc import Iterable
from dataclasses import dataclass

from whodoes.extract.columns.headings import Heading
from whodoes.extract.columns.plan import OTHER, Basis
from whodoes.extract.columns.values import Values


@dataclass(eq=False)
class Draft:
    title: str
    heading: Heading
    values: Values
    example: str
    field: str = OTHER
    basis: Basis = "heading"
    rank: int = 0

    @property
    def is_open(self) -> bool:
        """Whether its values may still give it a field."""
        is_free = self.field == OTHER and self.basis != "choice"
        return is_free and self.values.count > 0 and not self.heading.is_something_else

    @property
    def is_unexplained(self) -> bool:
        """Whether it is open, and no word of its heading says what it is."""
        return self.is_open and self.heading.topics <= {"neutral", "place", "business", "name"}

    def take(self, field: str, basis: Basis = "values", rank: int = 0) -> None:
        self.field, self.basis, self.rank = field, basis, rank


def having(drafts: Iterable[Draft], *fields: str) -> list[Draft]:
    """Return the columns with one of some fields, unless they are empty and were not chosen."""
    return [d for d in drafts if d.field in fields and (d.values.count or d.basis == "choice")]
