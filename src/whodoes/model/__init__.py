"""The words of the field, as immutable values that every package shares."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

RecordKind = Literal["card", "profile", "company", "service"]
"""An entry in a listing or a table, a directory's page about one business, a page of its own
site, or a service that a document such as WSDL describes."""


@dataclass(frozen=True, slots=True)
class Address:
    """A postal address as written, with the parts that could be told apart."""

    text: str
    locality: str | None = None
    region: str | None = None
    postcode: str | None = None
    country: str | None = None


@dataclass(frozen=True, slots=True)
class Operation:
    """One call of a web service, with the names of what it takes and what it gives."""

    name: str
    description: str | None = None
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "description": self.description,
            "inputs": list(self.inputs),
            "outputs": list(self.outputs),
        }


@dataclass(frozen=True, slots=True)
class Record:
    """One advertisement on one site."""

    name: str
    url: str | None = None
    """Where it was found."""
    kind: RecordKind = "card"
    descriptions: tuple[str, ...] = ()
    """The business's own words about its services."""
    tags: tuple[str, ...] = ()
    """The categories that it is filed under."""
    context: str | None = None
    """The heading or breadcrumb of its listing: the directory's words, not its own."""
    introduction: str | None = None
    address: Address | None = None
    area_served: str | None = None
    phones: tuple[str, ...] = ()
    faxes: tuple[str, ...] = ()
    emails: tuple[str, ...] = ()
    website: str | None = None
    profile_url: str | None = None
    """The directory's page about this business."""
    operations: tuple[Operation, ...] = ()
    """What a web service can be asked to do."""
    found_by: Mapping[str, str] = field(default_factory=dict, compare=False)
    """For each field, the kind of evidence that gave it."""

    @property
    def description(self) -> str | None:
        """The descriptions and tags as one text."""
        return " | ".join(filter(None, (*self.descriptions, ", ".join(self.tags)))) or None

    def to_json(self) -> dict[str, Any]:
        """Return the flat form that commands print. Its keys are the same for every record."""
        address = self.address
        return {
            "name": self.name,
            "description": self.description,
            "address": address and address.text,
            "phones": list(self.phones),
            "emails": list(self.emails),
            "website": self.website,
            "url": self.url,
            "tags": list(self.tags),
            "context": self.context,
            "introduction": self.introduction,
            "area_served": self.area_served,
            "locality": address and address.locality,
            "region": address and address.region,
            "postcode": address and address.postcode,
            "country": address and address.country,
            "faxes": list(self.faxes),
            "profile_url": self.profile_url,
            "operations": [operation.to_json() for operation in self.operations],
            "found_by": dict(self.found_by),
        }


@dataclass(frozen=True, slots=True)
class Link:
    """A hyperlink to an absolute, normalised HTTP(S) URL."""

    url: str
    anchor: str = ""
    nofollow: bool = False
    context: str = ""
    """The text around it."""
    place: str = ""
    """Its place in the page's template, which like links share."""


@dataclass(frozen=True, slots=True)
class Concept:
    """A node of an ontology. Only leaves take matches."""

    id: str
    label: str
    parents: tuple[str, ...] = ()
    _: KW_ONLY
    alt_labels: tuple[str, ...] = ()
    definition: str | None = None
    descriptions: tuple[str, ...] = ()
    """Short phrases in the words that advertisers use, written by the ontology's author."""
    learned_descriptions: tuple[str, ...] = ()
    """Phrases picked up from crawls."""


@dataclass(frozen=True, slots=True)
class Match:
    """How well a record fits one concept, and who says so."""

    concept_id: str
    label: str
    score: float
    matcher: str
    evidence: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """Why, as JSON-ready values."""

    def to_json(self) -> dict[str, Any]:
        return {"id": self.concept_id, "label": self.label, "score": round(self.score, 4)}
