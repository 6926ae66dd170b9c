"""`whodoes.toml`: defaults for the options, which the command line overrides."""

import tomllib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from typer import BadParameter

from whodoes.errors import UsageError, unknown_name

FILE = Path("whodoes.toml")
MAX_BYTES = 2**20

_ONTOLOGY = {"ontology", "topic", "root", "language", "sheet", "column"}
_MATCHER = {"matcher", "threshold", "model", "train", "topic-concept", "set"}

Settings = dict[str, Any]


def use_settings_file(context: Any, arguments: list[str]) -> None:
    """Give a command its defaults. Help does without: it must work, and show no password."""
    if FILE.is_file() and {"-h", "--help"}.isdisjoint(arguments) and not context.resilient_parsing:
        given, _, _ = context.command.make_parser(context).parse_args(list(arguments))
        context.default_map = _defaults(context, given)


def _defaults(context: Any, given: Collection[str]) -> Settings:
    """Return the file's values for a command's parameters, by their names in Python.

    An ontology or a matcher on the command line replaces the file's, with all its details.
    """
    program = context.find_root().command
    crawl, ours = _parameters(program.commands["crawl"]), _parameters(context.command)
    sections = dict(_sections(context, program, _read()))
    shared = {
        key: value
        for key, value in sections[program].items()
        if key in ours and _meaning(ours[key]) == _meaning(crawl[key])
        if key not in _ONTOLOGY or "topic" in ours
    }
    values = shared | sections.get(context.command, {})
    for heads, details in (({"ontology", "topic"}, _ONTOLOGY), ({"matcher"}, _MATCHER)):
        if any(ours[key].name in given for key in heads & ours.keys()):
            values = {key: value for key, value in values.items() if key not in details}
    return {ours[key].name: value for key, value in values.items()}


def _read() -> Settings:
    from whodoes.files import read_text

    if (size := FILE.stat().st_size) > MAX_BYTES:
        raise UsageError(
            f"{FILE} is over {MAX_BYTES // 2**20} MiB. Put long lists of seeds in a file."
        )
    try:
        return tomllib.loads(read_text(FILE).removeprefix("\ufeff")) if size else {}
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"Cannot read {FILE}: {error}. Write key = value, with text in quotes, and Windows "
            "paths in 'single' ones."
        ) from error


def _sections(
    context: Any, command: Any, table: Mapping[str, Any], title: str = ""
) -> Iterable[tuple[Any, Settings]]:
    """Check a table and those within it. The keys at the top are those of `crawl`."""
    children = getattr(command, "commands", {})
    known = _parameters(command if title else children["crawl"])
    where = f"In {FILE}" + (f", under [{title}]" if title else "")
    values = {}
    for spelt, value in table.items():
        key = spelt.casefold().replace("_", "-").lstrip("-")
        if isinstance(value, dict) and key not in known.keys() - children.keys():
            if key not in children:
                raise UsageError(f"{where}: {unknown_name('section', spelt, children or known)}")
            yield from _sections(context, children[key], value, f"{title}.{key}".lstrip("."))
        elif key in known:
            values[key] = _checked(context, known[key], value, f"{where}, {spelt}")
        else:
            raise UsageError(f"{where}: {_unknown_key(key, known, children)}")
    yield command, values


def _unknown_key(key: str, known: Collection[str], children: Mapping[str, Any]) -> str:
    if homes := [f"[{name}]" for name, child in children.items() if key in _parameters(child)]:
        return f"{key!r} is a key of another command. Put it under {' or '.join(homes)}."
    return str(unknown_name("key", key, known))


def _checked(context: Any, parameter: Any, value: Any, where: str) -> Any:
    """Return a value as a shell would have passed it."""
    takes_many = parameter.multiple or parameter.nargs == -1
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, dict | list) for item in items) or (items is value and not takes_many):
        raise UsageError(f"{where} takes {'a list of texts' if takes_many else 'one value'}.")
    texts = list(map(str, items))
    try:
        parameter.process_value(context, texts if takes_many else texts[0])
    except BadParameter as error:
        raise UsageError(f"{where}: {error.message}") from error
    return texts if takes_many else texts[0]


def _parameters(command: Any) -> dict[str, Any]:
    """Of the arguments, only a crawl's seeds are the same from one time to the next."""
    return {
        max(parameter.opts, key=len).lstrip("-"): parameter
        for parameter in command.params
        if parameter.param_type_name == "option" or parameter.name == "seeds"
    }


def _meaning(parameter: Any) -> object:
    """The demo's `--db`, for one, is not the catalog that the other commands share."""
    return parameter.help
