"""Finding an ontology by name or path, and reading it."""

import csv
import io
from pathlib import Path

from whodoes.errors import unknown_name
from whodoes.files import read_bytes
from whodoes.model import Concept
from whodoes.ontology.hierarchy import Ontology

_BUILT_IN = Path(__file__).with_name("builtin")


def load_ontology(source: str | Path) -> Ontology:
    """Read a built-in ontology by its name, or a file."""
    built_in = {path.stem: path for path in _BUILT_IN.glob("*.csv")}
    path = built_in.get(str(source), Path(source))
    if not path.exists() and not path.suffix:
        raise unknown_name("ontology", str(source), built_in)
    rows = csv.DictReader(io.StringIO(read_bytes(path).decode("utf-8-sig"), newline=""))
    return Ontology(path.stem, map(_concept, rows))


def _concept(row: dict[str, str]) -> Concept:
    return Concept(
        id=row["id"],
        label=row["label"],
        parents=_split(row["parent"]),
        alt_labels=_split(row["alt_labels"]),
        definition=row["definition"] or None,
        descriptions=_split(row.get("descriptions", "")),
    )


def _split(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, cell.split("|"))))
