"""Options that several commands share, so that they read the same everywhere."""

from typing import Annotated

from typer import Option

DEFAULT_DB = "whodoes.db"

Db = Annotated[str, Option("--db", metavar="PATH", help="The catalog.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

OntologySource = Annotated[
    str | None,
    Option("--ontology", metavar="NAME|FILE", help="A built-in ontology, or a file of your own."),
]
MatcherName = Annotated[
    str | None,
    Option("--matcher", metavar="NAME", help="How to classify: semantic (the default) or fast."),
]
Threshold = Annotated[float | None, Option(min=0, help="The least score that makes a match.")]
Model = Annotated[
    str | None, Option(metavar="FOLDER", help="An ONNX sentence encoder to use, not the default.")
]
Region = Annotated[
    str | None,
    Option(metavar="COUNTRY", help="The country of phone numbers, such as AU, if a page hides it."),
]
