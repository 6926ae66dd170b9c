"""Contexts as people and other programs save them, and the files that are written."""

import json
import math
import re
from xml.etree import ElementTree

import pytest
import xlsxwriter
from hypothesis import given, settings

from tests.support.contexts import PAPER, context, contexts
from whodoes.errors import FileError, WhodoesError
from whodoes.research.lattices.formats import read_context, serialize_lattice
from whodoes.research.lattices.formats.svg import lattice_svg
from whodoes.research.lattices.lattice import Context, build_lattice

PETS = context(cat="fur tail", Möwe="wings tail", snail="")
PETS = Context(PETS.objects, ("fur", "tail", "wings"), PETS.rows)
NAMES = "cat\nMöwe\nsnail\nfur\ntail\nwings\n"
CXT = f"B\n\n3\n3\n\n{NAMES}XX.\n.XX\n...\n"
LISTS = """
    <OBJS><OBJ id="2">snail</OBJ><OBJ id="0">cat</OBJ><OBJ id="1">Möwe</OBJ></OBJS>
    <ATTS><ATT id="0">fur</ATT><ATT id="1">tail</ATT><ATT id="2">wings</ATT></ATTS>"""
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("contexts") / "context"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_context(path)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CXT,
        CXT.replace("B\n\n", "B\nPets\n"),
        CXT.replace("B\n\n", "B\n2024\n"),
        CXT.replace("\n\n", "\n").replace("X", "x").strip(),
        CXT.replace("\n", " \r\n").encode("utf-8-sig"),
        CXT.encode("utf-16"),
        ",fur,tail,wings\ncat,X,X,\nMöwe,,X,X\nsnail,,,\n",
        "Pets;;;\n\nanimal;fur;tail;wings\ncat;x;x\n;;;\nMöwe;;x;x\nsnail\n",
        ",fur,tail,wings\ncat,X,X,\nMöwe,,X,X\nsnail,,,\n\nX = yes\n",
        "\tfur\ttail\twings\ncat\t1\t1\t0\nMöwe\t0\t1\t1\nsnail\t0\t0\t0\n\nSource: our own\n",
        ",,fur,tail,wings,\n,cat,TRUE,yes,no,\n,Möwe,FALSE,✓,1.0,\n,snail,-,.,0,\n",
        '"fur","tail","wings"\n"cat",1,1,0\n"Möwe",0,1,1\n"snail",0,0,0\n',
        f"""<BIN name="pets" nbObj="3" nbAtt="3" type="BinaryRelation">{LISTS}<RELS>
            <REL idObj="0" idAtt="0"></REL><REL idObj="0" idAtt="1"></REL>
            <REL idObj="1" idAtt="1"></REL><REL idObj="1" idAtt="2"></REL></RELS></BIN>""",
        f"""<?xml version="1.0" encoding="UTF-8"?><LAT type="ConceptLattice">{LISTS}<NODS>
            <NOD id="2"><EXT><OBJ id="0"/></EXT><INT><ATT id="0"/><ATT id="1"/></INT></NOD>
            <NOD id="3"><EXT><OBJ id="1"/></EXT><INT><ATT id="1"/><ATT id="2"/></INT></NOD>
            </NODS></LAT>""",
    ],
    ids=range(14),
)
def test_one_context_in_many_forms(read, content):
    assert read(content) == PETS


def test_a_workbook_with_a_cover_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "pets.xlsx") as book:
        book.add_worksheet().write(0, 0, "Our pets")
        sheet = book.add_worksheet()
        rows = ["", "fur", "tail", "wings"], ["cat", 1, True], ["Möwe", "", 1, 1], ["snail"]
        for number, row in enumerate(rows, 2):
            sheet.write_row(number, 1, row)
    assert read_context(tmp_path / "pets.xlsx") == PETS


