"""The reasons why a page has more members than were read."""

from enum import StrEnum

NEARLY_ALL = 0.8
"""The share of a stated total that counts as all, since sites count repeats and adverts too."""


class Barrier(StrEnum):
    """Stored as a page's `obstacle`. `OUTSIDE` is followed by a colon and the host."""

    SCRIPT = "more in a browser"
    FORM = "more behind a search form"
    ROBOTS = "more forbidden by robots.txt"
    OUTSIDE = "more outside the scope"
    FAILED = "more did not load"
    LIMIT = "more than the limits allow"
    STOPPED = "more when the crawl goes on"
    UNKNOWN = "more than it shows"
    """Only its stated total tells."""


def barrier_in(obstacle: str | None) -> Barrier | None:
    name = (obstacle or "").partition(":")[0]
    return next((barrier for barrier in Barrier if barrier == name), None) if name else None
