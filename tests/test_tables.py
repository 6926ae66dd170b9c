import csv
import io
import warnings
import zipfile
from datetime import date

import pytest
import xlsxwriter
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from whodoes.errors import FileError
from whodoes.files import read_text, read_toml
from whodoes.tables import find_table, parse_delimited, read_sheets
from whodoes.tables.grafting import Graft
from whodoes.tables.packages import Package
from whodoes.tables.writing import write_xlsx


@pytest.fixture
def file(tmp_path):
    return tmp_path / "table.dat"


def cells(path):
    return [row.cells for row in read_sheets(path)[0].rows]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Crèche et garderie – déménagements à l’étranger\r\n", encoding)
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")
    ]
    + [("Грузовые перевозки и складские услуги", "cp1251"), ("道路货物运输和仓储服务", "gbk")],
)
def test_text_in_any_ordinary_encoding(file, text, encoding):
    file.write_bytes(text.encode(encoding))
    assert read_text(file) == text


@pytest.mark.parametrize("name", ["Hotel Doña Leo", "La Chaumière", "Río Las Milpas"])
def test_a_short_windows_file_with_one_accent(file, name):
    file.write_bytes(f"name,city\r\n{name},Paris\r\n".encode("cp1252"))
    assert cells(file)[1] == (name, "Paris")


def test_an_accent_far_into_a_file_counts(file):
    file.write_bytes(b"haulage\n" * 100_000 + "Café".encode())
    assert read_text(file).endswith("Café")


@pytest.mark.parametrize("end", ["<meta", "<META", "<meta<meta"])
def test_a_file_that_ends_inside_a_tag_is_read_whole(file, end):
    file.write_bytes(f"name,note\nAce,{end}".encode())
    assert cells(file)[1] == ("Ace", end)


def test_a_byte_order_mark_outranks_a_declaration_in_a_cell(file):
    file.write_bytes("name,note\nCafé,<meta charset=koi8-r>\n".encode("utf-8-sig"))
    assert cells(file)[1][0] == "Café"


def test_cells_padded_with_nuls_are_text(file):
    file.write_bytes(b"name,city\n" + b"Ace\0\0\0\0,Leeds\0\0\n" * 3)
    assert len(cells(file)) == 4


@pytest.mark.parametrize(
    "content",
    [b"\x89PNG\r\n\x1a\n" + bytes(range(32)) * 9, bytes(4096), "name,city".encode("utf-16-le")],
    ids=["picture", "zeros", "UTF-16 with no mark"],
)
def test_what_is_not_text_is_refused(file, content):
    file.write_bytes(content)
    with pytest.raises(FileError, match="not a text file"):
        read_sheets(file)


@pytest.mark.parametrize(
    "text",
    [
        'name,does\nAce,"Sand, gravel"\n',
        "name;does\r\nAce;Sand, gravel\r\n",
        "name\tdoes\rAce\tSand, gravel",
        "name | does\nAce | Sand, gravel\n",
        'name, does\nAce, "Sand, gravel"\n',
        "sep=;\nname;does;;\n;;;\nAce;Sand, gravel;;\n",
    ],
)
def test_separators(file, text):
    file.write_bytes(text.encode())
    assert cells(file) == [("name", "does"), ("Ace", "Sand, gravel")]


def test_commas_in_a_plain_list_separate_nothing(file):
    file.write_text("Sand, gravel\nTaxis\nBuses, trams\n")
    assert cells(file) == [("Sand, gravel",), ("Taxis",), ("Buses, trams",)]


def test_rows_know_their_line(file):
    file.write_bytes(b'a,b\n\n1,"two\nlines"\n3\n')
    (sheet,) = read_sheets(file)
    assert [row.number for row in sheet.rows] == [1, 3, 5]
    assert sheet.rows[-1].cells == ("3", "")
    assert sheet.place(sheet.rows[-1]) == f"{file}, line 5"


def test_an_open_quotation_mark_does_not_swallow_rows(file):
    file.write_text('a,b\n1,"x\n2,y\n')
    with pytest.raises(FileError, match="line 2: a quotation mark is never closed"):
        read_sheets(file)


