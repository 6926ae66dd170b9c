import csv
import io

import pytest
import xlsxwriter

from tests.ontology.shapes import SHAPES, tree
from whodoes.errors import OntologyError, UsageError


def rows_of(text):
    separator = max("\t;,", key=text.partition("\n")[0].count)
    return list(csv.reader(io.StringIO(text), delimiter=separator))


def delimited(rows, encoding="utf-8", **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue().encode(encoding)


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


SAVED = {
    "semicolons": lambda rows: delimited(rows, "cp1252", delimiter=";"),
    "tabs": lambda rows: delimited(rows, "utf-16", delimiter="\t"),
    "quoted": lambda rows: delimited(rows, quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "empty rows": lambda rows: delimited(r for row in rows for r in (row, [], [""] * len(row))),
    "xlsx": lambda rows: workbook(Sheet1=[[], *[["", *row] for row in rows]]),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shape(load, shape):
    text, expected = SHAPES[shape]
    assert tree(load(text)) == expected


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("shape", SHAPES)
def test_another_way_of_saving_gives_the_same_concepts(load, shape, way):
    text, _ = SHAPES[shape]
    assert list(load(SAVED[way](rows_of(text)))) == list(load(text))


@pytest.mark.parametrize("shape", [s for s in SHAPES if s != "levels of labels with no header"])
def test_title_rows_are_no_concepts(load, shape):
    text, _ = SHAPES[shape]
    titled = [["Classification of services, 2024 edition"], [], *rows_of(text)]
    assert list(load(delimited(titled))) == list(load(text))


def test_notes_below_the_table_are_no_concepts(load):
    text = "Code,Title\n49,Land\n491,Rail\n492,Road\n493,Pipes\n50,Sea\n501,Ships\n"
    assert tree(load(text + "Source: the office,\n,* Provisional\n")) == tree(load(text))


def test_labels_lose_footnote_marks_markup_and_their_own_code(load):
    ontology = load("""
        Code,Title
        1,Air TransportT
        2,Rail (Freight)T
        3,Vitamin C
        4,Taxis*
        5,Ferries [1]
        6,<b>Rail &amp;  road</b>
        7,7 - Pipelines
        8,- - Barges
        9,Floors by the m²
    """)
    assert [concept.label for concept in ontology] == [
        *("Air Transport", "Rail (Freight)", "Vitamin C", "Taxis", "Ferries"),
        *("Rail & road", "Pipelines", "Barges", "Floors by the m²"),
    ]


def test_codes_that_were_kept_as_text(load):
    assert tree(load('Code,Title\n="01",Crops\n="011",Cereals\n\'012,Rice\n')) == "01(011 012)"


def labels_of(load, labels):
    rows = [["Code", "Title"], *enumerate(labels, 1)]
    return [concept.label for concept in load(delimited(rows))]


@pytest.mark.parametrize(
    "marked",
    ["Ferries 1/", "Ferries1)", "Ferries [note 12]", "Ferries (a)", "Ferries (*)", "Ferries¹,²",
     "Ferries ⁽¹⁾", "**Ferries**", "<B>Ferries</B>", "Fer\xadries\u200b", "Ferries\0"],
)  # fmt: skip
def test_a_mark_is_dropped(load, marked):
    assert labels_of(load, [marked, "Taxis (class 1)"]) == ["Ferries", "Taxis (class 1)"]


@pytest.mark.parametrize("mark", [" (CS)", "CAN", "."])
def test_some_marks_are_dropped_only_if_they_recur(load, mark):
    labels = ["Ferries", "Taxis", "Trams", "Scans (CT)", "Other n.e.c."]
    assert labels_of(load, [label + mark for label in labels[:3]] + labels[3:]) == labels
    assert labels_of(load, [labels[0] + mark, *labels[1:]])[0] == labels[0] + mark


def test_flags_that_tell_labels_apart_stay(load):
    labels = ["Haulage (UK)", "Haulage (EU)", "Post (UK)", "Post (EU)"]
    assert labels_of(load, labels) == labels


@pytest.mark.parametrize(
    ("note", "definition", "examples"),
    [
        ("See industry description for 484110.", None, ()),
        ("NULL", None, ()),
        ("Hauls goods.\n\nCross-References. Firms that--\nMove homes", "Hauls goods.", ()),
        ("Hauls goods. Excludes : post (53.1); taxis.", "Hauls goods.", ()),
        ("Includes vans, but excludes taxis (G13)", "Includes vans", ()),
        ("Hauls goods. Movers are classified in Industry 4842.", "Hauls goods.", ()),
        ("This class includes:\n- logs\nThis class excludes:\n- post", "logs", ()),
        ("Works exclusively by road.", "Works exclusively by road.", ()),
        (
            "Hauls.\nIllustrative Examples:\n\nLogs\nMilk\n\nCross-References.",
            "Hauls.",
            ("Logs", "Milk"),
        ),
    ],
)
def test_exclusions_and_cross_references_are_left_out(load, note, definition, examples):
    rows = [["Code", "Title", "Description", "Exclusions"], ["484", "Trucking", note, "Couriers"]]
    concept = load(delimited(rows))["484"]
    assert (concept.definition, concept.descriptions) == (definition, examples)


def test_language_chooses_a_column_and_gaps_fall_back(load, caplog):
    text = "Code,Title_EN,Title_FR\n1,Road,Route\n2,Rail,\n"
    assert [c.label for c in load(text, language="fr")] == ["Route", "Rail"]
    assert [c.label for c in load(text, language="de")] == ["Road", "Rail"]
    assert "only in: en, fr" in caplog.text


def test_language_chooses_rows(load):
    text = "code,language,label\n1,fr,Route\n1,en,Road\n"
    assert load(text)["1"].label == "Road"
    assert load(text, language="fr")["1"].label == "Route"


def test_first_sheet_with_a_hierarchy_is_read_unless_told(load):
    content = workbook(
        Cover=[["About this file"], ["", "Published yearly"]],
        Sections=[["Code", "Title"], ["H", "Transport"], ["Q", "Health"]],
        Structure=[["Code", "Title"], [49, "Land"], [491, "Rail"]],
        Older=[["Code", "Title"], [60, "Land"], [601, "Rail"], [602, "Road"]],
    )
    assert tree(load(content)) == "49(491)"
    assert tree(load(content, sheet="older")) == "60(601 602)"
    assert tree(load(content, sheet="2")) == "H Q"
    with pytest.raises(UsageError, match="Unknown sheet 'x'"):
        load(content, sheet="x")


def test_columns_can_be_named_by_heading_or_letter(load):
    text = "Ours,Theirs,Wording,Above\nr,x1,Road,\nt,x2,Taxis,r\n"
    assert tree(load(text, columns={"id": ["ours"], "label": ["C"], "parent": ["Above"]})) == "r(t)"
    levels = {"level": ["Mode", "Offer"]}
    assert tree(load("Offer,Mode\nTaxis,Road\n", columns=levels)) == "road(taxis)"
    depths = {"level": ["Stufe"], "label": ["Angebot"]}
    assert tree(load("Stufe,Angebot\n1,Road\n2,Taxis\n", columns=depths)) == "road(taxis)"
    with pytest.raises(UsageError, match=r"no column 'Title'.*Ours, Theirs"):
        load(text, columns={"id": ["Ours"], "label": ["Title"]})
    with pytest.raises(UsageError, match="Did you mean 'label'"):
        load(text, columns={"lable": ["C"]})


def test_a_doubtful_choice_of_labels_is_reported(load, caplog):
    assert load("id,name,title\n1,Road,Road transport\n")["1"].label == "Road transport"
    assert "`columns` label=NAME" in caplog.text


def test_a_missing_label_is_an_error_with_its_row(load):
    content = workbook(Codes=[["Code", "Title"], [1, "Road"], [2], [3, "Rail"]])
    with pytest.raises(OntologyError, match="sheet 'Codes', row 3: the label is empty"):
        load(content)


@pytest.mark.parametrize("text", ["1,2,3\n4,5,6\n", "Road,Route\nRail,Fer\n"])
def test_a_table_with_no_clue_asks_for_the_column(load, text):
    with pytest.raises(OntologyError, match="`columns` label="):
        load(text)


def test_a_spreadsheet_s_own_indentation_gives_the_tree(load):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, (label, indent) in enumerate(
            {"Road": 0, "Freight": 1, "Vans": 2, "Rail": 0}.items()
        ):
            sheet.write(row, 0, label, book.add_format({"indent": indent}))
    assert tree(load(file.getvalue())) == "road(freight(vans)) rail"


def test_a_column_that_may_group_a_flat_list_is_named(load, caplog):
    text = "Name,Goes by\nTaxis,Road\nVans,Road\nTrams,Rail\nMetros,Rail\n"
    assert tree(load(text)) == "taxis vans trams metros"
    assert "add `columns` level='Goes by'" in caplog.text
    assert tree(load(text, columns={"level": "Goes by"})) == "road(taxis vans) rail(trams metros)"


def test_a_stray_full_stop_or_capital_does_not_split_a_branch(load):
    text = "Level 1,Level 2\nRoad,Vans\nRoad.,Taxis\nROAD,Buses\n"
    assert tree(load(text)) == "road(vans taxis buses)"
