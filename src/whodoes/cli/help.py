"""Help in titled sections, as plain text: loading typer's own panels would double the start."""

import re
from collections import defaultdict
from typing import Any

from typer import Typer
from typer.core import TyperCommand, TyperGroup

from whodoes.cli.examples import examples_of
from whodoes.cli.options import READING, RESEARCH
from whodoes.cli.passwords import hiding_passwords, refuse_misplaced_urls
from whodoes.cli.settings_file import use_settings_file

Sections = dict[str, list[tuple[str, str]]]

_RANGE = re.compile(r"; [\d<=]*x[<>=\d]+(?=\]$)| +\[[\d<=]*x[<>=\d]+\]$")


class HelpCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        use_settings_file(ctx, args)
        with hiding_passwords(args):
            rest = super().parse_args(ctx, list(args))
        if not ctx.resilient_parsing:
            refuse_misplaced_urls(args, ctx.params)
        return rest

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        _write_examples(ctx, formatter)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        _write_parameters(ctx, formatter)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        pieces = super().collect_usage_pieces(ctx)
        return [re.sub(r"[{}]|(?<=\.\.\.[}\]])\.\.\.", "", piece) for piece in pieces]


class HelpGroup(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if ctx.parent and self.commands.keys().isdisjoint(args):
            use_settings_file(ctx, args)
        return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        with hiding_passwords(args):
            return super().resolve_command(ctx, args)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        _write_examples(ctx, formatter)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        _write_parameters(ctx, formatter)
        sections: Sections = defaultdict(list)
        for name, command in self.commands.items():
            sections[_title(command, "Commands")].append((name, command.get_short_help_str(200)))
        _write(formatter, sections)


def use_plain_help(app: Typer) -> None:
    """Give this kind of help to all the commands that an app has by now."""
    for command in app.registered_commands:
        command.cls = HelpCommand
    for group in app.registered_groups:
        group.cls = HelpGroup
        if group.typer_instance:
            use_plain_help(group.typer_instance)


def _write_parameters(ctx: Any, formatter: Any) -> None:
    sections: Sections = defaultdict(list, Arguments=[], Options=[])
    for parameter in ctx.command.get_params(ctx):
        if row := parameter.get_help_record(ctx):
            # Python's types and ranges say little to someone at a shell. Choices do.
            is_argument = parameter.param_type_name == "argument"
            name = parameter.metavar if is_argument else re.sub("[<>]", "", row[0])
            title = _title(parameter, "Arguments" if is_argument else "Options")
            sections[title].append((name, _RANGE.sub("", row[1])))
    for title in (READING, RESEARCH):  # last, as few people need them
        sections[title] = sections.pop(title, [])
    _write(formatter, sections)


def _write_examples(ctx: Any, formatter: Any) -> None:
    if ctx.parent and (examples := examples_of(ctx.command_path.partition(" ")[2])):
        with formatter.section("Examples"):
            formatter.write("".join(f"  {line}\n" for line in examples))


def _title(item: object, default: str) -> str:
    title = getattr(item, "rich_help_panel", None)
    return title if isinstance(title, str) else default


def _write(formatter: Any, sections: Sections) -> None:
    for title, rows in sections.items():
        if rows:
            with formatter.section(title):
                formatter.write_dl(rows)
