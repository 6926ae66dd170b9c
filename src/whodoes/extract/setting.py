"""What is known of a page before its records are read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from whodoes.extract.data.structured import Declared
from whodoes.extract.document import Document
from whodoes.extract.lexicon import TEXT
from whodoes.extract.single.owner import owner_of
from whodoes.extract.template import Knowledge
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.labels import Labels

MAX_LINES = 1_500
"""How much of a page is read for one business."""


@dataclass
class Setting:
    page: Document
    labels: Labels
    regions: Sequence[str]
    declared: Declared
    known: Knowledge

    @cached_property
    def owner(self) -> tuple[str, str] | None:
        """The name of the site's owner, and where it was found."""
        if self.known.company:
            return self.known.company, "the site's other pages"
        return owner_of(self.page, self.declared.businesses)

    @cached_property
    def in_directory(self) -> bool:
        """Whether the site calls itself a directory, or speaks like one more than once."""
        page = self.page
        if self.known.is_directory or self.known.company:
            return self.known.is_directory
        headline = page.headline.text if page.headline else ""
        if "directory" in TEXT(f"{page.title} | {self.owner and self.owner[0]} | {headline}"):
            return True
        lines = page.lines[:MAX_LINES]
        return len({line.text for line in lines if "directory" in cues_of(line.text)}) > 1
