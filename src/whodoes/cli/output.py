"""Where a result goes: to standard output, or to the file of `--output`."""

import logging
import sys
from pathlib import Path

from whodoes.errors import UsageError

log = logging.getLogger(__name__)


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Refuse a file that cannot take the result, before the work is done."""
    if output is None:
        return
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise UsageError(f"{output} is a file being read. Choose another name for the result.")
    if not output.parent.is_dir():
        raise UsageError(f"There is no folder {output.parent}. Make it, or choose another place.")


def write_output(content: bytes, output: Path | None, what: str) -> None:
    """Write a result as bytes: on Windows a text stream would double the line ends of CSV."""
    from whodoes.files import replacing

    if output is None:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
        return
    with replacing(output) as file:
        file.write(content)
    log.info("Wrote %s to %s.", what, output)
