"""Uploaded files, and their temporary copies for readers that take a path."""

import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

if sys.platform == "win32":  # before Python 3.12, only a concrete path class can be subclassed
    from pathlib import WindowsPath as _ConcretePath
else:
    from pathlib import PosixPath as _ConcretePath

_RESERVED_NAME = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)? *(?:\..*)?", re.IGNORECASE)


class _UploadPath(_ConcretePath):
    """Opens the temporary copy, but prints as the file's name, so no message shows the folder.

    A reader must use it as it is: `Path(path)` would print the folder again.
    """

    def __str__(self) -> str:
        return self.name

    def __fspath__(self) -> str:
        return super().__str__()

    def as_uri(self) -> str:
        return Path(self.__fspath__()).as_uri()  # later Pythons build it from `__str__`


@dataclass(frozen=True)
class Upload:
    name: str
    """As its sender gave it."""
    content: bytes

    @contextmanager
    def as_file(self) -> Iterator[Path]:
        # The name must not lead out of the folder, or name a device on Windows.
        name = re.sub(r"[^\w .()-]", "_", re.split(r"[/\\]", self.name)[-1])[-60:].strip(". ")
        if _RESERVED_NAME.fullmatch(name):
            name = f"upload {name}".strip()
        with tempfile.TemporaryDirectory(prefix="whodoes-", ignore_cleanup_errors=True) as folder:
            path = _UploadPath(folder, name)
            path.write_bytes(self.content)
            yield path
