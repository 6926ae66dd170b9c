"""The shapes in which registers, portals, APIs and map programs publish their lists."""

import csv
import io
import json

import pytest

from tests.support.firms import FIRMS, contacts, expected
from whodoes.errors import FileError
from whodoes.extract import extract
from whodoes.extract.columns import parse_choices, with_choices
from whodoes.extract.documents.places.nested_text import parsed

POSITIONS = [firm[-2:] for firm in FIRMS]
OVERTURE_CREDIT = ("Overture Maps Foundation (CDLA-Permissive-2.0)",)


def read(text, name, *fields):
    kind = with_choices("application/octet-stream", parse_choices(fields))
    return extract(text.encode(), f"file:///{name}", content_type=kind).records


def table(header, row_of, *fields):
    csv.writer(text := io.StringIO()).writerows([header.split("|"), *map(row_of, FIRMS)])
    return read(text.getvalue(), "list.csv", *fields)


def items(item_of, *fields):
    return read(json.dumps(list(map(item_of, FIRMS))), "list.json", *fields)


def features(properties_of, *fields):
    def feature(firm):
        point = {"type": "Point", "coordinates": [firm.longitude, firm.latitude]}
        return {"type": "Feature", "geometry": point, "properties": properties_of(firm)}

    return items(feature, *fields)


def positions(records):
    return [(record.latitude, record.longitude) for record in records]


def streets(records):
    return [record.address.text.partition(",")[0] for record in records]


