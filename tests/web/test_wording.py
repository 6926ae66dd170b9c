"""The app rewords the library's messages, so it must notice when one of them changes."""

import ast
from pathlib import Path

import whodoes
from whodoes.web.jobs.wording import FIELDS, PHRASES, in_web_terms


def test_every_reworded_phrase_is_still_said():
    files = (path for path in Path(whodoes.__file__).parent.rglob("*.py") if path.stem != "wording")
    nodes = (node for path in files for node in ast.walk(ast.parse(path.read_bytes())))
    said = "\n".join(str(node.value) for node in nodes if isinstance(node, ast.Constant))
    assert [phrase for phrase in (*PHRASES, *FIELDS) if phrase not in said] == []


def test_only_a_whole_flag_becomes_a_field():
    message = "Give --allow, not --allow-private."
    assert in_web_terms(message) == "Give “Also crawl”, not --allow-private."
