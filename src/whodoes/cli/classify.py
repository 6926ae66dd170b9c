"""`whodoes classify`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.console import print_json


def classify(
    file: Annotated[Path, Argument(help='JSON Lines, each {"text": ...}.')],
    ontology: options.OntologySource = None,
    matcher: options.MatcherName = None,
    top: Annotated[int, Option(min=1, help="How many leaves to rank.")] = 5,
) -> None:
    """Give each text in a file its concepts."""
    from whodoes.classify import MatcherSettings, load_matcher
    from whodoes.files import read_bytes
    from whodoes.model import Record
    from whodoes.ontology import load_ontology

    texts = [json.loads(line)["text"] for line in read_bytes(file).splitlines()]
    chosen = load_matcher(
        load_ontology(ontology or "transport"), MatcherSettings(matcher or "fast")
    )
    for answer in chosen.classify([Record("", descriptions=(text,)) for text in texts], top):
        ranked = [match.to_json() for match in answer.ranked]
        print_json({"ranked": ranked, "matched": [match.concept_id for match in answer.matched]})
