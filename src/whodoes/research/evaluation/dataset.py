"""The records that matchers are measured on, each with its truth."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from whodoes.classify import Example, read_examples
from whodoes.errors import FileError
from whodoes.model import Match, Record
from whodoes.ontology import Ontology


@dataclass(frozen=True, slots=True)
class Item:
    record: Record
    concepts: tuple[str, ...]
    """What it is relevant to. None at all means that it belongs to another trade."""
    pages_visited: int
    """How many pages the crawl had visited when it found this record."""
    page_text: str | None = None
    """The text of its page, if it has one to itself."""
    stored: tuple[Match, ...] = ()
    """Its matches in its catalog."""


@dataclass(frozen=True, slots=True)
class Dataset:
    """Records in the order in which they were found."""

    name: str
    ontology: Ontology
    items: Sequence[Item]
    pages: int
    """How many pages were visited in all."""
    has_stored: bool = False
    """Whether the items' stored matches can be judged: the truth must not come from them."""

    def __post_init__(self) -> None:
        if not self.items:
            raise FileError(f"{self.name} holds no judged record, so there is nothing to measure.")

    def sample(self, size: int, seed: int) -> Self:
        """Return a random part, still in order."""
        count = len(self.items)
        chosen = sorted(random.Random(seed).sample(range(count), min(size, count)))
        return replace(self, items=[self.items[number] for number in chosen])


def text_dataset(name: str, ontology: Ontology, examples: Sequence[Example]) -> Dataset:
    """Take each labelled text as one page."""
    items = [
        Item(example.record, tuple(c for c in example.concepts if c in ontology), number)
        for number, example in enumerate(examples, start=1)
    ]
    return Dataset(name, ontology, items, len(items))


def read_text_dataset(path: Path, ontology: Ontology) -> Dataset:
    """Read labelled texts. A text with an empty list of concepts belongs to another trade."""
    return text_dataset(path.name, ontology, read_examples(path, ontology))
