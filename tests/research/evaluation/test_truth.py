import pytest

from whodoes.errors import FileError
from whodoes.model import Record
from whodoes.research.evaluation import read_text_dataset
from whodoes.research.evaluation.truth import read_truth

RECORDS = {
    1: Record("Acme Cargo", phones=("+61255500001",)),
    2: Record("Acme Cargo", phones=("+61255500002",)),
    3: Record("Café Cars"),
}


def test_a_name_stands_for_its_branches_unless_phones_or_an_id_narrow_it(write_lines, ontology):
    def named(**row):
        path = write_lines("truth.jsonl", [row | {"concepts": ["cargo"]}])
        return list(read_truth(path, ontology, RECORDS))

    assert named(name="ACME cargo.") == [1, 2]
    assert named(name="Acme Cargo", phones=["(02) 5550 0002"]) == [2]
    assert named(id=3.0, name="Cafe\N{COMBINING ACUTE ACCENT} Cars") == [3]
    assert named(id=1, name="Acme Cargo") == [1]


def test_a_table_reads_as_people_save_it(tmp_path, ontology):
    rows = "Checked in May\r\n\r\nName;Concepts\r\nCafé Cars;car hire | cargo\r\nAcme Cargo;\r\n"
    (tmp_path / "truth.csv").write_text(rows, encoding="utf-16", newline="")
    truth = read_truth(tmp_path / "truth.csv", ontology, RECORDS)
    assert truth == {3: ("hire", "cargo"), 1: (), 2: ()}


def test_rows_for_another_ontology_are_other_trades(write_lines, ontology):
    rows = [
        {"id": 1, "concepts": ["cargo"], "ontology": ontology.name},
        {"id": 3, "concepts": ["dentist"], "ontology": "health"},
    ]
    assert read_truth(write_lines("t.jsonl", rows), ontology, RECORDS) == {1: ("cargo",), 3: ()}


def test_every_unknown_concept_is_listed(write_lines, ontology):
    rows = [{"text": "a", "concepts": ["ships", "hire"]}, {"text": "b", "concepts": ["rail"]}]
    with pytest.raises(FileError, match=r"'ships' \(line 1\), 'rail' \(line 2\)\."):
        read_text_dataset(write_lines("texts.jsonl", rows), ontology)


def test_every_unknown_record_is_listed_unless_it_may_be_skipped(write_lines, ontology):
    rows = [{"id": 9}, {"name": "Nobody"}, {"id": 3, "name": "Acme Cargo"}, {"id": 3}]
    path = write_lines("truth.jsonl", [row | {"concepts": []} for row in rows])
    listed = r"'9' \(line 1\), 'Nobody' \(line 2\), '3 Acme Cargo' \(line 3\)\."
    with pytest.raises(FileError, match=listed):
        read_truth(path, ontology, RECORDS)
    assert read_truth(path, ontology, RECORDS, skip_missing=True) == {3: ()}


def test_a_long_list_is_cut_short(write_lines, ontology):
    path = write_lines("truth.jsonl", [{"id": 100 + n, "concepts": []} for n in range(60)])
    with pytest.raises(FileError, match="and 10 more"):
        read_truth(path, ontology, RECORDS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"id": 1, "concepts": []}\n{"id": ', "line 2: this is not a JSON object"),
        ("[{}, 1]", "item 2: this is not a JSON object"),
        ('{"id": 1}', 'line 1: there is no "concepts"'),
        ('{"concepts": []}', "line 1: it names no record"),
        ("a,b\n1,2\n", "no column called 'concepts'"),
        ("", "names no record"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, ontology, content, message):
    (tmp_path / "truth").write_text(content)
    with pytest.raises(FileError, match=message):
        read_truth(tmp_path / "truth", ontology, RECORDS)
