"""Refusing a PBF file with a NUL in a tag, at which osmium reads out of bounds and crashes."""

import zlib
from collections.abc import Iterator
from typing import BinaryIO

_MAX_HEADER, _MAX_BLOCK = 2**16, 2**25  # the format's own limits
_KIND, _SIZE = 1, 3
"""The fields of a block's header."""
_PLAIN, _ZLIB = 1, 3
"""The fields of a block that may hold its data."""
_TEXTS = 1
"""A field of that data."""


def check_texts(file: BinaryIO, *, is_trusted: bool) -> None:
    """Raise `ValueError` at a NUL. A block packed in another way passes only if it `is_trusted`."""
    try:
        while length := file.read(4):
            header = dict(_fields(file.read(min(int.from_bytes(length), _MAX_HEADER))))
            size = int.from_bytes(header.get(_SIZE, b""))
            block = dict(_fields(file.read(min(size, _MAX_BLOCK))))
            datas = [block[_PLAIN]] if _PLAIN in block else []
            if _ZLIB in block:
                datas.append(zlib.decompressobj().decompress(block[_ZLIB], _MAX_BLOCK))
            if not (datas or is_trusted):
                raise ValueError("it is not packed with zlib")
            for data in datas if header.get(_KIND) != b"OSMHeader" else ():
                tables = (table for number, table in _fields(data) if number == _TEXTS)
                if any(b"\0" in text for table in tables for _, text in _fields(table)):
                    raise ValueError("a tag holds a NUL")
    except (IndexError, OverflowError, zlib.error) as error:
        raise ValueError("a block cannot be read") from error


def _fields(message: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield the fields of a protocol buffer by number. An integer is given as eight bytes."""
    at = 0
    while at < len(message):
        key, at = _integer(message, at)
        value, at = _integer(message, at)
        if key & 7 == 2:
            yield key >> 3, message[at : (at := at + value)]
        elif key & 7 == 0:
            yield key >> 3, value.to_bytes(8)
        else:
            raise ValueError("a block has a field of an unknown kind")


def _integer(message: bytes, start: int) -> tuple[int, int]:
    value = 0
    for at in range(start, start + 10):
        value |= (message[at] & 127) << 7 * (at - start)
        if message[at] < 128:
            return value, at + 1
    raise OverflowError
