"""Lists of businesses in PDF files."""

from textwrap import wrap

import pytest

from tests.support.firms import FIRMS, contacts, expected
from tests.support.pdf_files import PICTURE, QUARTER_TURN, pdf, rule, text
from whodoes import extract_page
from whodoes.errors import FileError
from whodoes.extract.documents.pdf.cells import parts_of
from whodoes.extract.documents.pdf.text import Piece, Style

LEFTS = (30, 260, 400, 540)
HEADER = [
    text(x, 50, title, bold=True)
    for x, title in zip(LEFTS, ("Company", "Address", "City", "Phone"), strict=True)
]


def read(*pages, url="file:///list.pdf"):
    return extract_page(pdf(*pages), url).records


def table(firms, width=99, align=0, padding=0, ruled=False, centred=False):
    """`align` runs from 0 for the top of a row to 1 for its foot."""
    y = 70
    for firm in firms:
        cells = [wrap(firm.name, width), [firm.street], [firm.town], [firm.phone]]
        for x, lines in zip(LEFTS, cells, strict=True):
            top = y + 10 * align * (len(cells[0]) - len(lines))
            for n, line in enumerate(filter(None, lines)):
                yield text(x + 60 * centred, top + 10 * n, line, centred=centred)
        y += 10 * len(cells[0]) + padding
        yield rule(y - 8 - padding / 2) * ruled


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"width": 22},
        {"width": 22, "align": 1},
        {"width": 22, "align": 0.5, "padding": 4},
        {"width": 22, "align": 1, "ruled": True},
        {"width": 22, "padding": 5, "centred": True},
    ],
    ids=str,
)
def test_a_table_over_two_pages(layout):
    pages = (
        [
            text(30, 25, "Licensed carriers", 14),
            *HEADER,
            *table(firms, **layout),
            text(400, 780, f"Page {n}"),
        ]
        for n, firms in enumerate((FIRMS[:7], FIRMS[7:]), 1)
    )
    records = read(*pages)
    assert contacts(records) == expected()
    assert [r.address.text for r in records] == [f"{f.street}, {f.town}" for f in FIRMS]


def test_a_table_with_no_header_or_on_its_side():
    assert contacts(read(table(FIRMS))) == expected()
    assert contacts(read([QUARTER_TURN, *HEADER, *table(FIRMS)])) == expected()


def test_a_row_with_an_empty_cell_is_not_joined_to_another():
    firms = [firm._replace(phone="") if n in (3, 4) else firm for n, firm in enumerate(FIRMS)]
    assert [(r.name, bool(r.phones)) for r in read([*HEADER, *table(firms)])] == [
        (firm.name, bool(firm.phone)) for firm in firms
    ]


def test_names_that_dots_lead_to_their_phones():
    lines = (text(30, 50 + 12 * n, f"{f.name:.<60}{f.phone}") for n, f in enumerate(FIRMS))
    assert contacts(read(lines)) == [(name.rstrip("."), phones) for name, phones in expected()]


