"""Writes reference/commands.md from the program's own help: `python docs/commands.py`."""

from pathlib import Path

from typer.main import get_command

from whodoes.cli import app

HEAD = """\
# Commands

This page is made from `--help` by `python docs/commands.py`. Results go to standard output, and
progress and warnings to standard error. A command exits with 0 on success, 1 when the job failed,
2 for wrong use and 130 after Ctrl-C. [Settings](settings.md) can stand in for the options.
"""


def contexts(command, name, parent=None):
    context = command.context_class(
        command, parent, name, terminal_width=100, help_option_names=["-h", "--help"]
    )
    yield context
    for word, child in getattr(command, "commands", {}).items():
        yield from contexts(child, word, context)


def reference() -> str:
    sections = (
        f"## {context.command_path}\n\n```text\n{context.get_help()}\n```\n"
        for context in contexts(get_command(app), "whodoes")
    )
    return "\n".join([HEAD, *sections])


if __name__ == "__main__":
    (Path(__file__).parent / "reference/commands.md").write_text(reference(), "utf-8")
