"""A few invented businesses, for the tests of the formats that lists come in."""

from typing import NamedTuple


class Firm(NamedTuple):
    name: str
    street: str
    town: str
    phone: str
    latitude: float
    longitude: float


_NAMES = (
    *("Acme Freight, Inc.", "Blue Heron Towing", "Cedar Ridge Moving and Storage LLC"),
    *("Delta Couriers", "Eagle Eye Logistics", "Foxglove Cold Chain Transport Co"),
    *("Granite Haulage", "Harbor Light Shipping", "Ironwood Trucking"),
    *("Juniper Air Cargo and Customs Inc", "Kestrel Van Lines", "Lakeshore Crating"),
)
_STREETS = ("Main Street", "Oak Avenue", "Mill Road", "Commerce Drive")
_TOWNS = ("Dayton, OH 45402", "Akron, OH 44308", "Toledo, OH 43604")
FIRMS = [
    Firm(
        name,
        f"{7 + 31 * n} {_STREETS[n % 4]}",
        _TOWNS[n % 3],
        f"(937) 555-01{n:02}",
        39.5 + n / 16,
        -84.125,
    )
    for n, name in enumerate(_NAMES)
]


def expected(firms=FIRMS):
    return [(firm.name, ("+1" + "".join(filter(str.isdigit, firm.phone)),)) for firm in firms]


def contacts(records):
    return [(record.name, record.phones) for record in records]
