import json

import pytest

from tests.ontology.test_loading import FAULTY, TRADES
from whodoes.cli.choices import OntologyChoice, OntologyFileChoice
from whodoes.errors import UsageError


def test_list(cli):
    rows = json.loads(cli("ontology", "list", "--json").stdout)["ontologies"]
    assert [row["name"] for row in rows] == ["health", "mining", "transport"]


def test_show_draws_a_tree(cli, save):
    assert cli("ontology", "show", save(TRADES), "--depth", 3).stdout.splitlines() == [
        "All [all]",
        "├─ Transport [48-49]",
        "│  └─ Road [484] …",
        "└─ Hire [hire]",
        "   ├─ Vans [4841]",
        "   └─ Tools [tools]",
    ]


def test_convert_a_branch_and_show_it(cli, save):
    cli("ontology", "convert", save(TRADES), "--root", "484", "-o", "road.owl")
    concepts = json.loads(cli("ontology", "show", "road.owl", "--json").stdout)["concepts"]
    assert [(c["id"], c["label"], c["parents"]) for c in concepts] == [
        ("484", "Road", []),
        ("4841", "Vans", ["484"]),
    ]


def test_convert_spares_its_input(cli, save):
    path = save(TRADES, "trades.txt")
    before = path.read_bytes()
    cli("ontology", "convert", path, "--root", "484", "-o", "trades.txt", exit_code=2)
    assert path.read_bytes() == before


def test_check_fails_on_errors(cli, save):
    assert cli("ontology", "check", save(FAULTY), exit_code=1).stdout.endswith(
        "3 errors, 2 warnings\n"
    )


def test_options_choose_an_ontology(save):
    assert OntologyChoice().load() is None
    assert len(OntologyChoice(topic=["cold storage", "towing"]).load()) == 2
    path = str(save("x;y\nRoad;Route\n"))
    assert [
        c.label for c in OntologyChoice(path, None, OntologyFileChoice(column=["label=B"])).load()
    ][-1] == "Route"


@pytest.mark.parametrize(
    "arguments",
    [
        {"ontology": "transport", "topic": ["towing"]},
        {"reading": OntologyFileChoice(root=["road"])},
        {"ontology": "transport", "reading": OntologyFileChoice(column=["label"])},
    ],
)
def test_options_that_do_not_go_together(arguments):
    with pytest.raises(UsageError):
        OntologyChoice(**arguments).load()
