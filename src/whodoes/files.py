"""Reading files and writing them atomically, with errors that name the file."""

import io
import lzma
import os
import re
import shutil
import tomllib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO
from zipfile import BadZipFile

from platformdirs import user_cache_path
from w3lib.encoding import html_to_unicode

from whodoes.errors import FileError

MAX_PACKING = 200
"""How many times its own size a packed file may unpack to."""
ZIP_FAULTS = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError)
"""How zipfile meets damage, a password or an unknown packing."""

_BLOCK = 2**20
_TYPESET = {"\xa0": "a no-break space", **dict.fromkeys("“”„‘’", "a curly quotation mark")}


def unpacking_limit(packed_size: int) -> int:
    return max(32 * 2**20, MAX_PACKING * packed_size)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def read_text(path: Path) -> str:
    """Read a text file in any ordinary encoding. Line ends are left as they are."""
    return decode(read_bytes(path))


def read_toml(path: Path) -> dict[str, Any]:
    """Raise `ValueError` with the cause if the file is not valid."""
    text = re.sub(r"\r\n?", "\n", read_text(path))
    try:
        return tomllib.loads(text)
    except RecursionError as error:
        raise ValueError("It is nested too deeply") from error
    except tomllib.TOMLDecodeError as error:
        # What a web page or a word processor puts in looks right to the person who reads it.
        if at := re.search(r"line (\d+), column (\d+)", str(error)):
            character = text.split("\n")[int(at[1]) - 1][int(at[2]) - 1 :][:1]
            if character in _TYPESET:
                raise ValueError(f"There is {_TYPESET[character]} at {at[0]}") from error
        raise


def encoding_of(file: BinaryIO, content_type: str | None, url: str | None = None) -> str:
    """Return the encoding of a file of any length. Only what is not plain ASCII shows it."""
    sample = file.read(_BLOCK)
    while sample.isascii() and (block := file.read(_BLOCK)):
        sample = sample[:1024] + block  # the start may declare it
    if rest := file.read(1024):
        sample = (sample + rest).rstrip(bytes(range(128, 256)))  # so that no letter is cut
    return encoding_and_text(sample, content_type, url)[0]


def as_text(file: BinaryIO, encoding: str, newline: str | None = None) -> TextIO:
    """Return a file as text, from its start and without its byte order mark."""
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, "replace", newline)
    if text.read(1) != "\ufeff":
        text.seek(0)
    return text


def decode(content: bytes, content_type: str | None = None, url: str | None = None) -> str:
    """Turn a file or a response into text as a browser does, without its byte order mark.

    The domain of `url` helps where no encoding is declared.
    """
    return encoding_and_text(content, content_type, url)[1]


def encoding_and_text(content: bytes, content_type: str | None, url: str | None) -> tuple[str, str]:
    if content[-5:].lower() == b"<meta":  # w3lib 2.6 panics if nothing follows this
        content += b" "
    return html_to_unicode(content_type, content, url=url)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            with path.open("wb") as file:
                yield file
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
        try:
            with draft.open("wb") as file:
                yield file
            with suppress(OSError):  # there is no old file, or its disk has no modes
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        advice = "Choose another place."
        if isinstance(error, PermissionError):  # on Windows, also a file that Excel has open
            advice = "Close it if it is open, or choose another place."
        raise FileError(f"Cannot write {path}: {error.strerror}. {advice}") from error


def cache_folder() -> Path:
    """Return the cache folder. It may not exist yet."""
    return Path(os.environ.get("WHODOES_CACHE") or user_cache_path("whodoes"))
