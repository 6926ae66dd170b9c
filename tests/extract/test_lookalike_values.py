"""Values that look like a year, a count, a number or a profile, and lists in less usual shapes."""

import json

import pytest

from whodoes import extract_page
from whodoes.extract.qualifying.founding import read_founding
from whodoes.extract.qualifying.labelled import read_value
from whodoes.extract.qualifying.numbers import find_numbers
from whodoes.extract.qualifying.ratings import read_rating


@pytest.mark.parametrize(
    ("text", "year"),
    [
        ("Acme Incorporated, 1600 Main Street", None),
        ("Year Incorporated 1992", 1992),
        ("Smith Industrial Est. 1900 Park Road", None),
        ("Call 9am - 5pm EST 1800 555 0100", None),
        ("Birmingham Est. 1985", 1985),
        ("Established in the 1980s", None),
        ("Precios desde 1990 euros", None),
        ("Carbon neutral since 2021", None),
        ("Founded in New York in 1985", 1985),
    ],
)
def test_a_year_of_founding(text, year):
    found = read_founding(text, lambda _: False)
    assert (found and found.year) == year


def test_a_year_after_seit_is_not_stated_as_the_founding():
    text = "Seit 2015 führt Max den vom Vater gegründeten Betrieb"
    assert not read_founding(text, lambda _: False).is_stated


@pytest.mark.parametrize(
    ("text", "rating"),
    [
        ("4.5 ★ | (212) 555-0100", (4.5, None)),
        ("4.5 | Tel 0113 496 0100 | Read reviews", (4.5, None)),
        ("4.5 ★ | Suite 200 | Reviews (12)", (4.5, 12)),
        ("4.5 | 12 | reviews", (4.5, 12)),
        ("4,5 | 1 234 avis", (4.5, 1234)),
        ("4.5 out of 5 120 reviews", (4.5, 120)),
        ("2/10 Smith Street | 12 reviews", None),
        ("Food hygiene rating: 5", None),
    ],
)
def test_a_rating(text, rating):
    assert read_rating(text) == rating


@pytest.mark.parametrize(
    ("text", "region", "stored"),
    [
        ("Registered in Scotland No. 345678", "GB", "UK company SC345678"),
        ("Registered in Ireland, company number 456712", "GB", "CRO 456712"),
        ("Company number 4567123, New South Wales", "AU", "Company 4567123"),
        ("HRB 745 671", "DE", "HRB 745671"),
        ("HRB 45671 AG München", "DE", "HRB 45671"),
        ("Handelsregister: Abteilung B HRB 45671", "DE", "HRB 45671"),
    ],
)
def test_a_register_number(text, region, stored):
    assert [found.text for found in find_numbers(text, [region])] == [stored]


@pytest.mark.parametrize(
    ("field", "heading", "text", "values"),
    [
        ("certifications", "License No", "Pending", []),
        ("certifications", "License No", "45671.0", ["Licence 45671"]),
        ("certifications", "", "Not ISO 9001", ["Not ISO 9001"]),
        ("certifications", "", "DIN EN ISO 9001", ["ISO 9001"]),
        ("social_profiles", "Facebook", "NULL", []),
        ("social_profiles", "Facebook", "www.acme.example", []),
        ("social_profiles", "", "facebook.com/photo/?fbid=1", []),
        (
            "social_profiles",
            "",
            "linkedin.com/company/a&b/jobs",
            ["https://www.linkedin.com/company/a&b"],
        ),
        ("opening_hours", "", "We are open Mon-Fri 9am-5pm", ["Mo-Fr 09:00-17:00"]),
    ],
)
def test_a_cell(field, heading, text, values):
    assert read_value(field, text, heading) == values


FIRMS = [
    {"name": f"{name} Ltd", "phone": f"+44113496010{n}", "address": f"{n + 1} High St, Leeds"}
    for n, name in enumerate(("Harris", "Baxter", "Delta"))
]
SHAPES = {
    "filtered by pandas": json.dumps(
        {k: {n + 3: x[k] for n, x in enumerate(FIRMS)} for k in FIRMS[0]}
    ),
    "numbered beside a status": json.dumps({"status": "ok", **dict(enumerate(FIRMS))}),
    "indented in a string": json.dumps({"d": json.dumps(FIRMS, indent=2)}),
    "assigned to the window": f"window.stores = {json.dumps(FIRMS)};",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_list_in_json(shape):
    records = extract_page(SHAPES[shape].encode(), "file:///a.json").records
    assert [(x.name, *x.phones) for x in records] == [(x["name"], x["phone"]) for x in FIRMS]
