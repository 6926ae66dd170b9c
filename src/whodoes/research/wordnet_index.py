"""Finding WordNet's files, and indexing them once into the cache."""

import hashlib
import json
import logging
import os
import sys
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from whodoes.errors import FileError, UnavailableError
from whodoes.files import cache_folder, read_bytes, replacing

log = logging.getLogger(__name__)

_FORMAT = 2
_SYSTEM_PREFIXES = ("/usr", "/usr/local", "/opt/homebrew")
_PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_INSTALL = (
    "Install it with: sudo apt-get install wordnet-base (or: python -m nltk.downloader wordnet)"
)


class Index(TypedDict):
    senses: dict[str, dict[str, list[int]]]
    """By part of speech, each entry's synsets."""
    exceptions: dict[str, dict[str, list[str]]]
    """By part of speech, the base forms of irregular words."""
    hypernyms: list[list[int]]
    holonyms: list[list[int]]
    """Pairs of a synset and a whole of which it is a part, a member or a substance."""
    sizes: list[int]
    """For each synset, how many distinct synsets lie at or below it."""


@dataclass(frozen=True, slots=True)
class Database:
    """A folder of WordNet's files, or the archive in which NLTK keeps them."""

    path: Path

    @property
    def marker(self) -> Path:
        """A file that shows that the database is there, and changes when it does."""
        return self.path if self.path.suffix == ".zip" else self.path / "data.noun"

    def rows(self, name: str) -> Iterator[list[str]]:
        """Yield the fields of each line of one file, without the licence and the glosses."""
        if self.path.suffix == ".zip":
            with zipfile.ZipFile(self.path) as archive:
                content = archive.read(f"{self.path.stem}/{name}")
        else:
            content = (self.path / name).read_bytes()
        for line in content.decode().splitlines():
            if line and not line.startswith(" "):
                yield line.partition("|")[0].split()


def find_database() -> Database:
    """Look where `WNSEARCHDIR` says or, if it is not set, in the usual places."""
    chosen = os.environ.get("WNSEARCHDIR")
    for place in [Path(chosen)] if chosen else _usual_places():
        database = Database(place.absolute())
        with suppress(OSError):
            if database.marker.is_file():
                return database
    cause = f"is not in {chosen}, where WNSEARCHDIR points" if chosen else "was not found"
    raise UnavailableError(
        f"This method needs WordNet, which {cause}. {_INSTALL}, "
        "or set WNSEARCHDIR to the folder that holds data.noun."
    )


def _usual_places() -> Iterator[Path]:
    if home := os.environ.get("WNHOME"):
        yield Path(home, "dict")
    shares = [Path(prefix, "share") for prefix in _SYSTEM_PREFIXES]
    for share in shares:
        yield from (share / "wordnet", share / "wordnet-3.0" / "dict")
    yield Path("/usr/local/WordNet-3.0/dict")
    named = [Path(path) for path in os.environ.get("NLTK_DATA", "").split(os.pathsep) if path]
    parents = [Path.home(), Path(os.environ.get("APPDATA") or sys.prefix), *shares]
    for folder in (*named, *(parent / "nltk_data" for parent in parents)):
        yield from (folder / "corpora" / "wordnet", folder / "corpora" / "wordnet.zip")


def load_index(database: Database) -> Index:
    """Read the index from the cache, building it first if it is missing or damaged."""
    status = database.marker.stat()
    stamp = repr((_FORMAT, str(database.path), status.st_size, status.st_mtime_ns))
    path = cache_folder() / f"wordnet-{hashlib.sha256(stamp.encode()).hexdigest()[:16]}.json"
    with suppress(FileError, ValueError):
        index: Index = json.loads(read_bytes(path))
        return index
    log.info("Indexing WordNet from %s. This is done once.", database.path)
    try:
        index = _build(database)
    except (OSError, LookupError, ValueError, zipfile.BadZipFile) as error:
        raise UnavailableError(
            f"The WordNet in {database.path} is incomplete or damaged ({error}). {_INSTALL}."
        ) from error
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(json.dumps(index, separators=(",", ":")).encode())
    except (OSError, FileError):
        log.warning("Cannot keep WordNet's index in %s. Set WHODOES_CACHE.", path.parent)
    return index


def _build(database: Database) -> Index:
    """Read the files, whose format the manual page wndb(5) describes."""
    numbers: dict[tuple[str, str], int] = {}
    above: list[list[tuple[str, str]]] = []
    wholes: list[tuple[int, str]] = []
    for part in _PARTS.values():
        for row in database.rows(f"data.{part}"):
            numbers[part, row[0]] = len(above)
            count_at = 4 + 2 * int(row[3], 16)
            pointers = range(count_at + 1, count_at + 1 + 4 * int(row[count_at]), 4)
            wholes += [(len(above), row[i + 1]) for i in pointers if row[i][0] == "#"]
            above.append([(_PARTS[row[i + 2]], row[i + 1]) for i in pointers if row[i][0] == "@"])
    hypernyms = [[numbers[target] for target in targets] for targets in above]
    holonyms = [[synset, numbers["noun", offset]] for synset, offset in wholes]
    sizes = [0] * len(hypernyms)
    for synset in range(len(hypernyms)):
        for ancestor in with_ancestors([synset], hypernyms):
            sizes[ancestor] += 1
    senses = {
        part: {
            row[0]: [numbers[part, offset] for offset in row[-int(row[2]) :]]
            for row in database.rows(f"index.{part}")
            if part == "noun" or "_" not in row[0]  # only nouns are looked up as phrases
        }
        for part in _PARTS.values()
    }
    exceptions: dict[str, dict[str, list[str]]] = {part: {} for part in _PARTS.values()}
    for part, irregular in exceptions.items():
        for word, *forms in database.rows(f"{part}.exc"):
            irregular.setdefault(word, []).extend(forms)
    return Index(
        senses=senses, exceptions=exceptions, hypernyms=hypernyms, holonyms=holonyms, sizes=sizes
    )


def with_ancestors(synsets: Iterable[int], hypernyms: list[list[int]]) -> set[int]:
    """Follow the links upward. The verbs hold a cycle, so each synset is visited once."""
    found = set(synsets)
    queue = list(found)
    for synset in queue:
        for parent in hypernyms[synset]:
            if parent not in found:
                found.add(parent)
                queue.append(parent)
    return found
