"""A list's trade codes that come without titles."""

import pytest

from tests.support.adverts import matched
from whodoes.classify import load_matcher
from whodoes.model import Concept, Record
from whodoes.ontology import Ontology


@pytest.mark.parametrize(
    ("name", "code", "tag", "is_read"),
    [
        ("trades", "485310", "NAICS 485310", True),
        ("nace_rev2", "49.32", "NACE 4932", True),
        ("anzsic", "4121", "SIC 4121", False),
    ],
)
def test_a_bare_code_counts_only_in_its_own_scheme(name, code, tag, is_read):
    ontology = Ontology(name, [Concept(code, "Taxi service"), Concept("1", "Bakeries")])
    found = matched(load_matcher(ontology, "fast"), Record("Zyx", tags=(tag,)))
    assert found == [code] * is_read
