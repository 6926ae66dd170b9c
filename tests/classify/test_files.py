"""`whodoes classify`, and the files that it reads and writes."""

import csv
import io
import json
import re

import pytest
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

from tests.support.adverts import advert
from whodoes.classify import Example, read_examples, read_texts
from whodoes.errors import FileError
from whodoes.model import Address, Record


@pytest.fixture
def classify(cli, carriers_file):
    def run(*arguments, **options):
        return cli(
            "classify", *arguments, "--ontology", carriers_file, "--matcher", "fast", **options
        )

    return run


@pytest.fixture
def write(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def test_each_line_gets_its_ranking_and_matches(classify, write):
    texts = write("texts.jsonl", '{"text": "Gondola rides"}\n{"text": ""}\n{"text": "Dentist"}\n')
    taught = write("taught.jsonl", '{"text": "Gondola rides", "concepts": ["ferry"]}\n')
    printed = classify(texts, "--top", 2, "--examples", taught).stdout
    lines = [json.loads(line) for line in printed.splitlines()]
    assert [line["matched"] for line in lines] == [["ferry"], [], []]
    assert [len(line["ranked"]) for line in lines] == [2, 2, 2]
    assert lines[0]["ranked"][0].keys() - {"sure"} == {"id", "label", "score"}
    assert lines[0]["evidence"]["ferry"]["phrase"] == "Gondola rides"


def test_a_csv_comes_back_with_concept_columns(classify, write, tmp_path):
    rows = "Our suppliers\r\n\r\nName;Services;Score\r\nZoë;Minicab hire;=1+1\r\nBo;Dentist;-3\r\n"
    classify(write("firms.csv", rows, "cp1252"), "-o", "out.csv")
    content = (tmp_path / "out.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    first, second = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    assert (first["Name"], first["new_concept_id"], first["new_concept"]) == (
        "Zoë",
        "taxi",
        "Taxis",
    )
    assert (first["Score"], second["Score"], second["new_concept_id"]) == ("'=1+1", "-3", "")


def test_a_workbook_comes_back_with_its_numbers_and_codes(classify, tmp_path):
    with Workbook(tmp_path / "firms.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["What they do", "Staff", "Phone"])
        sheet.write_row(1, 0, ["Island ferry; taxi service", 12, "0123456"])
    classify("firms.xlsx", "--text-column", "what they do", "-o", "out.xlsx")
    with (tmp_path / "out.xlsx").open("rb") as file:
        header, row = (
            CalamineWorkbook.from_filelike(file)
            .get_sheet_by_index(0, load_merged_cells=False)
            .to_python()
        )
    cells = dict(zip(header, row, strict=True))
    assert (cells["Staff"], cells["Phone"]) == (12, "0123456")
    assert {cells["concept_id"], cells["other_concepts"].split()[0]} == {"ferry", "taxi"}


@pytest.mark.parametrize("output", ["firms.csv", "out.jsonl"])
def test_an_output_that_would_lose_or_mislabel_data_is_refused(classify, write, output):
    source = write("firms.csv", "text\nTaxi\n")
    classify(source, "-o", output, exit_code=2)
    assert source.read_text() == "text\nTaxi\n"


def test_a_bad_line_stops_the_command_before_any_output(classify, write):
    done = classify(write("texts.jsonl", '{"text": "Taxi"}\n\n{"text": "Cab\n'), exit_code=1)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert "texts.jsonl, line 3" in done.stderr


@pytest.mark.parametrize("line", ["[1]", '"Taxi"', '{"txt": "a"}', '{"text": 7}', "[" * 100_000])
def test_a_bad_line_is_named_by_its_number(write, line):
    with pytest.raises(FileError, match="line 2"):
        read_texts(write("texts.jsonl", '{"text": "Taxi"}\n' + line))


def test_exported_records_can_be_classified_again(write):
    record = Record("Avon", descriptions=("Cabs\u2028and more",), context="Taxis")
    path = write("export.jsonl", json.dumps(record.to_json(), ensure_ascii=False), "utf-16")
    assert read_texts(path).records == [record]
    assert read_texts(write("empty.jsonl", "")).records == []


def test_an_exported_company_keeps_all_that_a_matcher_reads(write):
    record = Record(
        "Avon",
        descriptions=("Cabs", "Airport runs"),
        tags=("Taxis", "Cars"),
        introduction="A family firm.",
        address=Address("1 Quay Street, Bath"),
        headlines=("Avon | Taxis in Bath",),
        sections=("Weddings",),
    )
    other = {"text": "Cabs | vans", "sections": [{"number": 1}], "address": 7}
    path = write("export.jsonl", "\n".join(map(json.dumps, (record.to_json(), other))))
    assert read_texts(path).records == [record, Record("", descriptions=("Cabs | vans",))]


@pytest.mark.parametrize(
    ("columns", "message"), [([], "no column of names or descriptions"), (["a", "c"], 'no "c"')]
)
def test_a_missing_column_is_named(write, columns, message):
    with pytest.raises(FileError, match=message):
        read_texts(write("firms.csv", "a,b\n1,2\n"), columns)


def test_names_alone_are_read_with_a_warning(write, caplog):
    assert read_texts(write("a.csv", "Name,Does\nAvon,Taxis\n")).records == [
        Record("Avon", extra={"Does": "Taxis"})
    ]
    assert "`fields`" in caplog.text


def test_a_sheet_is_read_as_an_import_reads_it(classify, write):
    rows = "No,Vendor name,NAICS,Memo\n7,Avon,485310 - Taxi service,Island ferry\n,Total,,\n"
    done = classify(write("firms.csv", rows))
    first, total = csv.DictReader(io.StringIO(done.stdout))
    assert (first["No"], first["concept_id"], total["concept_id"]) == ("7", "taxi", "")
    assert "name: 'Vendor name'" in done.stderr
    chosen = classify("firms.csv", "--field", "description=Memo", "--field", "code=").stdout
    assert next(csv.DictReader(io.StringIO(chosen)))["concept_id"] == "ferry"


def test_examples_name_concepts_by_id_or_label_in_either_form(carriers, write):
    expected = [Example(advert("Boats"), ("ferry", "taxi"), rejected=("reefer",))]
    line = '{"text": "Boats", "concepts": ["ferry", "taxi"], "rejected": ["reefer"]}'
    assert read_examples(write("a.jsonl", line), carriers) == expected
    table = "Text,Concepts,Rejected\nBoats,Ferries | TAXI,reefer\nNot labelled yet,,\n"
    assert read_examples(write("a.csv", table), carriers) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "Boats", "concepts": ["boat"]}', "does not have: 'boat' (line 1)"),
        ('{"text": "Boats"}', 'line 1: there is no "concepts"'),
    ],
)
def test_a_bad_example_is_named(carriers, write, line, message):
    with pytest.raises(FileError, match=re.escape(message)):
        read_examples(write("a.jsonl", line), carriers)


def test_examples_may_be_one_array_with_labels_spaced_anyhow(carriers, tmp_path):
    label = "Household\xa0" + " " * 40_000 + "removals"
    array, table = tmp_path / "examples.json", tmp_path / "examples.csv"
    array.write_text(json.dumps([{"text": "Vans", "concepts": [label, "taxi"]}], indent=1), "utf-8")
    table.write_text(f"text,concepts\nVans,{label} | taxi\n", "utf-8")
    for path in (array, table):
        assert read_examples(path, carriers) == [Example(advert("Vans"), ("removals", "taxi"))]
