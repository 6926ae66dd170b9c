"""The manual keeps up with the product."""

import ast
import os
import re
import shlex
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook
from typer.main import get_command

import whodoes
from docs.commands import reference
from tests.support.directory import MOVING, card, listing, name
from tests.support.vendors import vendor_site
from whodoes.catalog import schema
from whodoes.cli import app
from whodoes.cli.examples import examples_of
from whodoes.demo.directory import read_categories
from whodoes.extract.models import LINEAR_MODELS

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
PAGES = {
    path: path.read_text("utf-8") for path in sorted([*ROOT.glob("*.md"), *DOCS.rglob("*.md")])
}
MANUAL = "\n".join(PAGES.values())
ON_A_CATALOG = re.compile(
    r"whodoes (?!.*--in-cluster)(search|export|correct|provider|cluster|similar \d"
    r"|status|changes|review (?!site)\w|learned (list|proposals|export)|ontology induce)"
)
"""The other command lines need the reader's own files, ids or servers, and are only parsed."""


def blocks(language, text):
    return "".join(re.findall(rf"```{language}\n(.*?)```", text.replace("\\\n", ""), re.DOTALL))


def arguments(line):
    return shlex.split(re.sub(r" [>|] .*", "", line), comments=True)


def commands(command, words="whodoes"):
    yield words, command
    for word, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{words} {word}")


COMMANDS = dict(commands(get_command(app)))


def test_the_command_reference_is_up_to_date():
    assert PAGES[DOCS / "reference/commands.md"] == reference(), "run: python docs/commands.py"


def test_every_command_has_an_example_and_every_public_name_is_in_the_manual():
    assert [words for words in list(COMMANDS)[1:] if not examples_of(words.partition(" ")[2])] == []
    assert [name for name in whodoes.__all__ if not re.search(rf"{name}\b", MANUAL)] == []


def test_every_command_line_in_the_manual_and_the_help_parses():
    lines = re.findall(r"^(?:\$ |  )?(whodoes [a-z].*)", blocks(r"\w+", MANUAL), re.MULTILINE)
    assert len(lines) > 100
    for line in lines:
        words = max((words for words in COMMANDS if f"{line} ".startswith(f"{words} ")), key=len)
        COMMANDS[words].make_context(words, arguments(line.removeprefix(words)))


def links(page):
    """Yield the file and the anchor of each link within the repository."""
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        yield (page.parent / target).resolve() if target else page, anchor


def anchors(page):
    prose = re.sub(r"```.*?```", "", PAGES[page], flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        (page.name, target.name, anchor)
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    assert set(DOCS.rglob("*.md")) - {target for target, _ in links(index)} == {index}


def test_every_benchmark_in_the_manual_exists():
    modules = set(re.findall(r"python -m (benchmarks[\w.]+)", MANUAL))
    assert len(modules) > 20
    assert [m for m in modules if not (ROOT / f"{m.replace('.', '/')}.py").is_file()] == []


def test_the_page_on_refitting_lists_exactly_the_fitted_models():
    listed = re.findall(r"^\| `(\w+)` \|", PAGES[DOCS / "how-to/refitting.md"], re.MULTILINE)
    assert sorted(listed) == sorted(["name", *LINEAR_MODELS])


def test_every_environment_variable_is_in_the_settings_reference():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    variables = set(re.findall(r"WHODOES_[A-Z_]+", source))
    assert "WHODOES_DB" in variables
    assert {
        name for name in variables if name not in PAGES[DOCS / "reference/settings.md"]
    } == set()


def test_the_architecture_lists_only_real_tables():
    section = PAGES[DOCS / "architecture.md"].split("\n## ")[1]
    first_cells = "".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    tables = set(re.findall(r"\w+", first_cells))
    assert "records" in tables
    assert tables - set(schema.metadata.tables) == set()


def source_path(name):
    return ROOT / name if name.startswith(("tests/", "training/")) else ROOT / "src/whodoes" / name


def defined(tree, prefix=""):
    """Yield the names that a module defines, and "Class.member" for those in its classes."""
    for node in tree.body:
        for target in [node, *getattr(node, "targets", ()), getattr(node, "target", None)]:
            if word := getattr(target, "name", None) or getattr(target, "id", None):
                yield prefix + word
        if isinstance(node, ast.ClassDef):
            yield from defined(node, f"{node.name}.")


def test_the_architecture_names_real_files_and_functions_and_every_package():
    text = PAGES[DOCS / "architecture.md"]
    paths = set(re.findall(r"`([\w/-]+(?:/|\.py|\.txt))`", text)) - {"src/whodoes/"}
    assert {path for path in paths if not source_path(path).exists()} == set()
    packages = {f"{path.parent.name}/" for path in ROOT.glob("src/whodoes/*/__init__.py")}
    assert packages - paths == set()

    named = re.findall(r"`([\w.]+)`\s+in\s+`([\w/]+\.py)`", text)
    assert len(named) > 20
    for word, path in named:
        assert word in defined(ast.parse(source_path(path).read_bytes())), (word, path)


def test_the_plugin_in_the_manual_works_once_installed(tmp_path):
    text = PAGES[DOCS / "reference/plugins.md"]
    (tmp_path / "my_plugin.py").write_text(blocks("python", text))
    metadata = tmp_path / "my_plugin-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: my-plugin\nVersion: 1\n")
    with (metadata / "entry_points.txt").open("w") as file:
        for group, points in tomllib.loads(blocks("toml", text))["project"]["entry-points"].items():
            file.writelines([f"[{group}]\n", *(f"{key} = {to}\n" for key, to in points.items())])

    def output(line):
        command = [sys.executable, "-m", "whodoes", *arguments(line)]
        environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    (tmp_path / "firms.names").write_text("NAMES\nAcme: Vehicle towing\nBolt: Bread\n")
    output("import firms.names --topic towing --matcher labels")
    assert output("export --format phonebook") == "Acme: \n"


