"""Opening a file that may be packed with gzip, bzip2 or xz, with a limit on what it unpacks to."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

from whodoes.errors import FileError
from whodoes.files import unpacking_limit

_PACKINGS: dict[str, tuple[bytes, Any]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9]1AY&SY", bz2.open),
    "xz": (rb"\xfd7zXZ\0", lzma.open),
}


def open_unpacked(path: Path) -> BinaryIO:
    """Return a seekable file. Opening and reading it raise `FileError`, which names no path."""
    try:
        with path.open("rb") as file:
            start, size = file.read(10), file.seek(0, io.SEEK_END)
        for packing, (magic, unpack) in _PACKINGS.items():
            if re.match(magic, start):
                unpacked = _Unpacked(unpack(path, "rb"), packing, unpacking_limit(size))
                return cast("BinaryIO", io.BufferedReader(unpacked))
        return path.open("rb")
    except OSError as error:
        raise FileError(error.strerror) from error


class _Unpacked(io.RawIOBase):
    def __init__(self, file: io.BufferedIOBase, packing: str, limit: int) -> None:
        self._file, self._packing, self._limit = file, packing, limit

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with self._checked():
            return self._file.readinto1(memoryview(buffer)[: 2**20])

    def tell(self) -> int:
        return self._file.tell()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        while whence == io.SEEK_END and self.read(2**20):  # so that the limit holds on the way
            pass
        with self._checked():
            return self._file.seek(offset, whence)

    def close(self) -> None:
        self._file.close()
        super().close()

    @contextmanager
    def _checked(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise FileError(f"its {self._packing} data is damaged") from error
        if self._file.tell() > self._limit:
            raise FileError(f"it unpacks to over {self._limit:,} bytes. Unpack it first")
