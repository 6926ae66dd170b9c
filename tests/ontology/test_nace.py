"""NACE 2.1 in the columns of Eurostat's workbook, which has each code with and without its dot."""

import pytest
import xlsxwriter

from whodoes.ontology import load_ontology

PARENTS = {"B": "", "05": "B", "05.1": "05", "05.10": "05.1", "C": "", "11": "C", "11.0": "11"}
PARENTS |= {"11.01": "11.0", "H": "", "51": "H", "51.1": "51", "51.10": "51.1"}
HEADER = "ORDER_KEY ID CODE HEADING PARENT_ID LEVEL Implementation_rule Includes Excludes"


@pytest.mark.parametrize("has_parent_code", [False, True])
def test_the_tree_follows_the_codes(tmp_path, has_parent_code):
    with xlsxwriter.Workbook(path := tmp_path / "nace.xlsx") as book:
        sheet = book.add_worksheet("Sheet0")
        sheet.write_row(0, 0, HEADER.split() + ["PARENT_CODE"] * has_parent_code)
        for n, (code, parent) in enumerate(PARENTS.items(), 1):
            key, title = code.replace(".", ""), f"Trade {chr(96 + n)}"
            row = [2_000_000 + 10 * n, key, code, title, parent.replace(".", ""), len(key), ""]
            row += ["This class includes:\n- digging", "This class excludes:\n- pottery"]
            sheet.write_row(n, 0, row + [parent] * has_parent_code)
    ontology = list(load_ontology(path))
    assert {concept.id: "".join(concept.parents) for concept in ontology} == PARENTS
    assert {concept.definition for concept in ontology} == {"digging"}
