"""A record, whose attributes are also the table of fields.

Merging, storing, correcting, the exports, the API, the pages and the text index all read `FIELDS`.
To add a field, declare it at the end of `Record` and set it in an extractor. The order matters:
exported sheets identify their columns' digests by it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, Literal

from whodoes.model.fields import FieldSpec, describe
from whodoes.model.link import without_folders
from whodoes.model.values import ADDRESS_PARTS, Address, Office, Operation

RecordKind = Literal["card", "profile", "company", "service"]
"""An entry in a listing or a table, a directory's page about one business, a page of its own
site, or a service that a document such as WSDL describes."""

LIKELY = 0.5
"""From this probability on, a record counts as a business. Below it, it is doubtful."""

_contact = partial(FieldSpec, section="contacts", search=None)
_wording = partial(FieldSpec, section="about", rdf_on="record")
_coordinate = partial(FieldSpec, section="location", in_changes=False)
_origin = partial(FieldSpec, correctable=False, section=None, search=None, rdf=None)
"""Says where or how the record was found, and not what the business says."""
_site_words = partial(_origin, in_sheets=False, in_changes=False)
_detail = partial(FieldSpec, search=None, in_changes=False)


@dataclass(frozen=True, slots=True)
class Record:
    """One advertisement on one site."""

    name: Annotated[str, _contact("Name", merge="majority", rdf="schema:name", rdf_on="both")]
    url: Annotated[str | None, _origin("Found at", "url", in_changes=False)] = None
    kind: Annotated[RecordKind, _origin("Kind", in_json=False, in_sheets=False)] = "card"
    descriptions: Annotated[
        tuple[str, ...],
        _wording("Description", "prose", key="description", rdf="whodoes:serviceDescription"),
    ] = ()
    """The business's own words about its services."""
    tags: Annotated[
        tuple[str, ...],
        _wording("Filed under", rdf="schema:category", in_sheets=False, in_changes=False),
    ] = ()
    context: Annotated[str | None, _origin("Listed under", search="about", in_changes=False)] = None
    """The heading or breadcrumb of its listing: the directory's words, not its own."""
    introduction: Annotated[
        str | None, _wording("Introduction", "prose", rdf="schema:description", rdf_on="provider")
    ] = None
    address: Annotated[
        Address | None,
        FieldSpec("Address", section="location", search="place", rdf="schema:address"),
    ] = None
    area_served: Annotated[
        str | None,
        _wording("Area served", section="location", search="place", rdf="schema:areaServed"),
    ] = None
    phones: Annotated[tuple[str, ...], _contact("Phones", "phone", rdf="schema:telephone")] = ()
    faxes: Annotated[tuple[str, ...], _contact("Faxes", "fax", rdf="schema:faxNumber")] = ()
    emails: Annotated[tuple[str, ...], _contact("Emails", "email", rdf="schema:email")] = ()
    website: Annotated[
        str | None, _contact("Website", "url", merge="majority", rdf="schema:url")
    ] = None
    profile_url: Annotated[
        str | None, _origin("Page in the directory", "url", rdf="schema:url", rdf_on="record")
    ] = None
    operations: Annotated[
        tuple[Operation, ...],
        _wording(
            "Operations", merge="longest", section=None, rdf="whodoes:operation", in_sheets=False
        ),
    ] = ()
    """What a web service can be asked to do."""
    found_by: Annotated[
        Mapping[str, str], _origin("How each field was found", in_sheets=False, in_changes=False)
    ] = field(default_factory=dict, compare=False)
    latitude: Annotated[float | None, _coordinate("Latitude")] = None
    """In degrees north (WGS 84), as the source gives it."""
    longitude: Annotated[float | None, _coordinate("Longitude")] = None
    probability: Annotated[
        float, _origin("Probability that it is a business", merge="highest", in_changes=False)
    ] = field(default=1.0, compare=False)
    """Estimated for what was detected on a page. A table's row, or a rule's match, has 1."""
    offices: Annotated[
        tuple[Office, ...],
        FieldSpec(
            "Offices", merge="longest", section=None, search="place", rdf=None, in_sheets=False
        ),
    ] = ()
    """The head office first. Empty for a business with one address."""
    headlines: Annotated[tuple[str, ...], _site_words("Headlines")] = ()
    """The title, summary and top heading of a company's home page."""
    sections: Annotated[tuple[str, ...], _site_words("Sections of its site")] = ()
    """What the menu and the other pages of a company's site are called."""
    closed: Annotated[bool, FieldSpec("Closed")] = False
    """Whether its source says that it has closed for good."""
    licences: Annotated[
        tuple[str, ...],
        _origin("Data from", section="details", rdf="schema:creditText", in_changes=False),
    ] = ()
    """The credit and licence of each open data set that it comes from."""
    extra: Annotated[
        Mapping[str, str],
        FieldSpec("Other columns", search=None, in_sheets=False, in_changes=False),
    ] = field(default_factory=dict, hash=False)
    """The cells of an imported row that no field holds, by heading. Sheets give each a column."""
    register_numbers: Annotated[
        tuple[str, ...],
        FieldSpec("Register numbers", merge="fullest", search=None, rdf="schema:identifier"),
    ] = ()
    """Company, tax and carrier numbers, each after its scheme: "ABN 51824753556"."""
    certifications: Annotated[tuple[str, ...], FieldSpec("Certifications and licences")] = ()
    """Those that it claims for itself, under their usual names: "ISO 9001"."""
    social_profiles: Annotated[
        tuple[str, ...], _detail("Social profiles", "url", section="contacts", rdf="schema:sameAs")
    ] = ()
    opening_hours: Annotated[
        str | None, FieldSpec("Opening hours", merge="own", search=None, rdf="schema:openingHours")
    ] = None
    """In OpenStreetMap's notation: "Mo-Fr 08:00-17:00; Sa 09:00-12:00"."""
    founded: Annotated[int | None, _detail("Year founded", merge="own")] = None
    rating: Annotated[float | None, _detail("Rating out of 5", merge="rated")] = None
    """As a directory gives it. What a business says of itself is no rating."""
    review_count: Annotated[int | None, _detail("Reviews", merge="rated")] = None
    """How many reviews the rating rests on."""
    language: Annotated[str | None, _detail("Language", merge="own", rdf="schema:inLanguage")] = (
        None
    )
    """The ISO 639 code of the page that shows it."""
    custom: Annotated[Mapping[str, str], FieldSpec("Custom fields", in_sheets=False)] = field(
        default_factory=dict, hash=False
    )
    """The fields that a rules file adds, by name. Sheets give each a column."""
    tag_paths: Annotated[
        tuple[str, ...], _site_words("Main categories", merge="first", in_json=False)
    ] = ()
    """The main ones of its tags, each after those above it in a data set: "lodging > hotel"."""
    site_check: Annotated[
        str | None, FieldSpec("Site check", correctable=False, search=None, in_changes=False)
    ] = None
    """For a place that `find` added: whether its own site confirmed it, and if not, why."""

    @property
    def other_columns(self) -> dict[str, str]:
        """What sheets show after the fixed columns, by heading."""
        return {**self.extra, **self.custom}

    @property
    def description(self) -> str | None:
        """The descriptions and tags as one text."""
        return " | ".join(filter(None, (*self.descriptions, ", ".join(self.tags)))) or None

    @property
    def shown_url(self) -> str | None:
        """Where it was found, as exports and the web API give it."""
        return self.url and without_folders(self.url)

    def to_json(self) -> dict[str, Any]:
        """Return the flat form that commands print. Its keys are the same for every record."""
        values: dict[str, Any] = dict.fromkeys(_FIRST_KEYS)
        for spec in _IN_JSON:
            values[spec.key] = spec.to_json(getattr(self, spec.name))
        values["description"] = self.description
        values["url"] = self.shown_url
        for part in ADDRESS_PARTS if self.address else ():
            values[part] = getattr(self.address, part)
        return values


FIELDS: Mapping[str, FieldSpec] = describe(Record)
"""The table of fields, by attribute name and in the order of their declaration."""

QUALIFYING = (
    *("register_numbers", "certifications", "social_profiles", "opening_hours", "founded"),
    *("rating", "review_count", "language"),
)
"""The fields by which buyers qualify a supplier."""

_IN_JSON = [spec for spec in FIELDS.values() if spec.in_json]
_FIRST_KEYS = (
    *("name", "description", "address", "phones", "emails", "website", "url", "tags", "context"),
    *("introduction", "area_served", *ADDRESS_PARTS),
)
"""The JSON form starts with these. The other fields follow in the table's order."""
