"""`whodoes ontology`."""

from typing import Annotated

from typer import Argument, Typer

from whodoes.cli import options
from whodoes.cli.console import print_json, printable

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
