"""Options that several commands share, so that they read the same everywhere."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

DEFAULT_DB = "whodoes.db"

Db = Annotated[
    str,
    Option(
        "--db",
        envvar="WHODOES_DB",
        metavar="PATH|URL",
        help="The catalog: a file, or a PostgreSQL URL.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

OntologySource = Annotated[
    str | None,
    Option("--ontology", metavar="NAME|FILE", help="A built-in ontology, or a file of your own."),
]
Topic = Annotated[
    list[str] | None,
    Option("--topic", metavar="WORDS", help="A service to look for, in place of an ontology."),
]
_READING = "Reading an ontology"
Root = Annotated[
    list[str] | None,
    Option("--root", metavar="ID", help="Keep only this branch.", rich_help_panel=_READING),
]
Language = Annotated[
    str | None,
    Option(
        "--language",
        metavar="CODE",
        help="The language of the labels, such as fr. English by default.",
        rich_help_panel=_READING,
    ),
]
Sheet = Annotated[
    str | None,
    Option("--sheet", metavar="NAME|N", help="The sheet to read.", rich_help_panel=_READING),
]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="ROLE=NAME",
        help="Name a table's id, label, parent, level, synonyms, definition or descriptions.",
        rich_help_panel=_READING,
    ),
]
MatcherName = Annotated[
    str | None,
    Option(
        "--matcher",
        metavar="NAME",
        help="How to classify: semantic (the default) or fast. For research: ecbr, ecbr-index, "
        "sasf, sesm, stsm, neural or probabilistic.",
    ),
]
Threshold = Annotated[float | None, Option(min=0, help="The least score that makes a match.")]
Model = Annotated[
    str | None, Option(metavar="FOLDER", help="An ONNX sentence encoder to use, not the default.")
]
Examples = Annotated[
    Path | None,
    Option("--examples", metavar="FILE", help="Texts with their concepts, to learn from."),
]
Region = Annotated[
    str | None,
    Option(metavar="COUNTRY", help="The country of phone numbers, such as AU, if a page hides it."),
]
RulesFile = Annotated[
    Path | None,
    Option("--rules", metavar="FILE", help="Selectors for sites that defeat the detection."),
]

_FILTERS = "Filters"
Concepts = Annotated[
    list[str] | None,
    Option(
        "--concept",
        metavar="ID|LABEL",
        help="Only this concept and those below it. Repeat it for several.",
        rich_help_panel=_FILTERS,
    ),
]
Place = Annotated[
    str | None,
    Option(
        "--place",
        metavar="WORDS",
        help="Only with these words in the address or the area served.",
        rich_help_panel=_FILTERS,
    ),
]
Site = Annotated[
    str | None,
    Option("--site", metavar="SITE", help="Only from this site.", rich_help_panel=_FILTERS),
]
MinScore = Annotated[
    float | None,
    Option(
        "--min-score",
        min=0,
        metavar="SCORE",
        help="Only with a match that scores this or more.",
        rich_help_panel=_FILTERS,
    ),
]
Shortlisted = Annotated[
    bool, Option("--shortlisted", help="Only shortlisted providers.", rich_help_panel=_FILTERS)
]
Cluster = Annotated[
    int | None,
    Option("--cluster", metavar="ID", help="Only this cluster.", rich_help_panel=_FILTERS),
]
All = Annotated[
    bool,
    Option("--all", help="Include the records that match no concept.", rich_help_panel=_FILTERS),
]

RESEARCH = "Research"
Train = Annotated[
    Path | None,
    Option(
        "--train",
        metavar="FILE",
        help="A catalog or labelled texts to train the matcher on.",
        rich_help_panel=RESEARCH,
    ),
]
TopicConcept = Annotated[
    str | None,
    Option(
        "--topic-concept",
        metavar="ID",
        help="The topic of neural and probabilistic. The root by default.",
        rich_help_panel=RESEARCH,
    ),
]
Assignments = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="A setting of the published methods: stemmer, stop_words, split, divisor, min_count, "
        "learn, batch, radius, gamma or seed.",
        rich_help_panel=RESEARCH,
    ),
]


def is_typed(context: Context, name: str) -> bool:
    """Whether an option is on the command line, and not only in the settings or the environment."""
    source = context.get_parameter_source(name)
    return bool(source and source.name == "COMMANDLINE")


def research_changes(
    train: Path | None, topic_concept: str | None, assignments: list[str] | None
) -> list[str]:
    """Return the research options in the form that `PublishedSettings.updated` takes."""
    flags = {"train": train, "topic_concept": topic_concept}
    return [*(f"{key}={value}" for key, value in flags.items() if value), *(assignments or ())]
