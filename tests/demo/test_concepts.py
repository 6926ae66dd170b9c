import pytest

from whodoes.ontology import load_ontology


@pytest.mark.parametrize("name", ["transport", "mining", "health"])
def test_true_concepts_are_leaves_of_the_built_in_ontology(site, name):
    leaves = {leaf.id for leaf in load_ontology(name).leaves}
    used = {id_ for each in site.businesses if each.ontology == name for id_ in each.concepts}
    assert len(used) >= 25
    assert used - leaves == set()


def test_other_trades_have_no_concepts(site):
    assert not any(each.concepts for each in site.businesses if each.trade == "other")