@given(
    st.lists(st.tuples(*[st.text('ab ,;"\né').map(lambda text: f"x{text}x")] * 3), min_size=2),
    st.sampled_from(",;\t"),
)
def test_what_a_spreadsheet_writes_reads_back(rows, separator):
    rows = [("one", "two", "three"), *rows]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)
    assert [row.cells for row in parse_delimited(text.getvalue(), "t").rows] == rows


def test_xlsx_cells_read_as_they_are_shown(file):
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        book.add_worksheet("Shown").write_row(2, 0, [11, 1.1, "01", date(2024, 2, 1), 61299990000])
        book.add_worksheet("Hidden").hide()
    (sheet,) = read_sheets(file)
    assert sheet.rows == [(3, ("11", "1.1", "01", "2024-02-01", "61299990000"))]
    assert sheet.place(sheet.rows[0]) == f"{file}, sheet 'Shown', row 3"


def test_xls(file):
    book = xlwt.Workbook()
    sheet = book.add_sheet("One")
    sheet.write(0, 0, 49)
    sheet.write(0, 1, "Crèches")
    sheet.write(0, 2, 2134, xlwt.easyxf(num_format_str="00000"))
    sheet.write(0, 3, date(2024, 2, 1), xlwt.easyxf(num_format_str="dd/mm/yyyy"))
    sheet.write(0, 4, True)
    book.add_sheet("Hidden").visibility = 1
    book.save(str(file))
    assert [sheet.rows for sheet in read_sheets(file)] == [
        [(1, ("49", "Crèches", "02134", "2024-02-01", "True"))]
    ]


def save_ods(file, rows):
    names = {name: name for name in ("office", "table", "text", "style")}
    spaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in (names | {"fo": "xsl-fo-compatible"}).items()
    )
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces} xmlns:xlink="http://www.w3.org/1999/xlink">'
            '<office:automatic-styles><style:style style:name="in">'
            '<style:paragraph-properties fo:margin-left="0.353cm"/></style:style>'
            "</office:automatic-styles><office:body><office:spreadsheet>"
            f'<table:table table:name="One">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def test_ods(file):
    save_ods(
        file,
        '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
        '<table:table-row><table:table-cell office:value-type="float" office:value="49"/>'
        '<table:table-cell office:value-type="string" table:style-name="in"><text:p>'
        '<text:a xlink:href="http://a.example/">Land</text:a></text:p></table:table-cell>'
        "</table:table-row>",
    )
    (sheet,) = read_sheets(file)
    assert sheet.rows == [(3, ("49", "Land"))]
    assert (sheet.indents, sheet.links) == ({(3, 1): 2}, {(3, 1): "http://a.example/"})


def test_a_cell_that_an_ods_repeats_does_not_fill_memory(file):
    save_ods(
        file,
        '<table:table-row table:number-rows-repeated="9000"><table:table-cell office:value="1" '
        'office:value-type="float" table:number-columns-repeated="9000"/></table:table-row>',
    )
    with pytest.raises(FileError, match="over 600 MB of memory"):
        read_sheets(file)


def test_codes_keep_the_zeros_of_their_number_format(file):
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for column, (value, shown) in enumerate([(2134, "00000"), (1.1, "00.00"), (1.125, "0.00")]):
            sheet.write(0, column, value, book.add_format({"num_format": shown}))
    assert cells(file) == [("02134", "01.10", "1.125")]


def test_links_and_indents_of_xlsx_cells(file):
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet()
        sheet.write_url("B2", "http://a.example/", string="Ace")
        sheet.write_url("C2", "internal:Empty!A1", string="Back")
        sheet.write_formula("B3", '=HYPERLINK("http://b.example/?a&b","Best")', value="Best")
        sheet.write("C3", "Vans", book.add_format({"indent": 2}))
        sheet.write_blank("XFD900000", None, book.add_format({"indent": 1}))
    sheet = read_sheets(file)[1]
    assert sheet.rows == [(2, ("", "Ace", "Back")), (3, ("", "Best", "Vans"))]
    assert sheet.links == {(2, 1): "http://a.example/", (3, 1): "http://b.example/?a&b"}
    assert sheet.indents == {(3, 2): 4}


