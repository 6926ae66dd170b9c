"""The manual keeps up with the product."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

import whodoes
from tests.support.directory import MOVING, card, listing, name
from whodoes.cli import app

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
MANUAL = "\n".join(PAGES.values())


def commands(command, words="whodoes"):
    yield words, command
    for word, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{words} {word}")


COMMANDS = dict(commands(get_command(app)))


def test_every_command_option_and_public_name_is_in_the_manual():
    options = {
        max(parameter.opts, key=len)
        for words, command in COMMANDS.items()
        for parameter in command.params
        if parameter.param_type_name == "option" and words != "whodoes"
    }
    wanted = {*COMMANDS, *options - {"--output"}, *whodoes.__all__}
    assert {text for text in wanted if not re.search(rf"{text}(?![\w-])", MANUAL)} == set()


def test_every_command_line_in_the_manual_uses_options_that_exist():
    for line in re.findall(r"^(?:\$ )?(whodoes [a-z].*)", MANUAL.replace("\\\n", ""), re.MULTILINE):
        words = max((words for words in COMMANDS if f"{line} ".startswith(f"{words} ")), key=len)
        known = {option for parameter in COMMANDS[words].params for option in parameter.opts}
        assert set(re.findall(r" (--[\w-]+)", line.partition(" #")[0])) <= known, line


def test_every_link_leads_to_a_file_and_the_readme_lists_every_page():
    for path, text in PAGES.items():
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
            assert (path.parent / target).exists(), (path.name, target)
    unlisted = [
        p.name for p in ROOT.glob("docs/*.md") if f"docs/{p.name}" not in PAGES[ROOT / "README.md"]
    ]
    assert unlisted == []


@pytest.mark.parametrize("page", ["README.md", "docs/api.md"])
def test_the_python_examples_run(page, serve, tmp_path, monkeypatch, capsys):
    html = listing([0, card(1, MOVING)])
    site = serve({"/members": html})
    monkeypatch.chdir(tmp_path)
    Path("members.html").write_text(html)
    for example in re.findall(r"```python\n(.*?)```", PAGES[ROOT / page], re.DOTALL):
        exec(example.replace("https://directory.example", site.origin), {})
    assert name(0) in capsys.readouterr().out
