import csv
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.directory import name
from whodoes import export_catalog
from whodoes.errors import UsageError
from whodoes.export.sheets import digest
from whodoes.tables import read_sheets
from whodoes.tables.writing import escape_cell, unescape_cell

FORMULA = '=HYPERLINK("http://x.example", "Café")'


def test_csv_opens_in_excel_with_text_left_as_text(filled, plant, tmp_path):
    plant(2, name=FORMULA, phones=["0255500001"], emails=["@team"], introduction="a\x0bb\u2028c\n")
    assert export_catalog(tmp_path / "out.csv", filled.db) == 5
    data = (tmp_path / "out.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbfid,name,")
    assert data.count(b"\r\n") == data.count(b"\n") == data.count(b"\r") == 6
    first, second, *_ = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    assert (first["name"], first["phones"], first["emails"]) == (name(0), "'+61255500000", "")
    assert first["concepts"] == "Refrigerated trucking"
    assert (second["name"], second["introduction"]) == ("'" + FORMULA, "a b c")
    assert (second["phones"], second["emails"]) == ("'0255500001", "'@team")


def test_xlsx_holds_text_as_text(filled, plant, tmp_path):
    markup = "<r><t>a</t></r></is><f>1+1</f><is><r></r>"
    plant(
        2,
        name=FORMULA,
        area_served=markup,
        introduction="a\x0b_x000B_\uffff",
        descriptions=["😀" * 40_000],
    )
    export_catalog(path := tmp_path / "out.xlsx", filled.db, by="provider")
    header, *rows = read_sheets(path)[0].rows
    first, second, *_ = (dict(zip(header.cells, row.cells, strict=True)) for row in rows)
    assert first["phones"] == "+61255500000 | +61270100000"
    assert (second["name"], second["area_served"]) == (FORMULA, markup)
    assert second["introduction"].startswith("a _x000B_")
    assert 30_000 < len(second["description"].encode("utf-16-le")) / 2 < 32_767
    with zipfile.ZipFile(path) as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")


def test_too_many_rows_for_a_sheet_are_refused(filled, tmp_path, monkeypatch):
    monkeypatch.setattr("whodoes.export.sheets.MAX_ROWS", 5)
    with pytest.raises(UsageError, match="write CSV"):
        export_catalog(tmp_path / "out.xlsx", filled.db)


@pytest.mark.parametrize(
    "text",
    ["=1", "+1 555", "-a", "@a", "＝1", "0800", "7275969800", "1E5", "3/4", "Mar 5", "50%", "TRUE"],
)
def test_what_excel_would_change_is_guarded(text):
    assert escape_cell(text) == "'" + text
    assert unescape_cell(escape_cell(text)) == text


@pytest.mark.parametrize("text", ["2992", "12 Kiln Road", "3M", "'t Hoekje", "May & Sons", "a; b"])
def test_other_text_is_left_alone(text):
    assert escape_cell(text) == unescape_cell(text) == text


@given(st.text("=+-@;\"' a1.e"))
def test_no_cell_starts_a_formula_even_when_cut_at_semicolons(text):
    cell = escape_cell(text)
    assert not any(part.startswith(tuple("=+-@")) for part in cell.split(";"))
    assert digest(cell) == digest(text)
