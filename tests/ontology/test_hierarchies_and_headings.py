"""Codes as text, hierarchies that a file gives twice, paths as lists, and plain headings."""

import pytest

from whodoes.errors import OntologyError
from whodoes.ontology import check_ontology

NACE = [
    ("B", "Mining", ""),
    ("05", "Mining of coal and lignite", "B"),
    ("05.1", "Hard coal", "05"),
    ("05.10", "Mining of hard coal", "05.1"),
    ("06", "Oil and gas", "B"),
    ("06.0", "Extraction", "06"),
    ("06.01", "Extraction of oil", "06.0"),
    ("H", "Transport", ""),
    ("51", "Air transport", "H"),
    ("51.1", "Passenger air transport", "51"),
    ("60", "Pipelines", "H"),
]


def parents(ontology):
    return {concept.id: "|".join(concept.parents) for concept in ontology}


def undotted(code):
    return code.replace(".", "")


@pytest.mark.parametrize("step", [1, -1], ids=["in order", "reversed"])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("CODE,NAME,PARENT", lambda code, name, up: (code, name, up)),
        ("CODE,NAME,PARENT", lambda code, name, up: (code, name, undotted(up))),
        ("CODE,NAME,PARENT", lambda code, name, up: (code, name, undotted(up).lstrip("0"))),
        (
            "ID,CODE,NAME,PARENT_ID",
            lambda code, name, up: (undotted(code), code, name, undotted(up)),
        ),
        (
            "ID,CODE,NAME,HEADING,PARENT_ID",
            lambda code, name, up: (undotted(code), code, f"{code} {name}", name, undotted(up)),
        ),
    ],
    ids=["exact", "no dots", "no zeros", "by id", "two titles"],
)
def test_a_code_is_text(save, load, header, row, step):
    text = "\n".join([header, *(",".join(row(*each)) for each in NACE[::step])])
    ontology = load(text)
    assert parents(ontology) == {code: up for code, _, up in NACE}
    assert ontology["05.10"].label == "Mining of hard coal"
    assert not [each for each in check_ontology(save(text)) if "its code" in each.message]


def test_a_parents_id_is_not_taken_for_a_code(load):
    text = (
        "ID,Code,Title,Parent ID\n2,1,Farming,\n1,2,Mining,\n3,1A,Crops,2\n4,2A,Coal,1\n5,2B,Ore,1"
    )
    assert parents(load(text)) == {"1": "", "2": "", "1A": "1", "2A": "2", "2B": "2"}


def test_a_parent_that_may_be_two_rows_is_refused(load):
    with pytest.raises(OntologyError, match=r"line 4: the parent '1' may be '01' or '001'"):
        load("Code,Title,Parent\n01,Farming,\n001,Mining,\nX7,Coal,1")


def misplaced(parent):
    return [(code, name, parent if code == "05.10" else up) for code, name, up in NACE]


def as_table(rows):
    return "\n".join(["Code,Title,Parent", *map(",".join, rows)])


def as_skos(rows):
    lines = ["@prefix s: <http://www.w3.org/2004/02/skos/core#> ."]
    for code, name, up in rows:
        broader = f"; s:broader <urn:c{up}>" if up else ""
        lines.append(
            f'<urn:c{code}> a s:Concept; s:notation "{code}"; s:prefLabel "{name}"{broader} .'
        )
    return "\n".join(lines)


@pytest.mark.parametrize("form", [as_table, as_skos])
@pytest.mark.parametrize(("parent", "named"), [("60", "'Pipelines' (60)"), ("", "nothing")])
def test_codes_and_parents_that_disagree_are_found(save, load, caplog, form, parent, named):
    text = form(misplaced(parent))
    message = f"is under {named}, but its code puts it under 'Hard coal' (05.1)"
    assert sum(message in problem.message for problem in check_ontology(save(text))) == 1
    load(text)
    assert message in caplog.text


