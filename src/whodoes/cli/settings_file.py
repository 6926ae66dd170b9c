"""`whodoes.toml`: defaults for the options, which the command line overrides."""

import logging
from collections.abc import Collection, Iterable, Mapping
from inspect import Parameter, Signature
from itertools import takewhile
from pathlib import Path
from typing import Any

from typer import BadParameter, Typer

from whodoes.cli.declarations import declared, is_option, subcommands
from whodoes.errors import UsageError, unknown_name

FILE = Path("whodoes.toml")
MAX_BYTES = 2**20

_ONTOLOGY = {"ontology", "topic", "root", "language", "sheet", "column"}
_MATCHER = {"matcher", "threshold", "model", "train", "topic-concept", "set"}

Settings = dict[str, Any]

log = logging.getLogger(__name__)


def file_defaults(program: Any, arguments: list[str]) -> Settings:
    """Return the file's values by parameter name, nested by command as a `default_map` is.

    An ontology or a matcher on the command line replaces the file's, with all its details.
    """
    if not FILE.is_file():
        return {}
    sections = _without_llm(dict(_sections(program, _read())))
    crawl = _parameters(subcommands(program)["crawl"])
    flags = {word.partition("=")[0] for word in takewhile(lambda word: word != "--", arguments)}

    def defaults(command: Any) -> Settings:
        ours = _parameters(command)
        # Options with the same help mean the same. The demo's --db, for one, is another catalog.
        shared = {
            key: value
            for key, value in sections[program].items()
            if key in ours and ours[key].help == crawl[key].help
            if key not in _ONTOLOGY or "topic" in ours
        }
        values = shared | sections.get(command, {})
        for heads, details in (({"ontology", "topic"}, _ONTOLOGY), ({"matcher"}, _MATCHER)):
            if any(f"--{key}" in flags for key in heads & ours.keys()):
                values = {key: value for key, value in values.items() if key not in details}
        below = {name: defaults(child) for name, child in subcommands(command).items()}
        return {ours[key].name: value for key, value in values.items()} | below

    return {name: defaults(command) for name, command in subcommands(program).items()}


def _without_llm(sections: dict[Any, Settings]) -> dict[Any, Settings]:
    """A file may come with someone else's folder, so it must not say where texts and keys go."""
    if any(key.startswith("llm") for values in sections.values() for key in values):
        log.warning("The llm keys in %s are ignored. Give them on the command line.", FILE)
    return {
        command: {key: value for key, value in values.items() if not key.startswith("llm")}
        for command, values in sections.items()
    }


def _read() -> Settings:
    from whodoes.files import read_toml

    if FILE.stat().st_size > MAX_BYTES:
        raise UsageError(
            f"{FILE} is over {MAX_BYTES // 2**20} MiB. Put long lists of seeds in a file."
        )
    try:
        return read_toml(FILE)
    except ValueError as error:
        raise UsageError(
            f"Cannot read {FILE}: {error}. Write key = value, with text in quotes, and Windows "
            "paths in 'single' ones."
        ) from error


def _sections(
    command: Any, table: Mapping[str, Any], title: str = ""
) -> Iterable[tuple[Any, Settings]]:
    """Check a table and those within it. The keys at the top are those of `crawl`."""
    children = subcommands(command)
    owner = command if title else children["crawl"]
    known = _parameters(owner)
    where = f"In {FILE}" + (f", under [{title}]" if title else "")
    values = {}
    for spelt, value in table.items():
        key = spelt.casefold().replace("_", "-").lstrip("-")
        if isinstance(value, dict) and key not in known.keys() - children.keys():
            if key not in children:
                raise UsageError(f"{where}: {unknown_name('section', spelt, children or known)}")
            yield from _sections(children[key], value, f"{title}.{key}".lstrip("."))
        elif key in known:
            values[key] = _checked(owner, known[key], value, f"{where}, {spelt}")
        else:
            raise UsageError(f"{where}: {_unknown_key(key, known, children)}")
    yield command, values


def _unknown_key(key: str, known: Collection[str], children: Mapping[str, Any]) -> str:
    if homes := [f"[{name}]" for name, child in children.items() if key in _parameters(child)]:
        return f"{key!r} is a key of another command. Put it under {' or '.join(homes)}."
    return str(unknown_name("key", key, known))


def _checked(command: Any, parameter: Any, value: Any, where: str) -> Any:
    """Return a value as a shell would have passed it."""
    takes_many = parameter.multiple or parameter.nargs == -1
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, dict | list) for item in items) or (items is value and not takes_many):
        raise UsageError(f"{where} takes {'a list of texts' if takes_many else 'one value'}.")
    passed = list(map(str, items)) if takes_many else str(value)
    try:
        _parse(declared(command, parameter), passed)
    except BadParameter as error:
        raise UsageError(f"{where}: {error.message}") from error
    return passed


def _parse(parameter: Parameter, value: str | list[str]) -> None:
    """Have typer check a value, by running a command that only takes this parameter."""

    def accept(**_: object) -> None:
        pass

    accept.__signature__ = Signature([parameter])  # type: ignore[attr-defined]
    accept.__annotations__ = {}
    app = Typer(add_completion=False)
    app.command()(accept)
    app([], default_map={parameter.name: value}, standalone_mode=False)


def _parameters(command: Any) -> dict[str, Any]:
    """Return the parameters that the file may set, by key: the options, and a crawl's seeds."""
    return {
        max(parameter.opts, key=len).lstrip("-"): parameter
        for parameter in command.params
        if is_option(parameter) or parameter.name == "seeds"
    }
