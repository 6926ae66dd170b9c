"""Help in titled sections, as plain text: loading typer's own panels would double the start."""

import re
from collections import defaultdict
from typing import Any

from typer import Typer, TyperException
from typer.core import TyperCommand, TyperGroup

from whodoes.cli.examples import examples_of
from whodoes.cli.settings_file import use_settings_file
from whodoes.location import is_url, shown

Sections = dict[str, list[tuple[str, str]]]


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        use_settings_file(ctx, args)
        urls = list(filter(is_url, args))
        try:
            return super().parse_args(ctx, args)
        except TyperException as error:  # it may quote a database's URL that lacks its --db
            for url in urls:
                error.message = error.message.replace(url, shown(url))
            raise

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        _write_examples(ctx, formatter)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        pieces = super().collect_usage_pieces(ctx)
        return [re.sub(r"[{}]|(?<=\.\.\.[}\]])\.\.\.", "", piece) for piece in pieces]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: Sections = defaultdict(list, Arguments=[], Options=[])
        for parameter in self.get_params(ctx):
            if row := parameter.get_help_record(ctx):
                is_argument = parameter.param_type_name == "argument"
                # Python's names for types say nothing to someone at a shell.
                name = re.sub(r" <.*>", "" if is_argument else " VALUE", row[0])
                title = _title(parameter, "Arguments" if is_argument else "Options")
                sections[title].append((name, row[1]))
        _write(formatter, sections)


class Group(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if ctx.parent and self.commands.keys().isdisjoint(args):
            use_settings_file(ctx, args)
        return super().parse_args(ctx, args)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        _write_examples(ctx, formatter)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        sections: Sections = defaultdict(list)
        for name, command in self.commands.items():
            sections[_title(command, "Commands")].append((name, command.get_short_help_str(200)))
        _write(formatter, sections)


def use_plain_help(app: Typer) -> None:
    """Give this kind of help to all the commands that an app has by now."""
    for command in app.registered_commands:
        command.cls = Command
    for group in app.registered_groups:
        group.cls = Group
        if group.typer_instance:
            use_plain_help(group.typer_instance)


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