def test_ids_that_only_look_like_a_hierarchy_are_no_disagreement(save):
    text = "id,label,parent\n1,Road,\n2,Sea,\n11,Ferries,2\n12,Tankers,2\n21,Taxis,1"
    assert check_ontology(save(text)) == []


OVERTURE = [
    ("trades", "[trades]"),
    ("roofer", "[trades,roofer]"),
    ("roofer", "[trades,roofer]"),
    ("flat_roofs", "[trades,roofer]"),
    ("tow_truck", "[automotive,roadside_help,tow_truck]"),
]


@pytest.mark.parametrize("header", [[], [("Category code", "Overture Taxonomy")]])
@pytest.mark.parametrize("line", ["{}; {}", "{};{}", "{},{}", '{},"{}"', "{}\t{}"])
def test_paths_as_lists(load, header, line):
    ontology = load("\r\n".join(line.format(*row) for row in header + OVERTURE))
    assert parents(ontology) == {
        "trades": "",
        "roofer": "trades",
        "flat_roofs": "roofer",
        "automotive": "",
        "roadside_help": "automotive",
        "tow_truck": "roadside_help",
    }
    assert ontology["tow_truck"].label == "Tow truck"


def test_lists_of_quoted_labels_with_codes(load):
    ontology = load(
        """id,path\n101,"['Food', 'Bars, pubs']"\n102,"['Food', 'Cafes']"\n103,"['Shops']"\n"""
    )
    assert (ontology["101"].label, ontology["101"].parents) == ("Bars, pubs", ("food",))


@pytest.mark.parametrize(
    "heading", ["Categories", "Trades", "Industries", "Service categories", "SECTORS", "Branchen"]
)
def test_a_heading_over_one_column_is_no_concept(load, heading):
    assert [each.label for each in load(f"{heading}\nRoofing\nPlumbing")] == ["Roofing", "Plumbing"]


@pytest.mark.parametrize("separator", [",", ", ", ";"])
@pytest.mark.parametrize(
    "header",
    ["Service,What it covers", "Trade,Keywords", "Profession,Blurb", "Categories,Examples"],
)
def test_a_list_with_a_column_of_explanations(load, header, separator):
    text = f"{header}\nRoofing,we mend tiles and lay slates\nPlumbing,all kinds of pipes and taps"
    roofing, plumbing = load(text.replace(",", separator))
    assert (roofing.label, plumbing.label, plumbing.parents) == ("Roofing", "Plumbing", ())
    assert "lay slates" in f"{roofing.definition} {roofing.descriptions}"


@pytest.mark.parametrize(
    "header",
    [
        "Code,Short title,Title",
        "Code,Label,Full name",
        "Code,Title 40,Title 120",
        "Code,Abbreviated title,Description",
    ],
)
def test_the_full_title_is_taken(load, header):
    ontology = load(f"{header}\n01,Grow. of cereals,Growing of cereals\n02,Forestry,Forestry")
    assert ontology["01"].label == "Growing of cereals"


@pytest.mark.parametrize("link", ["topConceptOf", "inScheme"])
def test_a_concept_that_only_names_its_scheme(load, link):
    ontology = load(f"""
        @prefix s: <http://www.w3.org/2004/02/skos/core#> .
        <urn:all> s:prefLabel "Trades" .
        <urn:a> s:{link} <urn:all> ; s:prefLabel "Roofing" .
        <urn:b> a s:Concept ; s:prefLabel "Plumbing" .
    """)
    assert [each.label for each in ontology] == ["Roofing", "Plumbing"]


@pytest.mark.parametrize("remark", [" !comment", "! comment", "\t!", ' {source="x"} !a', "{a=b}"])
def test_a_remark_after_an_obo_id(load, remark):
    text = f"[Term]\nid: T:1{remark}\nname: Yahoo! shops\n\n[Term]\nid: T:2\nis_a: T:1{remark}\n"
    ontology = load(text)
    assert (ontology["T:2"].parents, ontology["T:1"].label) == (("T:1",), "Yahoo! shops")
