"""Help as plain text in titled sections. Typer's panels load slowly and show Python's types."""

import inspect
import shutil
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from typer import Typer
from typer.core import TyperCommand, TyperGroup

from whodoes.cli.declarations import declared, is_option, subcommands
from whodoes.cli.examples import examples_of
from whodoes.cli.options import READING, RESEARCH

HELP_FLAGS = ("-h", "--help")

_MAX_WIDTH = 100
_MAX_NAME_WIDTH = 30

Row = tuple[str, str]


class HelpCommand(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        return help_text(ctx)


class HelpGroup(TyperGroup):
    def get_help(self, ctx: Any) -> str:
        return help_text(ctx)


def use_plain_help(app: Typer) -> None:
    """Give this kind of help to all the commands that an app has by now."""
    for command in app.registered_commands:
        command.cls = HelpCommand
    for group in app.registered_groups:
        group.cls = HelpGroup
        if group.typer_instance:
            use_plain_help(group.typer_instance)


def usage(context: Any) -> str:
    """Return the usage line of a context's command."""
    arguments = [_in_usage(each) for each in context.command.params if not is_option(each)]
    if subcommands(context.command):
        arguments.append("COMMAND [ARGS]...")
    return " ".join(["Usage:", context.command_path, "[OPTIONS]", *arguments])


def _in_usage(argument: Any) -> str:
    name = _argument_name(argument).removesuffix("...")
    return (name if argument.required else f"[{name}]") + ("..." if argument.nargs == -1 else "")


def help_text(context: Any) -> str:
    width = context.terminal_width or max(min(shutil.get_terminal_size()[0], _MAX_WIDTH) - 2, 50)
    blocks = [usage(context)]
    for paragraph in _paragraphs(context.command):
        blocks.append(textwrap.indent(textwrap.fill(paragraph, width - 2), "  "))
    for title, rows in _sections(context.command).items():
        if rows:
            blocks.append("\n".join([f"{title}:", *_table(rows, width)]))
    if context.parent and (examples := examples_of(context.command_path.partition(" ")[2])):
        blocks.append("\n  ".join(["Examples:", *examples]))
    return "\n\n".join(blocks)


def _paragraphs(command: Any) -> list[str]:
    return [" ".join(part.split()) for part in inspect.cleandoc(command.help or "").split("\n\n")]


def _sections(command: Any) -> dict[str, list[Row]]:
    sections: dict[str, list[Row]] = defaultdict(list, Arguments=[], Options=[])
    for parameter in command.params:
        if not parameter.hidden:
            title = _title(parameter, "Options" if is_option(parameter) else "Arguments")
            sections[title].append((_name(command, parameter), _description(parameter)))
    sections["Options"].append((", ".join(HELP_FLAGS), "Show this message and exit."))
    for title in (READING, RESEARCH):  # last, as few people need them
        if title in sections:
            sections[title] = sections.pop(title)
    for name, child in subcommands(command).items():
        summary = _paragraphs(child)[0].partition(". ")[0].removesuffix(".")
        sections[_title(child, "Commands")].append((name, f"{summary}."))
    return sections


def _title(item: Any, default: str) -> str:
    return item.rich_help_panel if isinstance(item.rich_help_panel, str) else default


def _argument_name(parameter: Any) -> str:
    return str(parameter.metavar or parameter.name.upper())


def _name(command: Any, parameter: Any) -> str:
    """Return a parameter as it is typed, such as "-o, --output FILE"."""
    if not is_option(parameter):
        return _argument_name(parameter)
    flags = ", ".join(sorted(parameter.opts, key=len))
    if parameter.is_flag:
        return " / ".join([flags, *parameter.secondary_opts])
    value = parameter.metavar or "|".join(_choices(declared(command, parameter).annotation))
    return f"{flags} {value or 'VALUE'}"


def _choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in _choices(part)]


def _description(parameter: Any) -> str:
    notes = [f"env var: {parameter.envvar}"] if parameter.envvar else []
    if parameter.required:
        notes.append("required")
    elif not isinstance(parameter.default, bool) and parameter.default not in (None, "", (), []):
        notes.append(f"default: {parameter.default}")
    text = parameter.help or ""
    return f"{text}  [{'; '.join(notes)}]".lstrip() if notes else text


def _table(rows: list[Row], width: int) -> Iterator[str]:
    """Yield names and their wrapped descriptions in two columns."""
    indent = " " * (min(max(len(name) for name, _ in rows), _MAX_NAME_WIDTH) + 4)
    for name, description in rows:
        start = f"  {name}  ".ljust(len(indent))
        if len(start) > len(indent) or not description:
            yield start.rstrip()
            start = indent
        yield from textwrap.wrap(description, width, initial_indent=start, subsequent_indent=indent)
