"""`whodoes.toml`, read by the real parser in this process."""

import pytest
from typer.main import get_command

from tests.support.directory import listing, write_ontology
from whodoes.cli import app
from whodoes.cli.settings_file import file_defaults
from whodoes.errors import UsageError


@pytest.fixture
def parse(tmp_path, monkeypatch):
    """Return the values that a command would run with."""
    monkeypatch.chdir(tmp_path)

    def run(text, *words, encoding="utf-8"):
        (tmp_path / "whodoes.toml").write_bytes(text.encode(encoding))
        command = get_command(app)
        context = command.context_class(command, default_map=file_defaults(command, list(words)))
        while words and words[0] in getattr(command, "commands", {}):
            parent, name, words = context, words[0], words[1:]
            command = command.commands[name]
            context = command.context_class(command, parent, name)
        return command.make_context(name, list(words), parent).params

    return run


def test_a_file_stands_in_for_the_whole_command_line(serve, cli, tmp_path):
    site = serve({"/": listing([0, 1], ["/jobs/1"])})
    write_ontology(tmp_path / "trades.csv")
    (tmp_path / "whodoes.toml").write_text(
        f'seeds = "{site.url}"\nontology = "trades.csv"\ndb = "mine.db"\nmatcher = "fast"\n'
        'delay = 0\ndeny = ["/jobs/"]\n[export]\nformat = "csv"\nall = true\n'
    )
    cli("crawl")
    assert site.paths == ["/"]
    assert len(cli("export").stdout.splitlines()) == 3
    assert not (tmp_path / "whodoes.db").exists()


def test_the_command_line_comes_first_then_the_environment_a_section_and_the_top(
    parse, monkeypatch
):
    text = 'db = "top"\n[search]\ndb = "section"\n[provider.show]\njson = true'
    assert parse(text, "status")["db"] == "top"
    assert parse(text, "provider", "show", "1") == {"provider": 1, "db": "top", "as_json": True}
    assert parse(text, "search", "x")["db"] == "section"
    monkeypatch.setenv("WHODOES_DB", "environment")
    assert parse(text, "search", "x")["db"] == "environment"
    assert parse(text, "search", "x", "--db", "line")["db"] == "line"


def test_a_key_at_the_top_reaches_only_options_of_the_same_meaning(parse):
    text = 'db = "mine"\nthreshold = 0.7\nontology = "a.csv"\nroot = 48'
    assert parse(text, "demo")["db"] is None
    assert not parse(text, "ontology", "show", "mining")["root"]
    assert list(parse(text, "reclassify")["root"]) == ["48"]
    other = parse(text, "reclassify", "--topic", "towing", "--matcher", "ecbr")
    assert (other["ontology"], other["threshold"], bool(other["root"])) == (None, None, False)
    assert not parse(text, "reclassify", "--ontology=mining")["root"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_as_people_save_it(parse, encoding):
    text = "# Société générale, catégories\r\nMax_Pages = '50'\r\n\r\ndb = 'C:\\Données\\a.db'\r\n"
    values = parse(text, "crawl", "a.example", encoding=encoding)
    assert (values["max_pages"], values["db"]) == (50, "C:\\Données\\a.db")
    assert parse("[export]\nby = 'Provider'", "export")["by"] == "provider"
    assert parse("", "status")["db"] == "whodoes.db"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("dealy = 2", "Did you mean 'delay'"),
        ("[serach]\nlimit = 3", "Did you mean 'search'"),
        ("[search]\nlimt = 3", r"under \[search\].*'limit'"),
        ("port = 80", r"Put it under .*\[serve\]"),
        ("max-pages = 'many'", "max-pages: .*integer"),
        ("max-pages = 1.5", "max-pages"),
        ("[search]\nlimit = 0", r"under \[search\], limit"),
        ("[export]\nby = 'firm'", "by: .*provider"),
        ("delay = [1, 2]", "one value"),
        ("header = {a = 'b'}", "a list of texts"),
        ('db = "C:\\Users\\a.db"', "'single'"),
        ("a = " + "[" * 10_000, "Cannot read"),
        ("#" * (2**20 + 1), "1 MiB"),
    ],
    ids=range(13),
)
def test_a_mistake_names_the_file_and_the_way_out(parse, text, advice):
    with pytest.raises(UsageError, match=rf"(?s)(?=.*whodoes\.toml).*{advice}"):
        parse(text, "status")


def test_help_works_beside_a_broken_file_and_shows_none_of_its_values(cli, tmp_path):
    (tmp_path / "whodoes.toml").write_text('db = "postgresql://a:secret@b/c"\nwrong = 1')
    assert "secret" not in cli("status", "--help").stdout
