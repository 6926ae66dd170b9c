"""Options that several commands share, so that they read the same everywhere."""

from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

DEFAULT_DB = "whodoes.db"
RESEARCH, READING = "Research", "Reading an ontology"


def listed(section: str, flag: str, text: str, **details: Any) -> Any:
    """Declare an option, such as "--max-pages N", that help lists under a title."""
    name, _, metavar = flag.partition(" ")
    return Option(name, metavar=metavar or None, help=text, rich_help_panel=section, **details)


def _file_or_screen(path: Path | None) -> Path | None:
    return None if path == Path("-") else path


def output(text: str, section: str | None = None) -> Any:
    return Option(
        "--output",
        "-o",
        metavar="FILE",
        help=text,
        rich_help_panel=section,
        callback=_file_or_screen,
    )


Db = Annotated[
    str,
    Option(
        "--db",
        envvar="WHODOES_DB",
        metavar="PATH|URL",
        help="The catalog: a file, or a PostgreSQL URL.",
    ),
]
Author = Annotated[
    str | None,
    Option(
        envvar="WHODOES_AUTHOR",
        metavar="NAME",
        help="Who decides, for the history. By default, your login name.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Output = Annotated[Path | None, output("Write here, not to the screen.")]
Limit = Annotated[int, Option(min=1, metavar="N", help="The most results to show.")]
OntologySource = Annotated[
    str | None,
    Option("--ontology", metavar="NAME|FILE", help="A built-in ontology, or a file of your own."),
]
MatcherName = Annotated[
    str | None,
    Option(
        "--matcher",
        metavar="NAME",
        help="How to classify: semantic (the default), fast, a research method or a plugin.",
    ),
]
Threshold = Annotated[
    float | None, Option(min=0, metavar="SCORE", help="The least score that makes a match.")
]
Model = Annotated[
    str | None,
    Option(metavar="NAME", help="Another sentence encoder: a folder, or a Hugging Face name."),
]
Region = Annotated[
    str | None,
    Option(metavar="COUNTRY", help="The country of phone numbers, such as AU, if a page omits it."),
]
Fields = Annotated[
    list[str] | None,
    Option(
        "--field", metavar="FIELD=COLUMN", help="Read a list's column as this field: phone=Number."
    ),
]
RulesFile = Annotated[
    Path | None,
    Option("--rules", metavar="FILE", help="Selectors for sites where detection fails."),
]


def is_typed(context: Context, name: str) -> bool:
    """Whether an option is on the command line, and not only in the settings or the environment."""
    source = context.get_parameter_source(name)
    return bool(source and source.name == "COMMANDLINE")
