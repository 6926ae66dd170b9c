"""Pages about one business: a directory's profile of it, or a page of its own site."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from whodoes.extract.contacts import read_contacts
from whodoes.extract.cues import LOCATED, cues_of
from whodoes.extract.document import Document
from whodoes.extract.entries import Entry, entries_of
from whodoes.extract.labels import Labels
from whodoes.extract.layout import Box, Line
from whodoes.extract.lexicon import TEXT
from whodoes.extract.listing import weighed
from whodoes.extract.owner import owner_of
from whodoes.extract.structured import Declared
from whodoes.extract.template import Knowledge
from whodoes.model import Record

MAX_LINES = 1_500
"""How much of a page is read for one business."""


@dataclass(frozen=True, slots=True)
class Reading:
    """A page taken as being about one business, and the signals for and against that."""

    record: Record
    signals: Mapping[str, float]
    weights: Mapping[str, float]

    @property
    def score(self) -> float:
        return weighed(self.signals, self.weights)


@dataclass
class Setting:
    """What is known of a page before its records are read."""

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

    def contacts(
        self, name: str, lines: Sequence[Line], links: Sequence[Box]
    ) -> tuple[Record, list[Entry]]:
        """Return a record with the contacts among some lines, and the lines that are left."""
        found = read_contacts(entries_of(lines, self.labels), links, self.regions)
        address = found.address
        # On a whole page, the bare name of a country is more often a menu item than an address.
        if address and not (cues_of(address.text) & LOCATED or "," in address.text):
            address = None
        record = Record(
            name,
            self.page.url,
            address=address,
            phones=found.phones,
            faxes=found.faxes,
            emails=found.emails,
        )
        return record, found.rest
