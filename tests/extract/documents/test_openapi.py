import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.support.documents import OPENAPI, read
from whodoes.errors import FileError
from whodoes.extract import find_reader
from whodoes.model import Operation

TREE = yaml.load(OPENAPI, yaml.BaseLoader)


@pytest.mark.parametrize(
    "text",
    [
        OPENAPI,
        "# A note\r\n---\r\n" + OPENAPI.replace("\n", "\r\n"),
        json.dumps(TREE, indent="\t"),
        json.dumps(TREE | {"components": TREE["components"] | {"x": "[" * 9000}}, sort_keys=True),
        yaml.safe_dump(TREE),
    ],
    ids=["yaml", "windows", "json", "sorted json", "sorted yaml"],
)
def test_version_3_with_cyclic_and_remote_references(text):
    [record] = read(text)
    assert record.name == "Cold Chain API"
    assert record.descriptions[0] == "Refrigerated trucking Book chilled loads . See docs."
    assert (record.emails, record.website) == (("api@cold.example",), "https://api.cold.example/v1")
    assert record.operations == (
        Operation("bookLoad", "Book a load", ("id", "no", "mass", "next: Load"), ("Receipt",)),
    )


def test_version_2_with_merged_aliases():
    [record] = read("""\
swagger: "2.0"
info: {title: 2024}
host: tow.example
x-shared: &shared
  responses: {200: {schema: {$ref: "#/definitions/a~1b"}}}
paths:
  /tows:
    post:
      <<: *shared
      parameters: [{in: body, name: body, schema: {properties: {plate: {}}}}]
definitions:
  a/b: {properties: {eta: {}}}
""")
    assert (record.name, record.website) == ("2024", "https://tow.example/")
    assert record.operations == (Operation("POST /tows", None, ("plate",), ("eta",)),)


DOUBLING = "".join(f"x-{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("openapi: 3.0.0\nx-0: &a0 {k: v}\n" + DOUBLING, "aliases that stand for over"),
        ("openapi: 3.0.0\ninfo: " + "[" * 100_000, "nest(ed|ing)"),
        ("openapi: 3.0.0\ninfo:\n" + "- " * 100_000, "nest(ed|ing)"),
        ('{"openapi": "3", "info": ' + "[" * 100_000, "nested over 200 deep"),
        ("openapi: 3.0.0\ninfo: !include other.yaml", "line 2: not valid YAML"),
        ('{"openapi": "3",\n "info": }', "line 2: not valid JSON"),
        ("openapi: 3.0.0\n", "neither `info` nor `paths`"),
    ],
    ids=["aliases", "deep flow", "deep block", "deep json", "tag", "broken", "empty"],
)
def test_bad_files_are_refused(text, message):
    with pytest.raises(FileError, match=message):
        read(text)


KEYS = "title contact get parameters responses 200 schema $ref items allOf properties content in"
VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(["body", "#/paths", "#/tags/0", "\ud800"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
)


@given(VALUES, VALUES)
def test_values_of_any_type_are_survived(one, other):
    paths = {
        "/a": one,
        "/b": {"get": {"parameters": other, "requestBody": one, "responses": other}},
    }
    [record] = read(json.dumps({"openapi": "3", "info": one, "paths": paths, "tags": other}))
    assert json.dumps(record.to_json(), ensure_ascii=False).encode()
    assert record.operations[-1].name == "GET /b"


def test_real_descriptions(outside_data):
    for path in (outside_data / "apis").glob("*/*"):
        if path.name.startswith("LICENSE"):
            with path.open("rb") as file:
                assert not find_reader(file, path.as_uri())
        else:
            [record] = read(path.read_bytes(), path.name)
            assert record.description
            assert record.operations


@pytest.mark.parametrize("nothing", ["null", "~", "Null"])
def test_null_in_yaml_is_no_text(nothing):
    text = OPENAPI.replace("summary: Book a load", f"summary: {nothing}")
    text = text.replace("{mass:", "{null:").replace("info:", f"info:\n  summary: {nothing}")
    [record] = read(text)
    assert record.operations[0].description is None
    assert record.description.startswith("Refrigerated trucking")
    assert "null" in record.operations[0].inputs
