import pytest

from tests.support.directory import card, listing
from whodoes.errors import WhodoesError
from whodoes.ontology import load_ontology
from whodoes.ontology.induction import induce_ontology
from whodoes.research.term_matrix import term_row

OFFERS = [
    "Carpet cleaning, rug cleaning",
    "We offer carpet cleaning and rug cleaning",
    "Carpet cleaning for offices",
    "Catering, wedding cakes",
    "Wedding cakes; catering",
]


def parents(ontology):
    return {concept.id: concept.parents for concept in ontology}


def test_the_worked_term_row():
    row = term_row("drilling drills drill mining mines cargo")
    assert row == pytest.approx({"dril": 1 / 2, "min": 1 / 3, "carg": 1 / 6})
    assert set(term_row("rail " * 11 + "cargo")) == {"rail"}


def test_the_worked_rules():
    texts = ["transport rail"] * 2 + ["transport air cargo"] * 2 + ["transport"]
    expected = {"transport": (), "rail": ("transport",), "air-cargo": ("transport",)}
    assert parents(induce_ontology(texts, "rules")) == expected


def test_transitive_rules_are_removed():
    texts = ["transport rail tram"] * 2 + ["transport rail"] * 2 + ["transport"] * 2
    assert parents(induce_ontology(texts, "rules"))["tram"] == ("rail",)


@pytest.mark.parametrize("method", ["phrases", "rules"])
@pytest.mark.parametrize("texts", [[], ["Plumbing", "Catering"]])
def test_too_little_text_is_an_error(method, texts):
    with pytest.raises(WhodoesError, match="too little in common"):
        induce_ontology(texts, method)


def test_the_command_writes_a_file_that_loads_and_spares_an_existing_one(
    serve, work, cli, tmp_path
):
    work.crawl(serve({"/": listing([card(n, text) for n, text in enumerate(OFFERS)])}))
    cli("ontology", "induce", "-o", "trades.txt")
    leaves = {c.label: c.descriptions for c in load_ontology(tmp_path / "trades.txt")}
    assert leaves == {"Rug cleaning": ("carpet cleaning",), "Catering": (), "Wedding cakes": ()}
    assert "exists" in cli("ontology", "induce", "-o", "trades.txt", exit_code=2).stderr
