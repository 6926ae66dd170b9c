"""Every field in the table reaches every output that its declaration names."""

import csv
import io
import json
from dataclasses import dataclass, replace
from typing import Annotated

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse
from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import update

from tests.support.catalogs import Workspace
from tests.support.directory import listing
from tests.support.server import Site
from tests.support.web import running
from whodoes import export_catalog, import_corrections
from whodoes.catalog import Catalog, Entry
from whodoes.catalog.entries import read_entry
from whodoes.catalog.merging import merge
from whodoes.catalog.providers.provider import assemble
from whodoes.catalog.records import rebuild_records
from whodoes.catalog.schema import records, sightings
from whodoes.catalog.serialization import dump, from_json, load_record, to_json
from whodoes.cli.display import show_record
from whodoes.export.rdf_terms import term
from whodoes.export.sheets import COLUMNS
from whodoes.model import FIELDS, Address, FieldSpec, Office, Operation, Record
from whodoes.model.fields import describe
from whodoes.search import Filters
from whodoes.search.words import record_texts
from whodoes.tables import read_sheets

EVERYTHING = Filters(include_unmatched=True)


CHECKED = {
    "register_numbers": (("ABN 51824753556",), ("VAT DE136695976",)),
    "opening_hours": ("Mo-Fr 08:00-17:00", "Sa 09:00-12:00"),
    "rating": (4.5, 3.25),
    "language": ("de", "fr"),
}


def sample(spec, variant=0):
    """A value that no other field has. The first number is zero, which is easily dropped."""
    if spec.name in CHECKED:
        return CHECKED[spec.name][variant]
    place = list(FIELDS).index(spec.name)
    word = spec.name.replace("_", "") + "xy"[variant]
    phone = f"+612555{variant}1{place:03}"
    item = {
        "phone": phone,
        "fax": phone,
        "email": f"{word}@firm.example",
        "url": f"https://{word}.example/",
        "number": variant * -1.25,
        "integer": variant * 1999,
        "flag": not variant,
        "mapping": {"name": word},
        "address": Address(f"1 {word} Road"),
        "office": Office(Address(f"1 {word} Road"), (phone,)),
        "operation": Operation(word),
    }.get(spec.kind, word)
    item = 0.75 if spec.name == "probability" else item
    return "profile" if spec.name == "kind" else (item,) if spec.many else item


FULL = Record(**{name: sample(spec) for name, spec in FIELDS.items()})


def each_field(wanted=lambda spec: True):
    return pytest.mark.parametrize("spec", [*filter(wanted, FIELDS.values())], ids=lambda s: s.name)


def text_of(spec):
    [text] = spec.texts(sample(spec))
    return text


def fill(work):
    """Make FULL the record and provider 1."""
    site = Site({"/": listing([0, 1])})
    try:
        work.crawl(site)
    finally:
        site.close()
    with Catalog(work.db) as catalog, catalog.writing() as connection:
        first = update(sightings).where(sightings.c.record_id == 1)
        connection.execute(first.values(fields=dump(FULL)))
        connection.execute(update(records).values(probability=FULL.probability))
        rebuild_records(connection, [1], None)
    return work


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """All that is shown of record 1, by where it is shown."""
    work = fill(Workspace(tmp_path_factory.mktemp("fields")))

    def exported(ending, by):
        export_catalog(path := work.folder / f"out.{ending}", work.db, by=by, filters=EVERYTHING)
        return path

    found = {"json": [], "sheets": [], "rdf": []}
    for by in ("record", "provider"):
        found["json"].append(json.loads(exported("jsonl", by).read_bytes().splitlines()[0]))
        for ending in ("csv", "xlsx"):
            header, row, _ = read_sheets(exported(ending, by))[0].rows
            found["sheets"].append((by, dict(zip(header.cells, row.cells, strict=False))))
    for ending in ("ttl", "rdf", "jsonld"):
        content = exported(ending, "provider").read_bytes()
        found["rdf"].append(list(parse(content, RdfFormat.from_extension(ending))))
    with running(work.db, work.folder / "state") as app:
        client = app.client("reviewer")
        found["api"] = client.get("/api/providers/1").json()
        found["page"] = LexborHTMLParser(client.get("/providers/1").text)
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        found["stored"] = read_entry(connection, 1).record
    return found


@each_field()
def test_a_field_survives_merging_and_storing(spec, outputs):
    bare = Record("", kind="profile", probability=0)
    other = replace(bare, closed=FULL.closed)  # an open record would speak for the provider alone
    entries = [Entry(key, "site", record, ()) for key, record in enumerate([other, FULL, other])]
    provider = assemble(0, entries, None, False)
    for record in (merge([bare, FULL]), merge([FULL, bare]), provider.record, outputs["stored"]):
        assert getattr(record, spec.name) == sample(spec)


