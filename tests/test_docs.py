"""The manual keeps up with the product."""

import re
import shlex
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook
from typer.main import get_command

import whodoes
from docs.commands import reference
from tests.support.directory import MOVING, card, listing, name
from whodoes.cli import app
from whodoes.cli.examples import examples_of

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
MANUAL = "\n".join(PAGES.values())


def commands(command, words="whodoes"):
    yield words, command
    for word, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{words} {word}")


COMMANDS = dict(commands(get_command(app)))


def test_the_command_reference_is_up_to_date():
    assert PAGES[ROOT / "docs/commands.md"] == reference(), "run: python docs/commands.py"


def test_every_command_has_an_example_and_every_public_name_is_in_the_manual():
    assert [words for words in list(COMMANDS)[1:] if not examples_of(words.partition(" ")[2])] == []
    assert [name for name in whodoes.__all__ if not re.search(rf"{name}\b", MANUAL)] == []


def test_every_command_line_in_the_manual_and_the_help_parses():
    blocks = re.findall(r"```\w*\n(.*?)```", MANUAL.replace("\\\n", ""), re.DOTALL)
    lines = re.findall(r"^(?:\$ |  )?(whodoes [a-z].*)", "".join(blocks), re.MULTILINE)
    assert len(lines) > 100
    for line in lines:
        words = max((words for words in COMMANDS if f"{line} ".startswith(f"{words} ")), key=len)
        arguments = shlex.split(re.sub(r" [>|] .*", "", line.removeprefix(words)), comments=True)
        COMMANDS[words].make_context(words, arguments)


def test_every_link_leads_to_a_file_and_the_readme_lists_every_page():
    for path, text in PAGES.items():
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
            assert (path.parent / target).exists(), (path.name, target)
    unlisted = [
        p.name for p in ROOT.glob("docs/*.md") if f"docs/{p.name}" not in PAGES[ROOT / "README.md"]
    ]
    assert unlisted == []


def test_the_tutorial_runs_from_top_to_bottom(serve, tmp_path, monkeypatch):
    site = serve({"/members": listing([0, card(1, MOVING)])})
    text = PAGES[ROOT / "docs/tutorial.md"].replace("https://directory.example", site.origin)
    monkeypatch.chdir(tmp_path)
    Path("whodoes.toml").write_text("delay = 0")
    for file, content in re.findall(r"`(\w+\.csv)`:\s+```csv\n(.*?)```", text, re.DOTALL):
        Path(file).write_text(content)
    for line in "".join(
        re.findall(r"```sh\n(.*?)```", text.replace("\\\n", ""), re.DOTALL)
    ).splitlines():
        assert not app(shlex.split(line)[1:], standalone_mode=False), line
    rows = CalamineWorkbook.from_path("suppliers.xlsx").get_sheet_by_index(0).to_python()
    assert [name(0) in row and "Refrigerated transport" in row for row in rows].count(True) == 1
    assert all(
        "<svg" in Path(page).read_text("utf-8") for page in ("matchers.html", "strategies.html")
    )


@pytest.mark.parametrize("page", ["README.md", "docs/api.md"])
def test_the_python_examples_run(page, serve, tmp_path, monkeypatch, capsys):
    html = listing([0, card(1, MOVING)])
    site = serve({"/members": html})
    monkeypatch.chdir(tmp_path)
    Path("members.html").write_text(html)
    for example in re.findall(r"```python\n(.*?)```", PAGES[ROOT / page], re.DOTALL):
        exec(example.replace("https://directory.example", site.origin), {})
    assert name(0) in capsys.readouterr().out
