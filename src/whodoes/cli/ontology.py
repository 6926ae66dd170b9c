"""`whodoes ontology`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Typer

from whodoes.cli import options
from whodoes.cli.console import print_json, printable
from whodoes.errors import UsageError

if TYPE_CHECKING:
    from whodoes.ontology import Ontology, ReadingOptions

app = Typer(help="Look at an ontology.", no_args_is_help=True)


@app.command()
def show(
    source: Annotated[str, Argument(metavar="NAME|FILE")], as_json: options.Json = False
) -> None:
    """Print the concepts."""
    from whodoes.ontology import load_ontology

    ontology = load_ontology(source)
    if as_json:
        rows = [{"id": c.id, "label": c.label, "parents": c.parents} for c in ontology]
        print_json({"concepts": rows})
    else:
        for concept in ontology:
            print(printable(f"{concept.id}  {concept.label}"))


def chosen_ontology(
    source: str | None,
    topics: list[str] | None = None,
    roots: list[str] | None = None,
    language: str | None = None,
    sheet: str | None = None,
    columns: list[str] | None = None,
) -> "Ontology | None":
    """Load what a command's options ask for. Return None if they name no ontology or topic."""
    from whodoes.ontology import load_ontology, topic_ontology

    if source is not None and topics:
        raise UsageError("Give --ontology or --topic, not both.")
    if source is not None:
        return load_ontology(source, _reading(roots, language, sheet, columns))
    if roots or language or sheet or columns:
        raise UsageError("--root, --language, --sheet and --column need --ontology. Add it.")
    return topic_ontology(topics) if topics else None


def _reading(
    roots: list[str] | None, language: str | None, sheet: str | None, columns: list[str] | None
) -> "ReadingOptions":
    from whodoes.ontology import ReadingOptions

    named: dict[str, list[str]] = {}
    for column in columns or ():
        role, _, name = column.partition("=")
        if not name.strip():
            raise UsageError(f"--column {column!r} is not ROLE=NAME. Write it like label=Title.")
        named.setdefault(role.strip().lower(), []).append(name.strip())
    return ReadingOptions(language, sheet, named, roots or ())
