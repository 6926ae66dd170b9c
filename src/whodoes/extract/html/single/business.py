"""What the two ways of reading a page about one business share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from whodoes.extract.html.layout import Box, Line
from whodoes.extract.html.listing.weighing import weighed
from whodoes.extract.html.setting import PageContext
from whodoes.extract.values.contacts import read_contacts
from whodoes.extract.values.cues import LOCATED, cues_of
from whodoes.extract.values.entries import FieldLine, entries_of
from whodoes.model import Record


@dataclass(frozen=True, slots=True)
class Reading:
    """A page taken as being about one business, and the signals for and against that."""

    record: Record
    signals: Mapping[str, float]
    weights: Mapping[str, float]

    @property
    def score(self) -> float:
        return weighed(self.signals, self.weights)


def read_business(
    setting: PageContext, name: str, lines: Sequence[Line], links: Sequence[Box]
) -> tuple[Record, list[FieldLine]]:
    """Return a record with the contacts among some lines, and the lines that are left."""
    found = read_contacts(entries_of(lines, setting.labels), links, setting.regions)
    address = found.address
    # On a whole page, the bare name of a country is more often a menu item than an address.
    if address and not (cues_of(address.text) & LOCATED or "," in address.text):
        address = None
    record = Record(
        name,
        setting.page.url,
        address=address,
        phones=found.phones,
        faxes=found.faxes,
        emails=found.emails,
    )
    return record, found.rest
