"""`whodoes ontology`."""

import logging
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from whodoes.cli import options
from whodoes.cli.bundles import bundled
from whodoes.cli.choices import OntologyFileChoice
from whodoes.cli.console import count, print_json, say
from whodoes.cli.llm import LlmServerChoice, showing_answers
from whodoes.cli.output import check_output, write_output
from whodoes.errors import UsageError, WhodoesError

if TYPE_CHECKING:
    from whodoes.ontology import Ontology

log = logging.getLogger(__name__)
app = Typer(help="List, show, check, convert and describe ontologies.", no_args_is_help=True)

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
        say(f"{ontology.name:<10} {_size(ontology):<25} {about}")


@app.command()
def history(db: options.Db = options.DEFAULT_DB, as_json: options.Json = False) -> None:
    """List the ontologies that a catalog used before. `reclassify --earlier` goes back to one."""
    from whodoes.catalog import Catalog
    from whodoes.catalog.properties import earlier_ontologies

    with Catalog(db) as catalog, catalog.reading() as connection:
        earlier = earlier_ontologies(connection)
    if as_json:
        print_json({"ontologies": [asdict(each) for each in earlier]})
        return
    for each in earlier:
        until = time.strftime("%Y-%m-%d %H:%M", time.localtime(each.replaced_at))
        say(f"{each.id:<4} until {until}  {each.name}")
    if not earlier:
        log.info("This catalog has had no other ontology.")


@app.command()
@bundled
def show(
    source: Source,
    depth: Annotated[
        int | None, Option(min=1, metavar="N", help="How many levels of the tree.")
    ] = None,
    as_json: options.Json = False,
    *,
    reading: OntologyFileChoice,
) -> None:
    """Print the concepts as a tree, or with all their text as JSON."""
    from whodoes.ontology import read_ontology

    ontology = read_ontology(source, reading.as_options())
    if as_json:
        print_json({"name": ontology.name, "concepts": [asdict(c) for c in ontology]})
        return
    for line in _tree(ontology, depth):
        say(line)
    log.info("%s", _size(ontology))


@app.command()
@bundled
def check(
    source: Source,
    as_json: options.Json = False,
    *,
    reading: OntologyFileChoice,
) -> None:
    """Find cycles, duplicates, missing parents and leaves that are too alike.

    Exits with 1 if there is an error, which keeps the ontology from loading.
    """
    from whodoes.ontology import check_ontology

    problems = check_ontology(source, reading.as_options())
    errors = sum(problem.severity == "error" for problem in problems)
    if as_json:
        print_json({"problems": [asdict(problem) for problem in problems]})
    else:
        for problem in problems:
            say(f"{problem.place}: {problem.severity}: {problem.message}")
        say(f"{count(errors, 'error')}, {count(len(problems) - errors, 'warning')}")
    if errors:
        raise Exit(1)


@app.command()
@bundled
def convert(
    source: Source,
    output: options.Output = None,
    format_name: Annotated[
        str | None,
        Option(
            "--format",
            metavar="NAME",
            help="skos, owl, csv or outline. By default, as FILE ends: .ttl, .owl, .csv or .txt.",
        ),
    ] = None,
    *,
    reading: OntologyFileChoice,
) -> None:
    """Write an ontology in another format, or copy a built-in one to edit."""
    from whodoes.ontology import format_of, read_ontology, serialize_ontology

    format_name = format_name or format_of(output)
    check_output(output, Path(source))
    ontology = read_ontology(source, reading.as_options())
    content = serialize_ontology(ontology, format_name.lower())
    write_output(content, output, count(len(ontology), "concept"))


@app.command()
@bundled
def describe(
    source: Source,
    output: Annotated[Path | None, options.output("A new .txt, .csv, .ttl or .owl file.")] = None,
    *,
    llm: LlmServerChoice,
    reading: OntologyFileChoice,
) -> None:
    """Have a language model write advertisers' phrases for the leaves that have none."""
    from whodoes.llm.descriptions import describe_ontology
    from whodoes.ontology import format_of, read_ontology, serialize_ontology

    if not (model := llm.as_settings()):
        raise UsageError("Name a language model, with --llm BASE_URL and --llm-model NAME.")
    format_name = format_of(output)
    _check_new(output)
    ontology = read_ontology(source, reading.as_options())
    if not (bare := [leaf.id for leaf in ontology.leaves if not leaf.descriptions]):
        log.info("Every leaf has descriptions already.")
    with showing_answers() as on_progress:
        described = describe_ontology(ontology, model, on_progress)
    done = sum(bool(described[key].descriptions) for key in bare)
    if bare and not done:
        if model.limit == 0:
            return
        raise WhodoesError("No leaf was described, so nothing was written.")
    content = serialize_ontology(described, format_name)
    write_output(content, output, f"{count(len(described), 'concept')}, {done:,} newly described,")
    if output and done < len(bare):
        log.info("Leaves still without: %s. To go on, describe that file.", f"{len(bare) - done:,}")
    elif output:
        log.info("Read and edit the phrases, then give the file to --ontology.")


def _check_new(output: Path | None) -> None:
    check_output(output)
    if output and output.exists():
        raise UsageError(f"{output} exists, and may hold your edits. Remove it, or name another.")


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
    return f"{count(len(ontology), 'concept')}, {leaves:,} {'leaf' if leaves == 1 else 'leaves'}"


@app.command()
def induce(
    db: options.Db = options.DEFAULT_DB,
    output: Annotated[Path | None, options.output("A new .txt, .csv, .ttl or .owl file.")] = None,
    method: Annotated[
        str,
        Option(metavar="NAME", help="phrases, or rules (the published association rules)."),
    ] = "phrases",
    support: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            metavar="SHARE",
            help="The least share of the records behind a concept: 0.004, or 0.1 for rules.",
        ),
    ] = None,
) -> None:
    """Propose an ontology from all the records of a catalog, to edit and crawl with."""
    from whodoes.ontology import format_of, serialize_ontology
    from whodoes.pipeline.induction import induce_from_catalog

    format_name = format_of(output)
    _check_new(output)
    ontology = induce_from_catalog(db, method, support)
    content = serialize_ontology(ontology, format_name)
    write_output(content, output, count(len(ontology), "concept"))
    if output:
        log.info("Edit it, then give it to `whodoes reclassify --ontology`.")