@each_field(lambda spec: spec.in_json)
def test_a_field_is_in_json_lines_and_the_api(spec, outputs):
    for answer in (*outputs["json"], outputs["api"]):
        if spec.name == "descriptions":
            assert text_of(spec) in answer["description"]
        else:
            assert answer[spec.key] == spec.to_json(sample(spec))


@each_field(lambda spec: spec.in_sheets)
def test_a_field_has_a_column(spec, outputs):
    for by, row in outputs["sheets"]:
        if by == "record" or spec.name not in ("url", "context", "profile_url"):
            assert row[spec.key].lstrip("'").split(" | ")[0] == text_of(spec)


@each_field(lambda spec: spec.rdf)
def test_a_field_is_in_every_rdf_syntax(spec, outputs):
    for triples in outputs["rdf"]:

        def values(subject, name, triples=triples):
            about = [t for t in triples if t.subject.value.endswith(subject)]
            return [t.object.value for t in about if t.predicate == term(name)]

        for node in ("provider", "record") if spec.rdf_on == "both" else (spec.rdf_on,):
            found = values(f":{node}:1", spec.rdf)
            if spec.kind in ("address", "operation"):
                found = values(found[0], "schema:name")
            assert ("true" if spec.kind == "flag" else text_of(spec)) in found
        if spec.rdf.startswith("whodoes:"):
            assert values(term(spec.rdf).value, "rdf:type")


@each_field(lambda spec: spec.section)
def test_a_field_is_shown_with_its_source(spec, outputs, capsys):
    [fact] = outputs["api"]["provenance"]["fields"][spec.name]
    assert (fact["value"], fact["sources"][0]["page_id"]) == (text_of(spec), 1)
    row = outputs["page"].css_first("#branch-0" if spec.kind == "address" else f"#{spec.name}")
    assert text_of(spec).replace(" ", "") in row.html.replace(" ", "")
    assert bool(row.css("a[href*='edit=']")) == spec.correctable
    show_record(FULL, (), None)
    assert spec.name == "name" or text_of(spec) in " ".join(capsys.readouterr().out.split())


@each_field(lambda spec: spec.search)
def test_a_field_is_in_the_indexed_text(spec):
    record = replace(FULL, offices=(Office(FULL.address), *FULL.offices))  # the head office first
    _, about, place = record_texts(from_json(to_json(dump(record))))
    assert text_of(spec).lower().removeprefix("name: ") in (
        about if spec.search == "about" else place
    )


def test_every_correctable_column_is_corrected_from_a_sheet(work, tmp_path):
    export_catalog(path := tmp_path / "out.csv", fill(work).db, by="provider", filters=EVERYTHING)
    assert import_corrections(path, work.db, dry_run=True) == []
    rows = list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))
    specs = [spec for spec in FIELDS.values() if spec.correctable and spec.in_sheets]
    rows[0] |= {spec.key: " | ".join(spec.texts(sample(spec, 1))) for spec in specs}
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    assert {c.column for c in import_corrections(path, work.db)} == {spec.key for spec in specs}
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        record = read_entry(connection, 1).record
    assert [getattr(record, spec.name) for spec in specs] == [sample(spec, 1) for spec in specs]


def test_the_released_keys_and_columns_keep_their_places():
    keys = "name description address phones emails website url tags context introduction "
    keys += "area_served locality region postcode country faxes profile_url operations found_by "
    assert f"{' '.join(FULL.to_json())} ".startswith(keys)
    common = "id name concepts concept_ids score description phones faxes emails website address "
    common += "locality region postcode country area_served introduction "
    assert " ".join(COLUMNS["record"]).startswith(
        common + "context site url profile_url provider_id check"
    )
    assert " ".join(COLUMNS["provider"]).startswith(
        common + "branches note shortlisted sites urls record_ids check"
    )


@pytest.mark.parametrize("hint", [str, Annotated[set[str], FieldSpec("Odd")]])
def test_a_field_that_the_table_cannot_describe_is_refused(hint):
    with pytest.raises(TypeError, match="odd"):
        describe(dataclass(type("Thing", (), {"__annotations__": {"odd": hint}})))


@given(st.text(st.sampled_from('\ud800\\"u\0é物😀\n'), min_size=1))
def test_any_text_is_stored_as_valid_utf_8_and_comes_back(text):
    stored = to_json(dump(Record("A", tags=(text,)))).encode()
    assert load_record(from_json(stored)).tags == (text,)


@pytest.mark.sqlite
def test_a_lone_surrogate_stored_by_the_first_release_survives_a_rewrite(work):
    fields = json.dumps({"name": "Odd Ltd", "introduction": "é \ud800"})
    fill(work).sql("UPDATE records SET fields = ? WHERE id = 1", fields)
    work.plant(1, area_served="Fable Bay")
    assert work.record("Odd Ltd")["introduction"] == "é \ud800"
