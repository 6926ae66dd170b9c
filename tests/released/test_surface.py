"""A program that follows a release's user docs keeps working. Additions are free."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import whodoes
from tests.released import surface


def gone(kind, current):
    return [
        f"{subject}: {item}"
        for subject, items in surface.promised(kind).items()
        for item in (items if subject in current else ["(all of it)"])
        if item not in current.get(subject, ())
    ]


def test_the_python_names_and_their_attributes_remain():
    current = {name: surface.attributes(kind) for name, kind in classes().items()}
    current |= {"whodoes": whodoes.__all__, "Ontology": dir(whodoes.load_ontology("transport"))}
    assert gone("python", current) == []


def classes():
    named = {name: getattr(whodoes, name) for name in whodoes.__all__}
    page = whodoes.extract_page('<a href="/next">Next</a>', "https://directory.example/")
    named["a link"] = type(page.links[0])
    return {name: kind for name, kind in named.items() if isinstance(kind, type)}


def test_the_documented_calls_still_fit():
    errors = {call: surface.call_error(call) for call in surface.promised("call")}
    assert {call: error for call, error in errors.items() if error} == {}


@pytest.mark.parametrize(
    "call",
    ["lost(_)", "copy_catalog(_)", "copy_catalog(target, source)", "catalog_status(_, lost=)"],
)
def test_a_call_that_does_not_fit_is_noticed(call):
    assert surface.call_error(call)


def test_the_commands_and_their_flags_remain():
    assert gone("command", surface.commands()) == []


def test_the_pages_and_the_web_api_remain():
    assert gone("route", surface.routes()) == []


def test_the_keys_and_columns_of_the_output_remain(cli, tmp_path):
    shutil.copyfile(Path(__file__).with_name("format-1") / "catalog.db", tmp_path / "whodoes.db")
    (tmp_path / "texts.jsonl").write_text('{"text": "Refrigerated freight"}\n')
    (tmp_path / "context.csv").write_text(",cold\nAmber,X\nBasalt,\n")
    current = {}
    for command in surface.promised("output"):
        lines = cli(*command.split()).stdout.removeprefix("\ufeff").splitlines()
        if "--format=csv" in command:
            current[command] = next(csv.reader(lines))
        else:
            current[command] = surface.json_keys(list(map(json.loads, lines)))
    assert gone("output", current) == []
