import pytest
from xlsxwriter import Workbook

from whodoes.crawl.seeds import read_seeds
from whodoes.errors import FileError, UsageError

BOTH = ["https://a.example/", "http://b.example/list?q=1,2"]


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("Example.com", "https://example.com/"),
        (" www.example.com/a#b ", "https://www.example.com/a"),
        ("localhost:8000", "http://localhost:8000/"),
        ("HTTP://bücher.example/a b", "http://xn--bcher-kva.example/a%20b"),
    ],
)
def test_an_address_is_read_as_people_type_it(typed, url):
    assert read_seeds([typed, typed]) == [url]


@pytest.mark.parametrize(
    "typed",
    ["", "not a url", "transport", "ftp://a.example", "htp://a.example", "http://", "http://[x",
     "http://a.example:99999", "https://me:hunter2@a b", "http://a.example/" + "x" * 2000],
)  # fmt: skip
def test_a_malformed_seed_is_refused_without_showing_a_password(typed):
    with pytest.raises(UsageError, match="not a web address") as refusal:
        read_seeds([typed])
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("https://a.example/\nhttp://b.example/list?q=1,2\n", "utf-8"),
        ("# sites\r\n\r\na.example  # first\r\nhttp://b.example/list?q=1,2", "utf-16"),
        (
            "Our sites;;\n;;\nNom;Téléphone;Site\nA;1;a.example\nB;2;http://b.example/list?q=1,2",
            "cp1252",
        ),
        ('mail,Website\nx.example,a.example\ny.example,"http://b.example/list?q=1,2"', "utf-8-sig"),
    ],
)
def test_a_file_of_seeds_is_read_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "sites").write_bytes(text.encode(encoding))
    assert read_seeds([str(tmp_path / "sites")]) == BOTH


def test_a_plain_list_keeps_commas_in_addresses_and_drops_remarks(tmp_path):
    lines = ["My sites", "https://a.example/Springfield,IL/movers", "b.example, c.example plumbers"]
    (tmp_path / "sites.txt").write_text("\n".join(lines))
    assert read_seeds([tmp_path / "sites.txt"]) == [
        lines[1],
        "https://b.example/",
        "https://c.example/",
    ]


def test_a_workbook_gives_its_addresses_and_names_the_cell_that_is_none(tmp_path, caplog):
    with Workbook(tmp_path / "sites.xlsx") as book:
        book.add_worksheet("Notes").write("A1", "See the next sheet")
        book.add_worksheet("Sites").write_column("B2", ["URL", BOTH[0], "ask them", BOTH[1]])
    assert read_seeds([tmp_path / "sites.xlsx"]) == BOTH
    assert "sheet 'Sites', row 4" in caplog.text


def test_a_missing_file_is_not_taken_for_a_host():
    with pytest.raises(FileError, match=r"sites\.xlsx"):
        read_seeds(["sites.xlsx"])


@pytest.mark.parametrize(
    "text",
    [
        "Name,Phone\tnote\nAce (a.example), 0299990000\n- [Best](https://b.example/), 02.99.99.00",
        "a.example,b.example",
        "https://a.example,https://b.example",
        "\u200ba.example\xa0\n1. www b.example.",
        'Name,Website\nAce,"a.example\nb.example"',
        "Name;Web\nAce;https://a.example/ (old)\nBest;b.example",
        "Name,Website 1,Website 2,Facebook\nAce,a.example,b.example,social.example/ace",
        "From source.example,\n#,Homepage\n#1,a.example\n#2,b.example",
        "Ace,0299990000,a.example\nBest,0299990001,b.example\nCity,0299990002,",
    ],
)
def test_addresses_are_found_among_other_things(tmp_path, text):
    (tmp_path / "sites").write_bytes(text.encode())
    assert read_seeds([tmp_path / "sites"]) == ["https://a.example/", "https://b.example/"]


def test_a_column_of_addresses_that_is_left_out_is_named(tmp_path, caplog):
    (tmp_path / "sites").write_text("Web,Map\na.example,m.example/a\nb.example,m.example/b")
    assert len(read_seeds([tmp_path / "sites"])) == 2
    assert "column 'Map' are left out" in caplog.text


def test_links_behind_cells_count_on_every_sheet_of_websites(tmp_path):
    with Workbook(tmp_path / "sites.xlsx") as book:
        book.add_worksheet("Cover").write("A1", "Compiled from source.example")
        north, south = book.add_worksheet("North"), book.add_worksheet("South")
        north.write("A1", "Website")
        north.write_url("A2", "https://a.example/", string="Website")
        north.write_formula("A3", f'=HYPERLINK("{BOTH[1]}","Visit")', value="Visit")
        south.write("A1", "Website")
        south.write_url("A2", "https://old.example/", string="c.example")
    assert read_seeds([tmp_path / "sites.xlsx"]) == [*BOTH, "https://c.example/"]


@pytest.mark.parametrize("between", [" ", ", ", ";", "\t", " and ", " | "])
def test_several_addresses_may_be_typed_on_one_line(between):
    both = ["https://a.example/members", "https://www.b.example/"]
    assert read_seeds(f"https://a.example/members{between}www.b.example".splitlines()) == both
    with pytest.raises(UsageError, match=r"'htp://b\.example' is not"):
        read_seeds(["https://a.example/members htp://b.example"])
    assert read_seeds(["https://a.example/my list.html"]) == ["https://a.example/my%20list.html"]


@pytest.mark.parametrize("header", ["Name,Website\n", ""])
def test_everything_that_a_file_leaves_out_is_named(tmp_path, caplog, header):
    cells = ["a.example", "htp://b.example", "ask Bob", "c.example http//d.example"]
    (tmp_path / "sites.csv").write_text(
        header + "".join(f"{'Ace,' * bool(header)}{c}\n" for c in cells)
    )
    assert read_seeds([tmp_path / "sites.csv"]) == ["https://a.example/", "https://c.example/"]
    named = [record.getMessage().split("'")[1] for record in caplog.records]
    assert named == ["htp://b.example", "ask Bob", "http//d.example"]
