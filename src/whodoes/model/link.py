"""A link found on a page."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Link:
    """A hyperlink to an absolute, normalised HTTP(S) URL."""

    url: str
    anchor: str = ""
    nofollow: bool = False
    context: str = ""
    """The text around it."""
    place: str = ""
    """Its position in the page's template. Links of one menu or list have the same."""
