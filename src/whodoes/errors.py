"""The exception tree. Every message is one line that names the cause and the way out."""

from collections.abc import Iterable
from difflib import get_close_matches

NOT_BAD_INPUT = (Warning, KeyboardInterrupt, SystemExit)
"""What a broad `except` around a library must let through. Under `-W error`, a deprecation is
raised like any other exception, and says nothing about the file that was being read."""


class WhodoesError(Exception):
    """The job cannot be done."""


class UsageError(WhodoesError):
    """An argument or a setting is wrong."""


class NotFoundError(UsageError):
    """An id or a name stands for nothing."""


class FileError(WhodoesError):
    """A file cannot be read or written, or does not hold what it should."""


class OntologyError(FileError):
    """An ontology is malformed."""


class CatalogError(WhodoesError):
    """A catalog cannot be opened or written."""


class CatalogBusyError(CatalogError):
    """A catalog is locked or out of reach. The same thing may work a little later."""


class CrawlError(WhodoesError):
    """A crawl could not read any of its seeds."""


class UnavailableError(WhodoesError):
    """An extra, a system program or a model is missing."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> UsageError:
    """Build the error for a mistyped name, with the nearest known one."""
    choices = sorted(known)
    if nearest := get_close_matches(name.casefold(), choices, n=1):
        return UsageError(f"Unknown {kind} {name!r}. Did you mean {nearest[0]!r}?")
    return UsageError(f"Unknown {kind} {name!r}. Choose from: {', '.join(choices)}.")


def missing_extra(feature: str, extra: str) -> UnavailableError:
    return UnavailableError(
        f"{feature} needs the {extra!r} extra. In the whodoes folder, run: pip install '.[{extra}]'"
    )
