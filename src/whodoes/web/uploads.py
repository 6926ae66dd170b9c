"""Handing an upload to a reader that wants a file."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from whodoes.errors import WhodoesError
from whodoes.web.wording import explained

_PREFIX = "whodoes-"
_NO_NAME = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)? *(?:\..*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Upload:
    name: str
    """As its sender gave it."""
    content: bytes

    @contextmanager
    def as_file(self) -> Iterator[Path]:
        # The name must not lead out of the folder, or name a device on Windows.
        name = re.sub(r"[^\w .()-]", "_", re.split(r"[/\\]", self.name)[-1])[-60:].strip(". ")
        with tempfile.TemporaryDirectory(
            prefix=_PREFIX, dir=_temporary(), ignore_cleanup_errors=True
        ) as folder:
            path = Path(folder, f"upload {name}".strip() if _NO_NAME.fullmatch(name) else name)
            path.write_bytes(self.content)
            try:
                yield path
            except WhodoesError as error:
                raise type(error)(without_folders(explained(error))) from None


def without_folders(message: str) -> str:
    """Name uploads as their senders know them."""
    return re.sub(rf"{re.escape(_temporary())}[/\\]{_PREFIX}\w+[/\\]", "", message)


def _temporary() -> str:
    """As a reader that resolves its path would name it. On macOS it lies behind a link."""
    return str(Path(tempfile.gettempdir()).resolve())
