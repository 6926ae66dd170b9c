"""A database's URL in the wrong place on a command line, which no message may quote in full."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from typer import TyperException

from whodoes.errors import UsageError
from whodoes.location import is_url, shown

_CATALOGS = ("db", "from_catalog", "to_catalog")
_POSTGRESQL = re.compile(r"\s*postgres(ql)?(\+\w+)?://", re.IGNORECASE)


@contextmanager
def hiding_passwords(arguments: list[str]) -> Iterator[None]:
    """The parser's errors quote the argument that it cannot use."""
    try:
        yield
    except TyperException as error:
        for url in filter(is_url, _values(arguments)):
            error.message = error.message.replace(url, shown(url))
        raise


def refuse_misplaced_urls(arguments: list[str], parsed: Mapping[str, object]) -> None:
    """Stop one before it is taken for a seed, a name or a file, and shown as such."""
    catalogs = [parsed.get(name) for name in _CATALOGS]
    for url in filter(_POSTGRESQL.match, _values(arguments)):
        if url not in catalogs:
            raise UsageError(f"{shown(url)} is a database's URL. Only --db takes one.")
        catalogs.remove(url)


def _values(arguments: list[str]) -> list[str]:
    return [re.sub(r"^(--[\w-]+=|-o)", "", argument) for argument in arguments]
