"""The states of a URL, the reasons for refusing one, and the roles of a site in a run."""

from enum import StrEnum

NOINDEX = "marked noindex"
"""The `obstacle` stored for a page whose records were dropped under `strict_noindex`."""
NO_HTTPS = "no HTTPS"
"""The `cause` stored for a seed that was typed with no scheme, and is read over plain HTTP."""


class State(StrEnum):
    QUEUED = "queued"
    FETCHED = "fetched"
    DUPLICATE = "duplicate"
    REDIRECTED = "redirected"
    REFUSED = "refused"
    """Not requested, for one of the reasons in `Refusal`."""
    FAILED = "failed"


class Refusal(StrEnum):
    ROBOTS = "forbidden by robots.txt"
    OUTSIDE = "outside the boundary"
    DENIED = "denied"
    TOO_DEEP = "too deep"
    TOO_LONG = "URL too long"
    NOT_A_PAGE = "not a page"
    REPEATING = "repeating path"
    TRAP = "trap"
    DRY = "site ran dry"
    SAMPLED = "more posts or translations"
    FORGOTTEN = "forgotten"


class Role(StrEnum):
    """Why a site is part of a run."""

    SEED = "seed"
    PROVIDER = "provider"
    ALLOWED = "allowed"
    WEBSITE = "website"
    """A list or a data set gives it as a business's website."""
    OWN = "own site"
    """The same, once its pages have shown that it is that business's."""

    @property
    def reads_few_pages(self) -> bool:
        return self in (Role.PROVIDER, Role.WEBSITE, Role.OWN)
