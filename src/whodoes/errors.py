"""The exception tree. Every message is one line that names the cause and the way out.

The way out is often a setting or a command, which each front calls by another name. So a message
takes them as arguments, as a log record does, and the front words them:

    UsageError("There are no sheets in %s. Leave out %s.", path, Setting("sheet"))
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from logging import LogRecord

NOT_BAD_INPUT = (Warning, KeyboardInterrupt, SystemExit)
"""What a broad `except` around a library must let through. Under `-W error`, a deprecation is
raised like any other exception, and says nothing about the file that was being read."""


@dataclass(frozen=True, slots=True)
class Setting:
    """A setting that a message refers to, by its name in Python."""

    name: str
    value: str = ""
    """What it is to be set to, if the message says."""

    def __str__(self) -> str:
        return f"`{self.name}={self.value}`" if self.value else f"`{self.name}`"

    @property
    def flag(self) -> str:
        """A flag that can be repeated is in the singular."""
        is_list = self.name in ("columns", "fields", "list_sheets", "roots", "teams", "topics")
        flag = "--" + (self.name[:-1] if is_list else self.name).replace("_", "-")
        return f"{flag} {self.value}".rstrip()


@dataclass(frozen=True, slots=True)
class Command:
    """A command that a message refers to, such as "ontology show"."""

    name: str

    def __str__(self) -> str:
        return f"`whodoes {self.name}`"


Wording = Callable[[Setting | Command], str]
"""What one front calls a setting or a command."""


class WhodoesError(Exception):
    """The job cannot be done. It takes a message, or a %-format and its arguments."""

    def __str__(self) -> str:
        return self.worded(str)

    def worded(self, wording: Wording) -> str:
        return _format(self.args[0], self.args[1:], wording) if self.args else ""


def worded_log(record: LogRecord, wording: Wording) -> str:
    """Return a log record's message, with its settings and commands in a front's words."""
    if isinstance(record.args, tuple):
        return _format(record.msg, record.args, wording)
    return record.getMessage()


def _format(message: object, arguments: Sequence[object], wording: Wording) -> str:
    def shown(argument: object) -> object:
        if isinstance(argument, WhodoesError):
            return argument.worded(wording)
        return wording(argument) if isinstance(argument, Setting | Command) else argument

    return str(message) % tuple(map(shown, arguments)) if arguments else str(message)


class UsageError(WhodoesError):
    """An argument or a setting is wrong."""


class NotFoundError(UsageError):
    """An id or a name stands for nothing."""


class AmbiguousPlaceError(UsageError):
    """Several towns have a name. Each of the `candidates` can be given in its place."""

    def __init__(self, place: str, candidates: Sequence[str], count: int) -> None:
        self.place, self.candidates = place, list(candidates)
        which = "these" if count == len(candidates) else "the largest, or add a region"
        listed = "; ".join(f'"{each}"' for each in candidates)
        super().__init__(f"{count} towns are called {place!r}. Give one of {which}: {listed}.")


class ConflictError(UsageError):
    """An edit would replace a value that has changed since its author saw it."""

    def __init__(self, what: str, current: Sequence[str], yours: Sequence[str]) -> None:
        self.what, self.current, self.yours = what, list(current), list(yours)
        now, typed = (f"“{' | '.join(texts)}”" if texts else "empty" for texts in (current, yours))
        super().__init__(
            f"{what} has changed since you saw it, so nothing was stored. "
            f"It is now {now}, and yours is {typed}."
        )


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


def missing_extra(feature: str | Setting, extra: str) -> UnavailableError:
    advice = f"In the whodoes folder, run: pip install '.[{extra}]'"
    return UnavailableError("%s needs the %r extra. %s", feature, extra, advice)