def test_names_that_are_numbers_marks_or_twins_and_a_table_without_crosses(read):
    assert read(",a,b\nc,,\nd,,\n") == Context(("c", "d"), ("a", "b"), (0, 0))
    assert read("B\n\n2\n1\n\n1\n1\n3\nX\n.\n") == Context(("1", "1"), ("3",), (1, 0))
    assert read(",x,y\n1,x,\n2,x,x\n") == Context(("1", "2"), ("x", "y"), (1, 3))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("B\n\nthree\nthree\n", "lacks the numbers"),
        (CXT.replace("...\n", ""), "take 9 lines of names and crosses, but has 8"),
        (CXT.replace(".XX", ".X"), "line 13: '.X' is not a row of 3 marks"),
        (CXT.replace(".XX", ".X?"), "line 13"),
        ("B\n\n999999999\n999999999\n\na\n", "The limits are 20,000 of each"),
        (",legs,tail\ncat,4,X\n", "line 2: '4', under 'legs'"),
        (",fur,,tail\ncat,X,X,X\n", "line 2: 'X' has no attribute above it"),
        (",fur,tail\ncat,X,X\n,X,\n", "line 3: the object has no name"),
        ("cat,1,0\ndog,1,1\n", "no row that names attributes"),
        ("Just some words.", "no row that names attributes"),
        ('{"concepts": [{"objects": "cat"}]}', "is not a lattice"),
        ("<html></html>", "not Galicia's"),
        (f'<BIN>{LISTS}<RELS><REL idObj="7" idAtt="0"/></RELS></BIN>', "uses the id '7'"),
        ('<!DOCTYPE BIN [<!ENTITY e SYSTEM "names.txt">]><BIN>&e;</BIN>', "is external"),
    ],
    ids=range(15),
)
def test_a_faulty_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(FileError, match=re.escape(message)):
        read(content)


@pytest.mark.parametrize("name", ["cxt", "csv", "json", "bin.xml", "lat.xml"])
@given(contexts(least=1, attributes=("a", "B", "1", "<é>", "x; y", '=say "hi"', "煤")))
@settings(max_examples=20)
def test_what_is_written_reads_back(read, name, original):
    assert read(serialize_lattice(build_lattice(original), name)) == original


def test_galicias_lattice_lists_each_nodes_parents():
    root = ElementTree.fromstring(serialize_lattice(build_lattice(PAPER), "lat.xml"))
    assert len(root.findall("NODS/NOD")) == 13
    assert len(root.findall("NODS/NOD/SUP_NOD/PARENT")) == 22


def test_the_diagram_names_everything_once_and_no_line_touches_another_node():
    lattice = build_lattice(PAPER)
    root = ElementTree.fromstring(lattice_svg(lattice))
    assert sorted(text.text for text in root.iter(f"{SVG}text")) == sorted(
        PAPER.objects + PAPER.attributes
    )
    nodes = [(int(c.get("cx")), int(c.get("cy"))) for c in root.iterfind(f"{SVG}g/{SVG}circle")]
    assert len(nodes) == 13
    assert root.find(f"{SVG}path").get("d").count("L") == 22
    for (ax, ay), (bx, by) in ((nodes[upper], nodes[lower]) for upper, lower in lattice.edges):
        assert ay < by
        for x, y in (node for node in nodes if ay < node[1] < by):
            assert abs((bx - ax) * (y - ay) - (by - ay) * (x - ax)) > 8 * math.hypot(
                bx - ax, by - ay
            )


@given(contexts())
def test_in_any_diagram_lines_run_downwards_and_nodes_keep_apart(any_context):
    lattice = build_lattice(any_context)
    root = ElementTree.fromstring(lattice_svg(lattice))
    nodes = [(int(c.get("cx")), int(c.get("cy"))) for c in root.iterfind(f"{SVG}g/{SVG}circle")]
    assert all(nodes[upper][1] < nodes[lower][1] for upper, lower in lattice.edges)
    assert all(math.dist(a, b) > 40 for n, a in enumerate(nodes) for b in nodes[:n])


def test_names_stay_text_and_the_diagram_needs_no_styles():
    hostile = Context(("<script>\x0b</script>",), ('"><style>',), (1,))
    root = ElementTree.fromstring(lattice_svg(build_lattice(hostile)))
    assert [text.text for text in root.iter(f"{SVG}text")] == ['"><style>', "<script> </script>"]
    assert not any("style" in node.attrib or node.tag == f"{SVG}style" for node in root.iter())


def test_a_diagram_too_large_to_read_is_refused():
    rows = tuple(2047 ^ 1 << n for n in range(11))
    with pytest.raises(WhodoesError, match="2,048 concepts"):
        lattice_svg(build_lattice(Context(tuple("abcdefghijk"), tuple("abcdefghijk"), rows)))


def test_the_command_prints_json_and_writes_by_the_files_ending(cli, tmp_path):
    (tmp_path / "pets.cxt").write_text(CXT, "utf-8")
    printed = json.loads(cli("lattice", "pets.cxt", "--json").stdout)
    assert printed["concepts"][1] == {
        "objects": ["cat", "Möwe"],
        "attributes": ["tail"],
        "level": 1,
    }
    assert printed["edges"] == [[0, 1], [1, 2], [1, 3], [2, 4], [3, 4]]
    cli("lattice", "pets.cxt", "-o", "Pets.LAT.xml")
    assert ElementTree.parse(tmp_path / "Pets.LAT.xml").getroot().tag == "LAT"
