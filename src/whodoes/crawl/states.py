"""What has become of a URL, and why."""

from enum import StrEnum

NOINDEX = "marked noindex"
"""The obstacle of a page whose records `strict_noindex` held back."""


class State(StrEnum):
    QUEUED = "queued"
    FETCHED = "fetched"
    DUPLICATE = "duplicate"
    REDIRECTED = "redirected"
    REFUSED = "refused"
    """We chose not to request it."""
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
    FORGOTTEN = "forgotten"


class Role(StrEnum):
    """Why a run works on a site."""

    SEED = "seed"
    PROVIDER = "provider"
    ALLOWED = "allowed"
