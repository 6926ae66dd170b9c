import pytest

from whodoes.classify import MatcherSettings, load_matcher
from whodoes.ontology import load_ontology

TRADES = """\
Carriers [carriers]
  Freight [freight]
    Refrigerated trucking [reefer]
      descriptions: chilled and frozen transport | temperature controlled freight
      descriptions: refrigerated freight | cold chain delivery
    Livestock transport [livestock]
      descriptions: cattle cartage | sheep and pig haulage | stock trucks | horse transport
    Customs brokerage [customs]
      descriptions: customs clearance | import declarations | tariff advice | customs broker
    Household removals [removals]
      descriptions: furniture removals | house movers | moving company | home relocation
  Passengers [passengers]
    Taxis [taxi]
      descriptions: taxi service | cab company | minicab hire | taxi rides to the airport
    Ferries [ferry]
      descriptions: passenger ferry | car ferry crossing | island ferry | water bus
"""


@pytest.fixture(scope="session")
def carriers_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("carriers") / "carriers.txt"
    path.write_text(TRADES)
    return path


@pytest.fixture(scope="session")
def carriers(carriers_file):
    return load_ontology(carriers_file)


@pytest.fixture(scope="session", params=["fast", "semantic"])
def settings(request):
    return MatcherSettings(request.param)


@pytest.fixture(scope="session")
def matcher(carriers, settings):
    return load_matcher(carriers, settings)