@pytest.mark.parametrize(
    ("header", "row_of"),
    [
        ("Company|Area code|Phone", lambda f: [f.name, "937", f.phone[6:]]),
        ("Company|Contact details", lambda f: [f.name, f"John Smith, {f.phone}, jo@a.example"]),
        ("Company / Address|Phone", lambda f: [f"{f.name}\n{f.street}\n{f.town}", f.phone]),
        ("Company|Phones", lambda f: [f.name, f"Phone: {f.phone} Fax: (937) 555-0199"]),
        ("Company|Phone|Agency phone", lambda f: [f.name, f.phone, "(937) 555-0199"]),
        ("Vendor|Company name|Phone", lambda f: [f.name, f.name * (f.name < "F"), f.phone]),
        ("Loc_name|StName|USER_Provi|USER_Phone", lambda f: ["World", f.street, f.name, f.phone]),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_names_and_phones_in_a_table(header, row_of):
    assert contacts(table(header, row_of)) == expected()


def test_a_table_set_twice_across_or_on_its_side():
    pairs = (f'"{a.name}",{a.phone},,"{b.name}",{b.phone}' for a, b in [FIRMS[:2], FIRMS[2:4]])
    twice = "\n".join(["Name,Phone,,Name,Phone", *pairs])
    turned = "\n".join(
        ";".join([title, *(firm[at] for firm in FIRMS[:4])])
        for title, at in (("Name", 0), ("Phone", 3))
    )
    for text in (twice, turned):
        assert contacts(read(text, "list.csv")) == expected(FIRMS[:4])


def test_a_street_in_four_columns():
    header = "Name|Street Number|Street Direction|Street Name|Street Type|State"
    [first, *_] = table(header, lambda f: [f.name, f.street.split()[0], "N", "Main", "St", "OH"])
    assert first.address.text == "7 N Main St, OH"


def test_ticked_trades_merged_categories_and_a_status():
    def row_of(firm):
        at = FIRMS.index(firm)
        group = {0: "Trucking", 6: "Shipping"}.get(at, "")
        return [group, firm.name, *["x", ""][:: (-1) ** at], ["Out of Business", "Active"][at > 0]]

    records = table("Category|Company|Towing|Storage|Status", row_of)
    assert [(r.context, r.tags, r.closed) for r in (records[0], records[1], records[7])] == [
        ("Trucking", ("Towing",), True),
        ("Trucking", ("Storage",), False),
        ("Shipping", ("Storage",), False),
    ]


@pytest.mark.parametrize(
    "item_of",
    [
        lambda f: {"latlng": [f.latitude, f.longitude]},
        lambda f: {"type": "haulier", "coordinates": [f.longitude, f.latitude]},
        lambda f: {"_geoloc": {"lat": f.latitude, "lng": f.longitude}},
        lambda f: {"address": f"{f.street}\n{f.town}\n({f.latitude}, {f.longitude})"},
        lambda f: {"sites": [{"lat": f.latitude, "lon": f.longitude}, {"lat": 1.5, "lon": 2.5}]},
    ],
)
def test_positions_in_json(item_of):
    assert positions(items(lambda f: {"name": f.name, **item_of(f)})) == POSITIONS


def test_the_values_or_the_user_tell_which_number_is_the_latitude():
    west = [(firm.latitude, -120.125) for firm in FIRMS]
    assert positions(table("Name|Lat|Lon", lambda f: [f.name, -120.125, f.latitude])) == west
    assert positions(table("Name|Location", lambda f: [f.name, f"-120.125,{f.latitude}"])) == west
    chosen = table("Name|At", lambda f: [f.name, f"{f.longitude}, {f.latitude}"], "lon_lat=At")
    assert positions(chosen) == POSITIONS


def test_the_addresses_of_one_item_do_not_mix():
    def item_of(firm):
        postal = {"purpose": "MAILING", "street": "PO Box 1", "city": "Boston"}
        return {"name": firm.name, "addresses": [postal, {"street": firm.street, "city": "Akron"}]}

    assert items(item_of)[0].address.text == "7 Main Street, Akron"


@pytest.mark.parametrize(
    "value",
    [
        {firm.name: {"phone": firm.phone, "street": firm.street} for firm in FIRMS},
        {key: [getattr(firm, key) for firm in FIRMS] for key in ("name", "street", "phone")},
        [{"name": "places/ChIJ0aB1c2", "displayName": {"text": f[0]}, "tel": f[3]} for f in FIRMS],
        [{"html": f"<h3>{f.name}</h3><p>{f.street}<br>Tel: {f.phone}</p>"} for f in FIRMS],
        [{"title": f.name, "description": f"{f.street}<br>Phone: {f.phone}"} for f in FIRMS],
        [f"{firm.name}\n{firm.street}\n{firm.phone}" for firm in FIRMS],
        {
            "dealers": [{"name": firm.name, "phone": firm.phone} for firm in FIRMS[:8]],
            "garages": [{"company": firm.name, "tel": firm.phone} for firm in FIRMS[8:]],
            "staff": [{"fullName": x, "mobile": "(937) 555-0199"} for x in ("John Li", "Mary Wu")],
        },
        [
            {
                "Name": f"kml_{n}",
                "Description": f"<table><tr><th>SHOP_NAME<td>{f[0]}<tr><th>TEL<td>{f[3]}",
            }
            for n, f in enumerate(FIRMS)
        ],
    ],
)
def test_names_and_phones_in_json(value):
    assert contacts(read(json.dumps(value), "list.json")) == expected()


def test_an_array_of_names():
    names = [firm.name for firm in FIRMS]
    assert [record.name for record in read(json.dumps(names), "list.json")] == names


def overture(firm):
    return {
        "names": {"primary": firm.name, "common": None},
        "categories": {"primary": "movers", "alternate": ["storage", "freight"]},
        "phones": [firm.phone],
        "addresses": [{"freeform": f"{firm.street}, Unit 2", "country": "US"}],
        "sources": [{"dataset": "meta"}],
        "confidence": 0.9,
    }


def as_duckdb(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"'{key}': {as_duckdb(x)}" for key, x in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_duckdb, value))}]"
    return "NULL" if value is None else str(value)


def as_pandas(value):
    return repr(value).replace(
        "['storage', 'freight']", "array(['storage', 'freight'], dtype=object)"
    )


@pytest.mark.parametrize("write", [json.dumps, as_pandas, as_duckdb])
def test_overture_as_csv(write):
    records = table("|".join(overture(FIRMS[0])), lambda f: map(write, overture(f).values()))
    assert (contacts(records), streets(records)) == (expected(), [f.street for f in FIRMS])
    assert (records[0].tags, records[0].licences) == (
        ("movers", "storage", "freight"),
        OVERTURE_CREDIT,
    )


