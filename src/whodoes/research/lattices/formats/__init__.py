"""Reading contexts, and writing them and their lattices."""

from collections.abc import Callable
from pathlib import Path

from whodoes.errors import FileError, Setting, UsageError, unknown_name
from whodoes.files import decode, read_bytes
from whodoes.research.lattices.formats import burmeister, cross_table, galicia, json_lattice
from whodoes.research.lattices.formats.svg import lattice_svg
from whodoes.research.lattices.lattice import Context, Lattice
from whodoes.tables import is_workbook, parse_delimited, parse_workbook

MAX_BYTES = 50_000_000

_WRITERS: dict[str, Callable[[Lattice], str]] = {
    "json": json_lattice.write,
    "cxt": lambda lattice: burmeister.write(lattice.context),
    "csv": lambda lattice: cross_table.write(lattice.context),
    "svg": lattice_svg,
    "bin.xml": lambda lattice: galicia.write_context(lattice.context),
    "lat.xml": galicia.write_lattice,
}


def read_context(path: Path) -> Context:
    """Read a context, or the context of a lattice. The content tells the format."""
    content = read_bytes(path)
    if len(content) > MAX_BYTES:
        raise FileError(f"{path} is over {MAX_BYTES:,} bytes. Leave out some objects.")
    if is_workbook(content):
        return cross_table.read(parse_workbook(content, path), path)
    text = decode(content)
    opening = text.lstrip()[:200]
    if not opening:
        raise FileError(f"{path} is empty. Give a .cxt file, or a table with crosses.")
    if opening.startswith("<"):
        return galicia.read(text.lstrip(), path)
    if opening.startswith("{"):
        return json_lattice.read(text, path)
    if opening.splitlines()[0].strip() == "B" or path.suffix.lower() == ".cxt":
        return burmeister.read(text, path)
    return cross_table.read([parse_delimited(text, path)], path)


def format_of(name: str | None, path: Path | None) -> str:
    """Return the format that is named, or else the one that a file's name ends with."""
    if name:
        if name.lower() not in _WRITERS:
            raise unknown_name("format", name, _WRITERS)
        return name.lower()
    for ending in _WRITERS:
        if path and path.name.lower().endswith(f".{ending}"):
            return ending
    endings = ", ".join(f".{ending}" for ending in _WRITERS)
    raise UsageError(
        "Cannot tell a format from %s. End it with %s, or give %s.",
        path,
        endings,
        Setting("format"),
    )


def serialize_lattice(lattice: Lattice, format_name: str) -> bytes:
    """Return a lattice or, in the formats that hold no more, its context."""
    return _WRITERS[format_name](lattice).encode()
