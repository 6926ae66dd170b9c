"""`whodoes lattice`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.console import count, say
from whodoes.cli.output import check_output, write_output
from whodoes.errors import UsageError

if TYPE_CHECKING:
    from whodoes.research.lattices.lattice import Lattice

_MAX_LISTED = 8


def lattice(
    file: Annotated[
        Path | None,
        Argument(
            metavar="FILE", help="A context: .cxt, a table of crosses, JSON or Galicia's XML."
        ),
    ] = None,
    agent: Annotated[
        str | None, Option(metavar="NAME", help="An agent of the catalog's teams, such as A1.")
    ] = None,
    db: options.Db = options.DEFAULT_DB,
    as_json: options.Json = False,
    format_name: Annotated[
        str | None,
        Option(
            "--format",
            metavar="NAME",
            help="json, svg, cxt, csv, bin.xml or lat.xml. By default, the file's extension.",
        ),
    ] = None,
    output: options.Output = None,
    max_concepts: Annotated[
        int, Option(min=1, metavar="N", help="Refuse a file that has more.")
    ] = 100_000,
) -> None:
    """Build the concept lattice of a formal context, or of an agent's pages."""
    from whodoes.catalog import Catalog
    from whodoes.research.lattices.formats import format_of, read_context, serialize_lattice
    from whodoes.research.lattices.lattice import build_lattice
    from whodoes.research.teams import agent_lattice

    if (file is None) == (agent is None):
        raise UsageError("Give either a context's FILE, or --agent NAME.")
    if as_json and format_name not in (None, "json"):
        raise UsageError("Give --json or --format, not both.")
    check_output(output, file)
    name = "json" if as_json else (format_name or output) and format_of(format_name, output)
    if file:
        built = build_lattice(read_context(file), max_concepts)
    else:
        with Catalog(db) as catalog, catalog.reading() as connection:
            built = agent_lattice(connection, agent or "")
    if name:
        write_output(serialize_lattice(built, name), output, _size(built))
    else:
        _show(built)


def _size(built: "Lattice") -> str:
    context = built.context
    return (
        f"{count(len(context.objects), 'object')}, {count(len(context.attributes), 'attribute')}, "
        f"{count(len(built), 'concept')}, {count(len(built.edges), 'edge')}"
    )


def _show(built: "Lattice") -> None:
    say(_size(built))
    shown = None
    for level, (extent, intent) in sorted(
        zip(built.levels, built.concepts, strict=True), key=lambda pair: pair[0]
    ):
        if level != shown:
            shown = level
            say()
            say(f"Level {level}")
        say(f"    {_listed(built.attributes(intent))}  {_listed(built.objects(extent))}")


def _listed(names: list[str]) -> str:
    more = [f"and {len(names) - _MAX_LISTED:,} more"] if len(names) > _MAX_LISTED else []
    return "{" + ", ".join([*names[:_MAX_LISTED], *more]) + "}"
