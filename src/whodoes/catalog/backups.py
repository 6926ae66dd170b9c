"""The copies that upgrades leave beside an SQLite catalog."""

import re
import time
from pathlib import Path

from whodoes.errors import FileError

_SUFFIXES = ("", "-wal", "-shm")


def new_backup(catalog: Path) -> Path:
    """Create an empty file for one, which no one can read who cannot read the catalog."""
    backup = Path(f"{catalog}.{time.strftime('%Y%m%d-%H%M%S')}.backup")
    try:
        backup.touch(mode=catalog.stat().st_mode & 0o666, exist_ok=False)
    except OSError as error:
        raise FileError(
            f"Cannot back up {catalog} before its upgrade: {error.strerror}. "
            "Copy it to a folder where you can write."
        ) from error
    return backup


def backups_of(catalog: Path) -> list[Path]:
    """Return those that upgrades made, and none that a person has named."""
    name = re.compile(rf"{re.escape(catalog.name)}\.\d{{8}}-\d{{6}}\.backup")
    return sorted(file for file in catalog.parent.iterdir() if name.fullmatch(file.name))


def delete_backup(backup: Path) -> None:
    try:
        for suffix in _SUFFIXES:  # a backup that has been opened may have a log
            Path(f"{backup}{suffix}").unlink(missing_ok=True)
    except OSError as error:
        raise FileError(
            f"Cannot delete {backup}, which holds what is to be forgotten: {error.strerror}. "
            "Close any program that uses it, or move it, and run this again."
        ) from error
