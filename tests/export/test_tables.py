import csv
import io
import json

import pytest

from tests.support.directory import listing, name
from whodoes import export_catalog
from whodoes.errors import FileError, UsageError
from whodoes.jobs.reviewing import reviewing


@pytest.fixture
def filled(serve, work):
    work.crawl(serve({"/": listing([0, 1])}))
    return work


def test_csv_opens_in_excel_with_text_left_as_text(filled, tmp_path):
    with reviewing(filled.db) as review:
        review.correct(2, "name", ['=HYPERLINK("http://x.example", "Café")'])
        review.correct(2, "phones", ["0255500001"])
        review.correct(2, "emails", ["@team"])
    assert export_catalog(tmp_path / "out.csv", filled.db) == 2
    data = (tmp_path / "out.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbfid,name,")
    assert data.count(b"\r\n") == data.count(b"\n") == data.count(b"\r") == 3
    first, second = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    assert (first["name"], first["phones"], first["emails"]) == (name(0), "'+61255500000", "")
    assert first["concepts"] == "Refrigerated trucking"
    assert second["name"] == '\'=HYPERLINK("http://x.example", "Café")'
    assert (second["phones"], second["emails"]) == ("'0255500001", "'@team")


@pytest.mark.parametrize("ending", ["jsonl", "csv"])
def test_control_characters_keep_a_record_on_one_line(filled, tmp_path, ending):
    odd = "a\x0bb\u2028c\x1b[31m"
    filled.sql("UPDATE records SET fields = json_set(fields, '$.introduction', ?)", odd)
    export_catalog(tmp_path / f"out.{ending}", filled.db)
    lines = (tmp_path / f"out.{ending}").read_text(encoding="utf-8-sig").splitlines()
    rows = map(json.loads, lines) if ending == "jsonl" else csv.DictReader(lines)
    assert [row["introduction"] for row in rows] == [odd if ending == "jsonl" else "a b c [31m"] * 2


def test_a_refused_export_changes_no_file(filled, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(UsageError, match="Did you mean 'jsonl'"):
        export_catalog(tmp_path / "out.json", filled.db)
    with pytest.raises(UsageError, match="catalog itself"):
        export_catalog(filled.db, filled.db, format_name="csv")
    with pytest.raises(FileError):
        export_catalog(tmp_path / "missing" / "out.csv", filled.db)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_export_tells_of_provisional_matches(filled, caplog):
    filled.sql("UPDATE records SET to_classify = 1")
    assert len(filled.records()) == 2
    assert "provisional" in caplog.text
