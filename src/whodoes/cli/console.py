"""Printing. Results go to standard output; progress, warnings and errors to standard error."""

import io
import json
import logging
import re
import sys

# Control characters and the marks that reorder text: a crawled page must not steer a terminal.
_STEERING = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Return untrusted text as one harmless line."""
    return _STEERING.sub(" ", text)


def print_json(value: object) -> None:
    """Print one line of JSON."""
    line = json.dumps(value, ensure_ascii=False)
    print(_STEERING.sub(lambda found: f"\\u{ord(found[0]):04x}", line))


class _Messages(logging.Handler):
    """Shows the library's log. It looks up stderr each time, because live displays swap it."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr)


def prepare() -> None:
    """Write UTF-8 whatever the locale, and show what the library logs."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    log = logging.getLogger("whodoes")
    log.handlers = [_Messages()]
    log.setLevel(logging.INFO)
    log.propagate = False
