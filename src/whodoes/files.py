"""Reading users' files and writing ours, with errors that name the file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_cache_path

from whodoes.errors import FileError


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def read_text(path: Path) -> str:
    """Read a text file in any ordinary encoding. Line ends are left as they are."""
    return decode(read_bytes(path), path)


def decode(content: bytes, path: Path) -> str:
    """Turn the content of the file at `path` into text."""
    from chardet import EncodingEra, detect

    guess = detect(content, encoding_era=EncodingEra.MODERN_WEB, max_bytes=len(content) + 1)
    if not guess["encoding"]:
        raise FileError(f"{path} is not a text file. Save it as UTF-8 text.")
    return content.decode(guess["encoding"], errors="replace")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            with path.open("wb") as file:
                yield file
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            with draft.open("wb") as file:
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def cache_folder() -> Path:
    """Return the folder for what can be computed again. It may not exist yet."""
    return Path(os.environ.get("WHODOES_CACHE") or user_cache_path("whodoes"))
