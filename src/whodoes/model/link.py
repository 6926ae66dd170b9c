"""A link found on a page, and a URL as others may see it."""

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


def without_folders(url: str) -> str:
    """Name an imported file by itself. Its path tells others about the user's machine."""
    if not url.startswith("file:"):
        return url
    path = url.partition("?")[0].partition("#")[0]
    return f"file:{path.removeprefix('file:').rpartition('/')[2]}{url.removeprefix(path)}"