@pytest.mark.parametrize("text", ["[draft] Acme", "{'a': 1", "{[}]", "[a}", "{'a': [}"])
def test_a_text_that_only_starts_as_a_list_stays_a_text(text):
    assert parsed(text) == text


def test_overture_with_its_columns_flattened_keeps_its_credit():
    for key in ("names.primary", "name"):
        records = features(
            lambda f, key=key: (
                {k: x for k, x in overture(f).items() if k != "names"} | {key: f.name}
            )
        )
        assert (contacts(records), records[0].licences) == (expected(), OVERTURE_CREDIT)


@pytest.mark.parametrize("longitude", ["−84.125", "(84.125)", "－８４．１２５"])
def test_foursquare_with_few_columns_and_any_minus_sign(longitude):
    header = "name|latitude|longitude|fsq_category_labels"
    records = table(header, lambda f: [f.name, f.latitude, longitude, "[Retail > Bakery]"])
    assert (positions(records), records[0].tags) == (POSITIONS, ("Bakery",))
    assert "Foursquare" in records[0].licences[0]


def test_a_chain_that_only_borrows_the_tags_of_the_map():
    def properties_of(firm):
        named = {"name": "Acme"} if firm in FIRMS[::2] else {}
        return {
            "@spider": "acme",
            "shop": "storage",
            "brand": "Acme",
            "addr:city": "Akron",
            **named,
        }

    assert [(r.name, r.licences) for r in features(properties_of)] == [("Acme", ())] * len(FIRMS)


def test_chosen_fields_overrule_a_schema():
    def tags_of(firm):
        english = {"name:en": firm.name} if firm != FIRMS[0] else {}
        return {"@id": "node/1", "name": "Lager", "shop": "storage", "phone": firm.phone, **english}

    records = features(tags_of, "name=name:en", "fax=phone")
    assert [r.name for r in records[:2]] == ["Lager", FIRMS[1].name]
    assert (records[0].phones, records[0].faxes) == ((), ("+19375550100",))
    [first, *_] = features(overture, "ignore=categories.alternate", "other=confidence")
    assert (first.tags, first.extra) == (("movers",), {"confidence": "0.9"})
    with pytest.raises(FileError, match="'nmae', which no place"):
        features(overture, "name=nmae")


def test_a_map_with_no_business_is_refused():
    with pytest.raises(FileError, match="no named shop"):
        features(lambda firm: {"@id": "node/1", "name": firm.name, "amenity": "bench"})


@pytest.mark.parametrize(
    "form",
    [
        "<name>{street}</name><ExtendedData><Data name='Name'><value>{name}</value></Data>"
        "<Data name='Tel'><value>{phone}</value></Data></ExtendedData>",
        "<name>{name}</name><description><b>Phone:</b> {phone}<br/>{street}</description>",
        "<name>{name}</name><Snippet>{street}, {phone}</Snippet>",
        "<name>{name}</name><description><![CDATA[{phone}<table><tr><td>Mon<td>9-5</table>]]>"
        "</description>",
    ],
)
def test_where_a_placemark_has_its_details(form):
    marks = "".join(f"<Placemark>{form.format(**firm._asdict())}</Placemark>" for firm in FIRMS)
    inner = "<Folder><name>Closed</name></Folder>"
    records = read(f"<kml><Folder><name>Movers</name>{inner}{marks}</Folder></kml>", "a.kml")
    assert (contacts(records), records[0].context) == (expected(), "Movers")


def test_a_vcard_with_labels_and_parameters():
    lines = ["BEGIN:VCARD", "FN:Acme", "item1.TEL:+1 937 555 0100", "item1.X-ABLabel:Fax"]
    lines += ['ADR;GEO="geo:39.5,-84.125";LABEL="7 Main Street^nDayton":;;;;;;', "END:VCARD"]
    [record] = read("\r\n".join(lines), "a.vcf")
    assert (record.phones, record.faxes) == ((), ("+19375550100",))
    assert (record.address.text, record.latitude) == ("7 Main Street, Dayton", 39.5)
