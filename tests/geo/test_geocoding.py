import pytest

from whodoes.geo import km_between
from whodoes.geo.clues import Clues
from whodoes.geo.geocoding import geocode
from whodoes.model import Address, Record
from whodoes.model.position import Position


def at(town, region=None, postcode=None, country=None, *, street="1 Main St", phone=None, url=None):
    text = ", ".join(filter(None, (street, town, region, postcode, country)))
    address = Address(text, town, region, postcode, country)
    return Clues.of(Record("Firm", website=url), address, [phone] if phone else [])


@pytest.mark.parametrize(
    ("clues", "latitude", "longitude"),
    [
        (at("Springfield", "IL"), 39.8, -89.6),
        (at("SPRINGFIELD", "Oregon", country="US"), 44.05, -123.0),
        (at("Springfield", postcode="01103", country="US"), 42.1, -72.6),
        (at("Springfield", country="US", phone="+14178641000"), 37.2, -93.3),
        (at("Newport", postcode="PO30 1AA"), 50.7, -1.3),
        (at("Perth", phone="+441738475000"), 56.4, -3.4),
        (at("Hamilton", url="https://firm.co.nz/about"), -37.8, 175.3),
        (at("Frankfurt", postcode="15230", country="DE"), 52.35, 14.55),
        (at("Saint-Denis", postcode="93200", country="FR"), 48.9, 2.35),
        (at("Toulouse", "Haute-Garonne", country="FR"), 43.6, 1.44),
        (at("Lodz", country="PL"), 51.77, 19.47),
        (at("Muenchen", country="DE"), 48.14, 11.58),
        (at("г. Казань"), 55.8, 49.1),
        (at("塩尻市", "長野県", country="JP"), 36.1, 137.97),
        (at("Berlin-Mitte", country="DE"), 52.52, 13.4),
        (at(None, "CO", street="45 Main St Suite 210 Fraser"), 39.94, -105.82),
        (at("Paris 15e", country="FR"), 48.85, 2.35),
        (at("Pittsburg", "PA", country="US", phone="+14122551000"), 40.44, -80.0),
        (at("Puyallup", "WA", country="US"), 47.19, -122.29),
        (at("Bogotá", "Cundinamarca", country="CO"), 4.61, -74.08),
        (at("Sydney", "NSW", country="AU", street="1 High St, Blacktown"), -33.77, 150.92),
    ],
)
def test_an_address_gets_its_town(clues, latitude, longitude):
    [position] = geocode([clues])
    assert km_between(position, Position(latitude, longitude)) < 12
    assert not position.is_exact


@pytest.mark.parametrize(
    "clues",
    [
        at("Springfield", country="US"),
        at("Newport"),
        at("Houston", "VT", country="US"),
        at("Leeds", country="FR"),
        at("Mockingvale", "NSW", "2998", "AU"),
        at("Saint Nulle Part", country="FR"),
        at("Aldea Ninguna", country="GT", street="Lote 1, Guatemala"),
        at(None, "Texas", country="US"),
        at(None, street="12 London Road"),
        at("\ud800", "%", "(", "??", phone="+"),
    ],
)
def test_no_position_is_better_than_a_wrong_one(clues):
    assert geocode([clues]) == [None]


def test_the_rest_of_a_list_tells_towns_apart():
    others = [at(town, country="GB") for town in ("Ryde", "Cowes", "Shanklin", "Southampton")]
    assert geocode([at("Newport"), *others])[0].latitude == pytest.approx(50.7, abs=0.05)
    assert geocode([at("Newport")] * 20) == [None] * 20
    far = geocode([at("Glasgow", country="GB"), *others])[0]
    assert far.place == "Glasgow, Scotland, GB"


def test_an_unknown_village_takes_the_place_of_its_postcode():
    known, unknown = (
        at(town, "SC", "29401", "US") for town in ("Charleston", "Nowhere Plantation")
    )
    town, village = geocode([known, unknown])
    assert (village.latitude, village.precision) == (town.latitude, "area")
