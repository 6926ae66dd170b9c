"""`whodoes ontology`, and the options by which other commands choose one."""

import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from whodoes.cli import options
from whodoes.cli.console import print_json, printable
from whodoes.errors import UsageError

if TYPE_CHECKING:
    from whodoes.ontology import Ontology, ReadingOptions

log = logging.getLogger(__name__)
app = Typer(help="List, show, check and convert ontologies.", no_args_is_help=True)

Source = Annotated[
    str, Argument(metavar="NAME|FILE", help="A built-in ontology, or a file of your own.")
]


@app.command("list")
def list_built_in(as_json: options.Json = False) -> None:
    """List the built-in ontologies."""
    from whodoes.ontology import built_in_names, load_ontology

    ontologies = [load_ontology(name) for name in built_in_names()]
    if as_json:
        rows = [{"name": o.name, "concepts": len(o), "leaves": len(o.leaves)} for o in ontologies]
        print_json({"ontologies": rows})
        return
    for ontology in ontologies:
        about = ontology.roots[0].definition or ""
        print(f"{ontology.name:<10} {_size(ontology):<25} {about}")


@app.command()
def show(
    source: Source,
    depth: Annotated[int | None, Option(min=1, help="How many levels of the tree.")] = None,
    as_json: options.Json = False,
    root: options.Root = None,
    language: options.Language = None,
    sheet: options.Sheet = None,
    column: options.Columns = None,
) -> None:
    """Print the concepts as a tree, or with all their text as JSON."""
    from dataclasses import asdict

    from whodoes.ontology import read_ontology

    ontology = read_ontology(source, _reading(root, language, sheet, column))
    if as_json:
        print_json({"name": ontology.name, "concepts": [asdict(c) for c in ontology]})
        return
    for line in _tree(ontology, depth):
        print(printable(line))
    log.info("%s", _size(ontology))


@app.command()
def check(
    source: Source,
    as_json: options.Json = False,
    root: options.Root = None,
    language: options.Language = None,
    sheet: options.Sheet = None,
    column: options.Columns = None,
) -> None:
    """Find cycles, duplicates, missing parents and leaves that are too alike.

    Exits with 1 if there is an error, which keeps the ontology from loading.
    """
    from dataclasses import asdict

    from whodoes.ontology import check_ontology

    problems = check_ontology(source, _reading(root, language, sheet, column))
    errors = sum(problem.severity == "error" for problem in problems)
    if as_json:
        print_json({"problems": [asdict(problem) for problem in problems]})
    else:
        for problem in problems:
            print(printable(f"{problem.place}: {problem.severity}: {problem.message}"))
        print(f"{_count(errors, 'error')}, {_count(len(problems) - errors, 'warning')}")
    if errors:
        raise Exit(1)


@app.command()
def convert(
    source: Source,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Where to write.")
    ] = None,
    format_name: Annotated[
        str | None,
        Option(
            "--format",
            metavar="NAME",
            help="skos, owl, csv or outline. By default, as FILE ends: .ttl, .owl, .csv or .txt.",
        ),
    ] = None,
    root: options.Root = None,
    language: options.Language = None,
    sheet: options.Sheet = None,
    column: options.Columns = None,
) -> None:
    """Write an ontology in another format, or copy a built-in one to edit."""
    from whodoes.files import replacing
    from whodoes.ontology import format_of, read_ontology, serialize_ontology

    format_name = format_name or format_of(output)
    if output and output.resolve() == Path(source).resolve():
        raise UsageError(f"{output} is the file being read. Write to another.")
    ontology = read_ontology(source, _reading(root, language, sheet, column))
    content = serialize_ontology(ontology, format_name.lower())
    if output is None:
        sys.stdout.buffer.write(content)
        return
    with replacing(output) as file:
        file.write(content)
    log.info("Wrote %s to %s.", _count(len(ontology), "concept"), output)


def _tree(ontology: "Ontology", max_depth: int | None) -> Iterator[str]:
    """A concept appears under each of its parents, and what is below it only once."""
    opened = set()
    waiting = [(root, 1, "", "") for root in reversed(ontology.roots)]
    while waiting:
        concept, depth, lead, indent = waiting.pop()
        children = ontology.children(concept.id)
        is_folded = depth == max_depth or concept.id in opened
        yield f"{lead}{concept.label} [{concept.id}]{' …' if children and is_folded else ''}"
        if not is_folded:
            opened.add(concept.id)
            for number, child in enumerate(reversed(children)):
                fork, rail = ("├─ ", "│  ") if number else ("└─ ", "   ")
                waiting.append((child, depth + 1, indent + fork, indent + rail))


def _size(ontology: "Ontology") -> str:
    leaves = len(ontology.leaves)
    return f"{_count(len(ontology), 'concept')}, {leaves:,} {'leaf' if leaves == 1 else 'leaves'}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def chosen_ontology(
    source: str | None,
    topics: list[str] | None = None,
    roots: list[str] | None = None,
    language: str | None = None,
    sheet: str | None = None,
    columns: list[str] | None = None,
) -> "Ontology | None":
    """Load what a command's options ask for. Return None if they name no ontology or topic."""
    from whodoes.ontology import read_ontology, topic_ontology

    if source is not None and topics:
        raise UsageError("Give --ontology or --topic, not both.")
    if source is not None:
        return read_ontology(source, _reading(roots, language, sheet, columns))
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
