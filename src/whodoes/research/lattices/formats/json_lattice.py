"""A lattice as JSON: its concepts by name, and its edges by position."""

from pathlib import Path

from whodoes.errors import FileError
from whodoes.research.lattices.lattice import Context, Lattice, check_size, mask_of
from whodoes.text.escaping import json_line


def read(text: str, path: Path) -> Context:
    """Return the context: an object has the attributes of every concept that holds it."""
    from whodoes.extract.documents.trees import load_json

    concepts = load_json(text, path).get("concepts")
    if not isinstance(concepts, list) or not all(map(_is_concept, concepts)):
        raise FileError(
            f'{path} is not a lattice. It needs "concepts", '
            'each with a list of "objects" and a list of "attributes".'
        )
    # The top lists every object in order, and the bottom every attribute.
    names = dict.fromkeys(name for concept in concepts[::-1] for name in concept["attributes"])
    columns = {name: column for column, name in enumerate(names)}
    rows = dict.fromkeys((name for concept in concepts for name in concept["objects"]), 0)
    check_size(len(rows), len(columns), path)
    for concept in concepts:
        intent = mask_of(columns[name] for name in concept["attributes"])
        for name in concept["objects"]:
            rows[name] |= intent
    return Context(tuple(rows), tuple(columns), tuple(rows.values()))


def _is_concept(value: object) -> bool:
    return isinstance(value, dict) and all(
        isinstance(names := value.get(key), list) and all(isinstance(name, str) for name in names)
        for key in ("objects", "attributes")
    )


def write(lattice: Lattice) -> str:
    return json_line(lattice.to_json()) + "\n"
