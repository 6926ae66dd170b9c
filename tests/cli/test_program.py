"""What holds for the command line as a whole."""

import subprocess
import sys

import pytest

import whodoes

URL = "postgresql://crawler:hunter2@db.example/trades"


@pytest.mark.parametrize(
    "line",
    [
        f"{URL}",
        f"status {URL}",
        f"crawl {URL} --ontology transport",
        f"crawl a.example --ontology {URL}",
        f"export --output={URL}",
        f"export --db {URL} -o {URL}",
        f"copy a.db b.db {URL}",
    ],
)
def test_a_database_in_the_wrong_place_is_shown_without_its_password(cli, line):
    message = cli(*line.split(), exit_code=2).stderr
    assert "crawler@db.example" in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    "load",
    ["raise KeyboardInterrupt", "raise ImportError from KeyboardInterrupt()"],
)
def test_ctrl_c_during_the_first_imports_leaves_no_traceback(tmp_path, load):
    (tmp_path / "typer.py").write_text(load)
    done = subprocess.run(
        [sys.executable, "-m", "whodoes", "status"],
        cwd=tmp_path,
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (130, b"")


def test_wrong_use_shows_the_usage_and_the_way_to_help(cli):
    assert cli("provider", "note", exit_code=2).stderr.splitlines() == [
        "Usage: whodoes provider note [OPTIONS] ID TEXT...",
        "Try 'whodoes provider note --help' for help.",
        "",
        "Error: Missing argument 'ID'.",
    ]


def test_a_group_with_no_command_shows_its_help(cli):
    assert cli("provider", exit_code=2).stderr == cli("provider", "-h").stdout


def test_help_has_sections_defaults_and_examples(cli):
    shown = cli("export", "--help").stdout
    assert "\nFilters:\n  --concept ID|LABEL" in shown
    assert "--by record|provider" in shown
    assert "[default: " in " ".join(cli("crawl", "--help").stdout.split())
    assert "\nExamples:\n  whodoes export " in shown


def test_version(cli):
    assert cli("--version").stdout == f"whodoes {whodoes.__version__}\n"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("ontology co", "convert"), ("crawl a.example --max-d", "--max-depth")],
)
def test_a_shell_completes_commands_and_options(cli, tmp_path, typed, offered):
    (tmp_path / "whodoes.toml").write_text("broken")
    asked = {"COMP_WORDS": f"whodoes {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert cli(env=asked | {"_WHODOES_COMPLETE": "complete_bash"}).stdout.split() == [offered]
