"""The parameters of a search, and running it."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from whodoes.search import Filters, Results
from whodoes.search.qualifications import MAX_CONDITIONS
from whodoes.web.backend import Backend
from whodoes.web.inputs import MAX_ITEMS, Id, Name, Text

_BLANK = BeforeValidator(lambda value: None if value == "" else value)  # as a form sends it


class SearchQuery(BaseModel, use_attribute_docstrings=True):
    q: Text = ""
    """A service, name, place, phone, email or website. A blank lists all that pass the filters."""
    by: Literal["record", "provider", "page"] = "record"
    concept: Annotated[list[Name], Field(max_length=MAX_ITEMS)] = []
    """Ids or labels, of which any will do. Each includes all below it."""
    place: Annotated[list[Name], Field(max_length=MAX_ITEMS)] = []
    """Words that are all in the address or the area served. Of several places, any will do."""
    near: Name = ""
    """A town as in "Leeds, GB", or "LATITUDE,LONGITUDE". The nearest results come first."""
    within: Name = ""
    """How far from `near`, such as "30mi". By default 50 km."""
    unplaced: bool = False
    """Whether only the records with no position count, which `near` can never find."""
    site: Name = ""
    """A site's name, or any address on it."""
    min_score: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    """The least score of a match; with `concept`, of a match with one of those."""
    certified: Annotated[list[Name], Field(max_length=MAX_CONDITIONS)] = []
    """Certifications or licences that its provider must all claim, such as "ISO 9001"."""
    has: Annotated[list[Name], Field(max_length=MAX_CONDITIONS)] = []
    """Fields that its provider must have, such as "opening_hours", or numbers such as "VAT"."""
    founded_by: Annotated[Annotated[int, Field(ge=1000, le=9999)] | None, _BLANK] = None
    """The latest year of its provider's founding."""
    min_rating: Annotated[Annotated[float, Field(ge=0, le=5)] | None, _BLANK] = None
    """Its provider's least rating, out of 5."""
    in_language: Name = ""
    """Its provider's language, as a code such as "de"."""
    custom: Annotated[list[Name], Field(max_length=MAX_CONDITIONS)] = []
    """Texts such as "Fleet=tanker": words that are all in a field that a rules file adds."""
    shortlisted: bool = False
    """Whether only the providers on the shortlist count."""
    cluster: Id | None = None
    """The id of a stored cluster."""
    all: bool = False
    """Whether records that match no concept count too."""
    doubtful: bool = False
    """Whether the records that are probably not businesses count too. They come last."""
    only_doubtful: bool = False
    """Whether only those count."""

    @cached_property
    def filters(self) -> Filters:
        return Filters(
            concepts=tuple(filter(None, self.concept)),
            place=[place.strip() for place in self.place],
            near=self.near.strip() or None,
            within=self.within.strip() or None,
            unplaced=self.unplaced,
            site=self.site or None,
            min_score=self.min_score,
            certified=self.certified,
            has=self.has,
            founded_by=self.founded_by,
            min_rating=self.min_rating,
            in_language=self.in_language.strip() or None,
            custom=self.custom,
            shortlisted=self.shortlisted,
            cluster=self.cluster,
            include_unmatched=self.all,
            include_doubtful=self.doubtful,
            only_doubtful=self.only_doubtful,
        )


def run_search(
    backend: Backend, query: SearchQuery, limit: int, offset: int = 0, *, counts: bool = False
) -> Results[Any]:
    searcher, text, filters = backend.searcher, query.q, query.filters
    if query.by == "page":
        return searcher.pages(text, filters, limit=limit, offset=offset)
    find = searcher.providers if query.by == "provider" else searcher.records
    return find(text, filters, limit=limit, offset=offset, counts=counts)
