"""What one page contributes to the judgment of its site. It is stored with the page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from whodoes.model import Address, Record

DOMAIN = "domain"
"""The source of a `NameMention` that is no name, but the first label of a host."""

TRAITS = (
    *("says we", "offers something", "owner names a trade", "links to its contact page"),
    *("links to its services", "says I", "links to an archive or a forum", "shows code"),
    *("calls itself a blog or docs", "dated entries", "many links", "in a directory"),
)
"""The features of a company's page that say something of its whole site."""


class NameMention(NamedTuple):
    source: str
    """The part of the page that shows it, such as "copyright"."""
    text: str


@dataclass(frozen=True, slots=True)
class ContactMention:
    """A phone, fax, email or postal address on a page, with clues to whose it is."""

    kind: str
    value: str
    clues: frozenset[str]
    under: str = ""
    """The name of a business that stands just above it."""
    address: Address | None = None
    """The postal address itself, or the one that the contact stands with."""


class ListedEntry(NamedTuple):
    """As much of a listed business as its site's judgment needs. It holds no name."""

    probability: float
    kind: str
    """One of profile, entry (a card with contacts) and bare entry."""
    contact: str
    """Its phone or its address, if it has one."""

    @classmethod
    def of(cls, record: Record) -> "ListedEntry":
        is_reached = record.phones or (
            record.address and (record.address.postcode or record.website)
        )
        kind = "profile" if record.kind == "profile" else "entry" if is_reached else "bare entry"
        address = record.address.text if record.address else ""
        return cls(record.probability, kind, next(iter(record.phones), address))


@dataclass(frozen=True, slots=True)
class PageEvidence:
    company: Record
    """The page read as a business's own: its words, and how likely that reading is."""
    names: tuple[NameMention, ...] = ()
    contacts: tuple[ContactMention, ...] = ()
    listed: tuple[ListedEntry, ...] = ()
    """The likeliest few of the other businesses that it may show."""
    traits: Mapping[str, float] = field(default_factory=dict)
    """The page's values of `TRAITS`, but for those that are 0."""

    @property
    def says_something(self) -> bool:
        own = self.company
        qualifies = own.register_numbers or own.certifications or own.opening_hours or own.custom
        return bool(own.descriptions or own.introduction or self.contacts or qualifies)
