"""The parameters of a search, and running it."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from whodoes.search import Filters, Results
from whodoes.web.backend import Backend
from whodoes.web.inputs import MAX_ITEMS, Id, Name, Text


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