def cards(columns, bold, gap, centred=False, labelled=False):
    for column in range(columns):
        x, y = 30 + 250 * column + 100 * centred, 60 + 3 * column
        for firm in FIRMS[column * 12 // columns : (column + 1) * 12 // columns]:
            for n, line in enumerate((firm.name, firm.street, firm.town)):
                yield text(x, y + 10 * n, line, bold=bold and not n, centred=centred)
            yield text(x, y + 30, "Phone:", bold=True) * labelled
            yield text(x + 50 * labelled, y + 30, firm.phone, centred=centred)
            y += 40 + gap


@pytest.mark.parametrize(
    "layout",
    [
        (1, True, 10),
        (3, True, 0),
        (3, False, 10),
        (2, False, 0),
        (3, True, 8, True),
        (2, True, 8, False, True),
    ],
    ids=str,
)
def test_columns_of_cards(layout):
    title = text(400, 30, "Members of the association of carriers", 16, centred=True)
    records = read([title, *cards(*layout)])
    assert contacts(records) == expected()
    assert [r.address.text for r in records] == [f"{f.street}, {f.town}" for f in FIRMS]


def test_a_heading_over_cards_is_their_context():
    records = read([text(30, 40, "Towing", 14, bold=True), *cards(1, True, 10)])
    assert {record.context for record in records} == {"Towing"}


def test_a_brochure_gives_no_records():
    prose = [
        text(30, 90 + 10 * n, "We have moved freight with care since the war.") for n in range(9)
    ]
    page = [
        text(30, 50, "About us", 16),
        *prose,
        text(30, 300, "Contact", 16),
        text(30, 320, FIRMS[0].phone),
    ]
    assert read(page, url="https://firm.example/about.pdf") == ()
    with pytest.raises(FileError, match="neither a table nor cards"):
        read(page)


def test_a_scan_is_reported(caplog):
    with pytest.raises(FileError, match=r"is a scan.*OCR"):
        read([PICTURE], [PICTURE])
    assert len(read([*HEADER, *table(FIRMS)], [PICTURE])) == len(FIRMS)
    assert "no text on 1 of its pages" in caplog.text


def test_limits_and_damage():
    with pytest.raises(FileError, match="unpacks to more"):
        read([" " * 2**25])
    with pytest.raises(FileError, match="over 2,000 pages"):
        read(*[[]] * 2001)
    with pytest.raises(FileError, match="not a whole PDF"):
        extract_page(pdf(HEADER)[:60], "file:///cut.pdf")


def header(*titles, y=50, lefts=LEFTS):
    return [text(x, y, title, bold=True) for x, title in zip(lefts, titles, strict=False)]


@pytest.mark.parametrize("ruled", [False, True])
def test_rows_that_fill_every_column_on_several_lines(ruled):
    drawn = header("Company", "Contact Information")
    for n, firm in enumerate(FIRMS):
        cells = (firm.name, firm.street, firm.town), ("John Smith", firm.phone, f"a{n}@b.example")
        top = 70 + (30 if ruled else 38) * n
        drawn += [rule(top - 8) * ruled]
        drawn += [
            text(x, top + 10 * at, line)
            for x, lines in zip(LEFTS, cells, strict=False)
            for at, line in enumerate(lines)
        ]
    assert contacts(read(drawn)) == expected()


def test_a_phone_that_is_wrapped_and_a_number_that_touches_the_name():
    drawn = header("No.", "Permittee", "Tel", lefts=(30, 60, 300))
    for n, firm in enumerate(FIRMS):
        y = 70 + 24 * n
        drawn += [text(34, y, str(48_100 + n)), text(60, y, firm.name)]
        drawn += [text(300, y - 5, firm.phone[:10]), text(300, y + 5, firm.phone[10:])]
    assert contacts(read(drawn)) == expected()


def test_tables_that_go_on_over_a_page_and_differ_in_width():
    titles, narrow = ("Company", "Address", "City", "Phone"), (30, 230, 360, 500)
    second = [
        text(x, 320 + 10 * n, cell)
        for n, firm in enumerate(FIRMS[8:])
        for x, cell in zip(narrow, firm, strict=False)
    ]
    top = [text(30, 280, "Couriers", 12), *header(*titles, y=300, lefts=narrow)]
    records = read([*HEADER, *table(FIRMS[:5])], [*table(FIRMS[5:8]), *top, *second])
    assert contacts(records) == expected()
    assert [record.context for record in records[7:9]] == [None, "Couriers"]


def test_a_list_with_no_contacts_and_one_with_an_entry_on_each_line():
    booths = (
        text(30, 70 + 10 * n, x.name) + text(260, 70 + 10 * n, f"B{n}") for n, x in enumerate(FIRMS)
    )
    assert [r.name for r in read([*header("Exhibitor", "Booth"), *booths])] == [
        x.name for x in FIRMS
    ]
    entries = (text(30, 70 + 10 * n, ", ".join(firm[:4])) for n, firm in enumerate(FIRMS))
    assert contacts(read(entries)) == expected()


@pytest.mark.parametrize("align", [0, 0.5])
def test_entries_that_are_set_as_forms(align):
    drawn = []
    for n, firm in enumerate(FIRMS):
        y, name = 70 + 56 * n, wrap(firm.name, 22)
        top = y - 10 * align * (len(name) - 1)
        drawn += [text(30, y, "Firm Name:"), text(300, y, "Phone:"), text(360, y, firm.phone)]
        drawn += [text(110, top + 10 * at, line) for at, line in enumerate(name)]
        drawn += [text(30, y + 22, "Address:"), text(300, y + 22, "Owner: Jo Li")]
        drawn += [text(110, y + 22, firm.street), text(110, y + 32, firm.town)]
    records = read(drawn)
    assert contacts(records) == expected()
    assert [r.address.text for r in records] == [f"{f.street}, {f.town}" for f in FIRMS]


def test_a_label_within_the_cells_of_a_table_makes_no_form():
    drawn = header("Company", "Phone")
    for n, firm in enumerate(FIRMS):
        y = 70 + 30 * n
        drawn += [text(30, y, firm.name), text(260, y, firm.phone), rule(y - 10)]
        drawn += [text(30, y + 10, "DBA:"), text(70, y + 10, f"Depot {n}")]
    assert [record.phones for record in read(drawn)] == [phones for _, phones in expected()]


def test_what_is_cropped_away_is_not_read():
    body = pdf([*HEADER, *table(FIRMS)], shown=125)
    assert contacts(extract_page(body, "file:///list.pdf").records) == expected(FIRMS[:6])


@pytest.mark.parametrize(
    "pages",
    [
        lambda page: [page, page],
        lambda page: [[*page, text(200, 150, "DRAFT", 90)]],
        lambda page: [["1 0.009 -0.009 1 0 0 cm\n", *page]],
    ],
    ids=["twice", "watermark", "askew"],
)
def test_a_page_as_it_is_printed_or_scanned(pages):
    page = [*HEADER, *table(FIRMS, width=22)]
    assert read(*pages(page)) == read(page)


@pytest.mark.parametrize(("width", "slogan"), [(19, ()), (99, ("Always on time",))])
def test_a_line_below_a_plain_name_is_its_rest_only_if_it_had_no_room(width, slogan):
    lines = (x for f in FIRMS for x in (*wrap(f.name, width), *slogan, *f[1:4], ""))
    assert contacts(read(text(30, 20 + 10 * n, x) for n, x in enumerate(lines))) == expected()


def stacked(entries, bold=True):
    return [
        text(30, 60 + 52 * at + 10 * n, line, bold=bold and not n)
        for at, entry in enumerate(entries)
        for n, line in enumerate(entry)
    ]


@pytest.mark.parametrize("bold", [True, False])
def test_a_name_that_reads_as_a_street_has_its_own_card(bold):
    firms = [*FIRMS[:4], FIRMS[4]._replace(name="Highway 61 Towing")]
    records = read(stacked([(f.name, f.street, f.town, f.phone) for f in firms], bold))
    assert [(r.name, r.offices) for r in records] == [(f.name, ()) for f in firms]


def test_a_town_that_ends_each_page_is_no_footer():
    entries = [(f.name, f.phone, f.street, "Austin, TX 78701") for f in FIRMS]
    records = read(stacked(entries[:3]), stacked(entries[3:6]))
    assert [r.address.postcode for r in records] == ["78701"] * 6


def test_only_a_broken_word_is_joined_without_a_space():
    def cell(*lines):
        return parts_of([Piece(x, 0, 0, 0, Style(8, False, False)) for x in lines])[""]

    assert cell("Acme Transport -", "North") == "Acme Transport - North"
    assert cell("www.acme.com", "acmeshop.com").split() == ["www.acme.com", "acmeshop.com"]
    assert cell("www.acme.com", ".au") == "www.acme.com.au"
