"""Register numbers as evidence for and against a merge."""

from dataclasses import replace

import pytest

from tests.providers.test_merging import KILN, OTHER_PHONE, PHONE, WHARF, ad

ABN, ACN, OTHER_ABN = "ABN 53004085616", "ACN 004085616", "ABN 51824753556"
VAT = "VAT GB980780684"
UK, MISTYPED = "UK company 04366849", "UK company 04368649"


def having(number, *details, **more):
    return replace(ad(*details, **more), register_numbers=(number,))


@pytest.mark.parametrize(
    ("one", "other", "is_one"),
    [
        (having(ABN, "Speedy Couriers"), having(ACN, "J Smith Holdings"), True),
        (having("SIREN 303265045", "Vite"), having("VAT FR40303265045", "Dupont"), True),
        (having(VAT, "Acme Freight", KILN), having(VAT, "Acme Freight", WHARF), True),
        (
            having(VAT, "Acme Freight", KILN, PHONE),
            having(VAT, "Zenith Cranes", KILN, PHONE),
            False,
        ),
        (having("HRB 4821", "Vite"), having("HRB 4821 (Köln)", "Dupont"), False),
        (having(ABN, "Vite", phone=PHONE), having(ABN, "Dupont", phone=OTHER_PHONE), False),
        (having(ABN, "Acme", KILN, PHONE), having(OTHER_ABN, "Acme", KILN, PHONE), False),
        (having(ABN, "Acme", KILN, PHONE), having(VAT, "Acme", KILN, PHONE), True),
        (having(OTHER_ABN, "Acme", KILN), having(ACN, "Acme", KILN), True),
        (having(UK, "Acme", KILN), having(MISTYPED, "Acme Ltd", KILN), True),
        (having(UK, "Acme", KILN, PHONE), having(MISTYPED, "Acme Cranes", KILN, PHONE), False),
        (having(UK, "Acme", KILN, PHONE), having("UK company 09120457", "Acme", KILN), False),
        (having("Org.nr 988077917", "Acme", KILN), having("Org.nr 974760673", "Acme", KILN), True),
        (
            having("SIRET 73282932000074", "Vite", KILN),
            having("SIRET 73282932000082", "Vite", WHARF),
            True,
        ),
    ],
)
def test_a_pair(shelf, one, other, is_one):
    assert shelf.add(one, other) == [1, 1 if is_one else 2]


def test_a_record_with_no_number_does_not_join_two_entities(shelf):
    bare = ad("Acme", KILN, PHONE)
    two = [replace(bare, register_numbers=(number,)) for number in (ABN, OTHER_ABN)]
    assert len(set(shelf.add(*two, bare))) == 2


def test_the_numbers_of_directories_count_neither_way(shelf):
    firms = [ad("Acme Freight", KILN, PHONE), ad("Zenith Cranes"), ad("Borealis Mining")]
    assert shelf.add(*(replace(x, register_numbers=(ABN,)) for x in firms)) == [1, 2, 3]
    assert shelf.add(replace(firms[0], register_numbers=(OTHER_ABN,))) == [1, 2, 3, 1]
