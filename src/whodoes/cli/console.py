"""Printing. Results go to standard output; progress, warnings and errors to standard error."""

import io
import logging
import sys

from whodoes.errors import Command, Setting, worded_log
from whodoes.text.escaping import json_line, printable

__all__ = ["count", "json_line", "prepare", "print_json", "printable", "say"]


def say(line: str = "") -> None:
    """Print one line that may hold crawled text."""
    print(printable(line))


def print_json(value: object) -> None:
    print(json_line(value))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def cli_wording(term: Setting | Command) -> str:
    return term.flag if isinstance(term, Setting) else str(term)


class _Messages(logging.Handler):
    """Shows the library's log. It looks up stderr each time, because live displays swap it."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(worded_log(record, cli_wording)), file=sys.stderr)


def prepare() -> None:
    """Write UTF-8 whatever the locale, and show what the library logs."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    log = logging.getLogger("whodoes")
    log.handlers = [_Messages()]
    log.setLevel(logging.INFO)
    log.propagate = False
    # Dask would print a traceback for each lost connection, of which we say enough.
    logging.getLogger("distributed.client").disabled = True