@pytest.mark.parametrize("part", ["xl/sharedStrings.xml", "xl/styles.xml"])
def test_an_external_entity_in_a_workbook_is_not_resolved(file, tmp_path, part):
    (secret := tmp_path / "secret.txt").write_text("hunter2")
    with xlsxwriter.Workbook(plain := tmp_path / "plain.xlsx") as book:
        book.add_worksheet().write(0, 0, "Vans", book.add_format({"indent": 1}))
    declaration = f'?><!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(file, "w") as archive:
        for name in source.namelist():
            text = source.read(name).decode()
            if name == part:
                text = text.replace("?>", declaration).replace("</", "&e;</", 1)
            archive.writestr(name, text)
    with pytest.raises(FileError) as refusal:
        read_sheets(file)
    assert "hunter2" not in str(refusal.value)


def test_a_workbook_that_cannot_be_finished_writes_nothing():
    output = io.BytesIO()
    with pytest.raises(FileError, match="Row 2 is too large"):
        write_xlsx([["name"], ["x" * 40_000]], output)
    assert output.getvalue() == b""


def test_a_web_page_that_is_called_a_workbook_is_refused(file):
    file.write_text("<html><table><tr><td>Ace, Best</td></tr></table></html>")
    with pytest.raises(FileError, match="is HTML or XML"):
        read_sheets(file)


def test_text_may_begin_as_a_binary_format_does(file):
    file.write_text("BMW dealers\n")
    assert cells(file) == [("BMW dealers",)]


def test_a_damaged_workbook_is_an_error(file):
    file.write_bytes(b"PK\x03\x04 and no more")
    with pytest.raises(FileError, match="not a readable workbook"):
        read_sheets(file)


def test_a_librarys_warning_is_not_taken_for_damage(file, monkeypatch):
    class Deprecated:
        @staticmethod
        def from_filelike(content):
            warnings.warn("this will change", DeprecationWarning, stacklevel=2)
            return CalamineWorkbook.from_filelike(content)

    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet().write(0, 0, "Haulage")
    with warnings.catch_warnings(action="error"):
        assert cells(file) == [("Haulage",)]
        monkeypatch.setattr("python_calamine.CalamineWorkbook", Deprecated)
        with pytest.raises(DeprecationWarning):
            read_sheets(file)


def test_a_stray_cell_far_away_does_not_fill_memory(file):
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "name")
        sheet.write("ZZ100000", "x")
    with pytest.raises(FileError, match="Delete stray cells"):
        read_sheets(file)


def test_the_header_is_found_below_titles(file):
    file.write_text("Name\n\nCOMPANY NAME;Web-site;Other\nAce;ace.example;x\n")
    fields = {"name": ["name", "company name"], "url": ["website"], "phone": ["phone"]}
    table = find_table(read_sheets(file), fields)
    assert [[table.cell(row, field) for field in fields] for row in table.rows] == [
        ["Ace", "ace.example", ""]
    ]
    assert find_table(read_sheets(file), {"phone": ["phone"]}) is None


def test_the_sheets_of_a_workbook_share_one_limit(file):
    with xlsxwriter.Workbook(file) as book:
        for _ in range(3):
            book.add_worksheet().write("CZ60000", "x")
    with pytest.raises(FileError, match="over 600 MB of memory"):
        read_sheets(file)


def test_a_long_text_counts_for_each_cell_that_shares_it(file):
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet().write_column(0, 0, ["x" * 32_000] * 4_000)
    with pytest.raises(FileError, match="over 600 MB of memory"):
        read_sheets(file)


def test_a_workbook_with_a_damaged_table_is_not_added_to(file):
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet().add_table("A1:A2", {"data": [["Ace"]]})
    damaged, ours = Package(file.read_bytes()), Package(file.read_bytes())
    damaged.edit("xl/tables/table1.xml").clear()
    with pytest.raises(FileError, match=r"damaged.*save it again"):
        Graft(damaged, ours).put_columns("Sheet1", [0], [1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a = 1\rb = “x”", "curly quotation mark"), ("\nb =\xa01", "no-break space")],
)
def test_what_a_word_processor_puts_into_toml_is_named(file, text, cause):
    file.write_bytes(text.encode())
    with pytest.raises(ValueError, match=f"{cause} at line 2"):
        read_toml(file)
