"""Keeping the password of a misplaced database URL out of error messages."""

import re
from itertools import pairwise

from whodoes.errors import UsageError
from whodoes.location import is_url, shown

_POSTGRESQL = re.compile(r"\s*postgres(ql)?(\+\w+)?://", re.IGNORECASE)


def without_passwords(message: str, arguments: list[str]) -> str:
    """Remove passwords from a parser's error, which quotes the argument that it cannot use."""
    for url in filter(is_url, map(_value, arguments)):
        message = message.replace(url, shown(url))
    return message


def refuse_misplaced_urls(arguments: list[str]) -> None:
    """Refuse a database URL before it is taken for a seed, a name or a file, and shown as such."""
    if arguments[:1] == ["copy"]:  # its arguments are catalogs
        return
    for before, argument in pairwise(arguments):
        is_catalog = before == "--db" or argument.startswith("--db=")
        if not is_catalog and _POSTGRESQL.match(url := _value(argument)):
            raise UsageError(f"{shown(url)} is a database's URL. Only --db takes one.")


def _value(argument: str) -> str:
    return re.sub(r"^(--[\w-]+=|-o)", "", argument)
