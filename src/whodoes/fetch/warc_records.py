"""Parsing the records of a WARC file (ISO 28500), in bounded memory.

warcio's reader is not used: it holds a header line of any length in memory, and takes a record
that was cut short for a whole one.
"""

import io
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple

from whodoes.fetch.body import GZIP_MAGIC
from whodoes.fetch.headers import join_headers

WARC_MAGIC = b"WARC/"
_BLOCK = 2**16
_MAX_HEADER_LINES = 500


class RecordPosition(NamedTuple):
    """Where a record starts."""

    offset: int = 0
    """In the file: of the record, or of the gzip member that holds it."""
    skip: int = 0
    """Unpacked bytes before it in that member."""


@dataclass(frozen=True, slots=True)
class WarcRecord:
    place: RecordPosition
    fields: dict[str, str]
    block: bytes
    is_cut: bool
    """Whether `block` is only the beginning."""


class DamagedError(Exception):
    """The file cannot be read from `place` on. It is torn if it merely ends too soon."""

    def __init__(self, place: RecordPosition, *, torn: bool) -> None:
        super().__init__("ends in the middle of a record" if torn else "is damaged")
        self.place = place
        self.torn = torn


def read_records(
    file: BinaryIO, keep: int, start: RecordPosition | None = None
) -> Iterator[WarcRecord]:
    """Yield each record with the first `keep` bytes of its block, or raise `DamagedError`."""
    place = start or RecordPosition()
    source = _Unpacked(file, place.offset)
    stream = io.BufferedReader(source, _BLOCK)
    inside = False
    try:
        _read_exactly(stream, place.skip, keep=0)
        while line := stream.readline(_BLOCK):
            if not line.strip():
                continue
            place, inside = source.place_of(stream.tell() - len(line)), True
            if not WARC_MAGIC.startswith(line[: len(WARC_MAGIC)]):
                raise ValueError("not a record")
            fields = read_fields(stream)
            if (length := int(fields.get("content-length", ""))) < 0:
                raise ValueError("not a length")
            block = _read_exactly(stream, length, keep)
            for _ in range(2):
                if not (end := stream.readline(2)).endswith(b"\n"):
                    raise ValueError("a wrong length") if end.strip() else EOFError
            inside = False
            is_part = "warc-truncated" in fields or "warc-segment-number" in fields
            yield WarcRecord(place, fields, block, is_part or length > keep)
    except (EOFError, ValueError, zlib.error) as error:
        if not inside and source.member != place.offset:
            place = RecordPosition(source.member)
        raise DamagedError(place, torn=isinstance(error, EOFError)) from error


def read_fields(stream: BinaryIO) -> dict[str, str]:
    """Read header lines, of WARC or of HTTP, up to the empty one."""
    lines: list[tuple[bytes, bytes]] = []
    for _ in range(_MAX_HEADER_LINES):
        line = stream.readline(_BLOCK)
        if not line.endswith(b"\n") and len(line) < _BLOCK:
            raise EOFError
        if not line.strip():
            return join_headers(lines)
        name, _colon, value = line.partition(b":")
        if lines and line.startswith((b" ", b"\t")):  # it continues the line before
            name, value = lines.pop()
            value = (value + line)[:_BLOCK]
        lines.append((name.strip(), value.strip()))
    raise ValueError("too many header lines")


def _read_exactly(stream: BinaryIO, length: int, keep: int) -> bytes:
    kept = stream.read(min(length, keep))
    length -= len(kept)
    while length:
        if not (skipped := stream.read(min(length, _BLOCK))):
            raise EOFError
        length -= len(skipped)
    return kept


class _Unpacked(io.RawIOBase):
    """A file's bytes, unpacked if need be. No read goes past the end of a gzip member."""

    def __init__(self, file: BinaryIO, offset: int) -> None:
        file.seek(offset)
        self._file = file
        self._input = file.read(_BLOCK)
        self._is_packed = self._input[:1] == GZIP_MAGIC[:1]
        self._gzip = zlib.decompressobj(31)
        self._position = self._member_position = 0
        self.member = offset

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def place_of(self, position: int) -> RecordPosition:
        skip = position - self._member_position
        return (
            RecordPosition(self.member, skip)
            if self._is_packed
            else RecordPosition(self.member + skip)
        )

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            self._input = self._input or self._file.read(_BLOCK)
            if not self._is_packed:
                data, self._input = self._input[: len(buffer)], self._input[len(buffer) :]
                break
            if self._gzip.eof:
                if not self._input:
                    break
                self._gzip = zlib.decompressobj(31)
                self.member = self._file.tell() - len(self._input)
                self._member_position = self._position
            data = self._gzip.decompress(self._input, len(buffer))
            if not (data or self._input or self._gzip.eof):
                raise EOFError
            self._input = self._gzip.unused_data or self._gzip.unconsumed_tail
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