def run(line):
    words = arguments(line)[1:]
    assert not app(words, obj=words, standalone_mode=False), line


@pytest.mark.long
def test_the_tutorial_runs_and_so_does_every_line_that_needs_only_a_catalog(
    serve, tmp_path, monkeypatch
):
    site = serve({"/members": listing([0, card(1, MOVING)])})
    text = PAGES[DOCS / "getting-started/tutorial.md"].replace(
        "https://directory.example", site.origin
    )
    text = text.replace("acmefreight.example", serve(vendor_site("/", "Acme Freight", 1)).url)
    monkeypatch.chdir(tmp_path)
    # A part of the demo's site is enough here. The test of the demo crawls it all.
    few = [each for each in read_categories() if re.match("Refrig|Road Fr|Remov|Plumb", each.title)]
    monkeypatch.setattr("whodoes.demo.site.read_categories", lambda: few)
    Path("whodoes.toml").write_text("delay = 0\n[enrich]\nallow = ['127.0.0.1']")
    for file, content in re.findall(r"`(\w+\.csv)`:\s+```csv\n(.*?)```", text, re.DOTALL):
        Path(file).write_text(content)
    for line in blocks("sh", text).splitlines():
        run(line)
    rows = (
        CalamineWorkbook.from_path("suppliers.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert [name(0) in row and "Refrigerated transport" in row for row in rows].count(True) == 1
    enriched = CalamineWorkbook.from_path("enriched.xlsx")
    _, acme, oak = enriched.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [acme[0], *acme[5:7], oak[6]] == (
        ["00417", "read", "Refrigerated transport", "Household removals"]
    )
    assert all(
        "<svg" in Path(page).read_text("utf-8") for page in ("matchers.html", "strategies.html")
    )

    Path("whodoes.toml").write_text("db = 'demo.db'")
    others = "".join(blocks("sh", page) for path, page in PAGES.items() if path.stem != "tutorial")
    lines = dict.fromkeys(filter(ON_A_CATALOG.match, others.splitlines()))
    assert len(lines) > 20
    for line in lines:
        run(line)


@pytest.mark.parametrize(
    "page", [path.relative_to(ROOT).as_posix() for path in PAGES if blocks("python", PAGES[path])]
)
def test_the_python_examples_run_on_the_public_api(
    page, serve, tmp_path, monkeypatch, request, capsys
):
    code = blocks("python", PAGES[ROOT / page])
    assert not re.search(r"(from|import) whodoes\.", code)
    if "TeamSettings" in code:
        request.getfixturevalue("wordnet")
    html = listing([0, card(1, MOVING)])
    site = serve({"/": html, "/members": html})
    monkeypatch.chdir(tmp_path)
    Path("members.html").write_text(html)
    if page != "README.md":  # the default matcher would only take longer
        monkeypatch.setitem(vars(whodoes), "run_crawl", partial(whodoes.run_crawl, matcher="fast"))
    exec(code.replace("https://directory.example", site.origin), {})
    if page in ("README.md", "docs/reference/api.md"):
        assert name(0) in capsys.readouterr().out


def test_the_example_of_a_settings_file_is_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("whodoes.toml").write_text(blocks("toml", PAGES[DOCS / "reference/settings.md"]))
    Path("firms.csv").write_text("Name,Description\nAcme,Vehicle towing\n")
    run("whodoes import firms.csv --topic towing --matcher fast")
    run("whodoes export")
    assert Path("suppliers.db").exists()
    assert CalamineWorkbook.from_path("suppliers.xlsx").sheet_names == ["Providers"]
