"""JSON, JSON Lines and GeoJSON that hold a list of businesses."""

import io
import json
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.firms import FIRMS, contacts, expected
from whodoes import extract_page
from whodoes.errors import FileError
from whodoes.extract import extract
from whodoes.extract.documents import json_stream

API = "https://directory.example/api/members"
ITEMS = [
    {"id": n, "name": f.name, "street": f.street, "phone": f.phone} for n, f in enumerate(FIRMS)
]
ROWS = [[firm.name, firm.street, firm.phone] for firm in FIRMS]
FEATURES = [
    {
        "type": "Feature",
        "geometry": {"type": "Point", "coordinates": [firm.longitude, firm.latitude]},
        "properties": item,
    }
    for firm, item in zip(FIRMS, ITEMS, strict=True)
]
SHAPES = {
    "array": ITEMS,
    "envelope": {
        "facets": [{"name": f"Trade {n}", "count": n} for n in range(40)],
        "data": {"items": ITEMS},
    },
    "publisher": {"name": "Carriers' Guild", "phone": "(937) 555-0199", "members": ITEMS},
    "by id": {f"m{item['id']}": item for item in ITEMS},
    "by group": {"Ohio": ITEMS[:9], "Iowa": ITEMS[9:]},
    "in groups": [{"name": "North", "dealers": ITEMS[:5]}, {"name": "South", "dealers": ITEMS[5:]}],
    "with staff": [x | {"staff": [{"name": "Desk", "email": "a@b.example"}] * 3} for x in ITEMS],
    "elasticsearch": {"hits": {"hits": [{"_id": "x", "_source": item} for item in ITEMS]}},
    "graphql": {"data": {"firms": {"edges": [{"node": item} for item in ITEMS]}}},
    "wordpress": [{"title": {"rendered": x["name"]}, "acf": {"phone": x["phone"]}} for x in ITEMS],
    "labelled": [
        {
            "name": x["name"],
            "contacts": [
                {"type": "fax", "value": "(937) 555-0199"},
                {"type": "phone", "value": x["phone"]},
            ],
        }
        for x in ITEMS
    ],
    "geocoded": [item | {"osm_id": "7", "type": "node"} for item in ITEMS],
    "in a string": {"d": json.dumps(ITEMS)},
    "rows": {"columns": ["Company", "Street", "Phone"], "data": ROWS},
    "rows with a header": {"values": [["Company", "Street", "Phone"], *ROWS]},
    "by columns": {key: {str(x["id"]): x[key] for x in ITEMS} for key in ("name", "phone")},
    "geojson": {"type": "FeatureCollection", "features": FEATURES},
}


def read(value, url=API):
    text = value if isinstance(value, str) else json.dumps(value)
    return extract_page(text, url, content_type="application/json")


@pytest.mark.parametrize("shape", SHAPES)
def test_a_list_of_any_shape(shape):
    assert contacts(read(SHAPES[shape]).records) == expected()


@pytest.mark.parametrize("shape", ["array", "envelope", "by id", "by group", "geojson"])
def test_a_list_that_is_too_long_to_parse_at_once(shape, monkeypatch):
    monkeypatch.setattr(json_stream, "WINDOW", 300)
    monkeypatch.setattr(json_stream, "_LOOKAHEAD", 20)
    assert contacts(read(SHAPES[shape]).records) == expected()


@pytest.mark.parametrize("form", ["{}\n", "\x1e{}\r\n", "{},\n\n"])
def test_sequences_keep_coordinates(form):
    records = read("".join(form.format(json.dumps(each)) for each in FEATURES)).records
    assert [(r.name, r.latitude, r.longitude) for r in records] == [
        (f.name, *f[-2:]) for f in FIRMS
    ]


@pytest.mark.parametrize("form", ["show({});", ")]}}',\n{}", "var firms = {};"])
def test_json_within_a_script(form):
    assert contacts(read(form.format(json.dumps(ITEMS))).records) == expected()


KEYS = st.text('a"]', max_size=2)
VALUES = st.recursive(
    st.text('a"]\\é\n', max_size=4) | st.booleans(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=10,
)


def leaves(value, path=()):
    if isinstance(value, dict):
        return [leaf for key, inner in value.items() for leaf in leaves(inner, (*path, key))]
    if isinstance(value, list):
        return [leaf for inner in value for leaf in leaves(inner, (*path, "[]"))]
    return [(path, value)]


@given(st.lists(VALUES, min_size=2, max_size=4), st.integers(40, 100), st.sampled_from([None, 1]))
def test_the_pieces_add_up_to_the_document(value, window, indent):
    with patch.multiple(json_stream, WINDOW=window, _LOOKAHEAD=20, MAX_SPLIT_DEPTH=99):
        stream = json_stream.JsonStream(io.StringIO(json.dumps(value, indent=indent)), Path("a"))
        assert [leaf for path, piece in stream for leaf in leaves(piece, path)] == leaves(value)


@pytest.mark.parametrize(
    ("query", "beside", "following"),
    [
        ("", {"next": "?page=2"}, "?page=2"),
        ("", {"_links": {"next": {"href": "/api/members?p=2"}}}, "?p=2"),
        ("", {"links": [{"rel": "next", "href": f"{API}?after=9"}]}, "?after=9"),
        ("", {"@odata.nextLink": f"{API}?skip=12"}, "?skip=12"),
        ("?q=a", {"nextPageToken": "x1"}, "?q=a&pageToken=x1"),
        ("?cursor=a", {"meta": {"next_cursor": "b"}}, "?cursor=b"),
        ("", {"meta": {"per_page": 12, "current_page": 1, "last_page": 3}}, "?page=2"),
        ("?page=3", {"page": 3, "totalPages": 3}, None),
        ("?offset=12", {"total": 30}, "?offset=24"),
        ("?limit=12", {"offset": 0, "limit": 12, "total": 30}, "?limit=12&offset=12"),
        ("", {"meta": {"skip": 0, "total": 30}}, "?skip=12"),
        ("", {"offset": 0, "total": 12}, None),
        ("?offset=18", {"total": 30}, None),
        ("", {"exceededTransferLimit": True}, "?resultOffset=12"),
        ("?page=1", {"next": None, "count": 99}, None),
        ("", {"next": "javascript:more()"}, None),
    ],
)
def test_the_next_page(query, beside, following):
    assert read({"results": ITEMS, **beside}, API + query).next_url == (
        following and API + following
    )


def test_the_stated_total():
    body = json.dumps({"total_results": 46, "results": ITEMS}).encode()
    assert extract(body, API, content_type="application/json").stated_total == 46


@pytest.mark.parametrize(
    "value",
    [
        [{"name": "Home", "url": "/"}, {"name": "About us", "url": "/about"}],
        [{"name": town, "lat": 39.7, "lng": -84.1} for town in ("Dayton", "Akron")],
        [item | {"sku": "A1"} for item in ITEMS],
        [item | {"username": "x", "name": "Mary Jones"} for item in ITEMS],
        [{"login": "x", "phone": x["phone"], "company": {"name": x["name"]}} for x in ITEMS],
        [item | {"start_date": "2024-05-01", "name": "Plumbing Fair"} for item in ITEMS],
        {"name": "a-package", "description": "Pads a string", "homepage": "https://a.example"},
        [],
    ],
)
def test_a_sites_other_data_gives_no_records(value):
    assert read(value).records == ()


def test_shapes_and_projected_coordinates(caplog):
    def place(geometry, **more):
        features = [{"attributes": item, "geometry": geometry} for item in ITEMS]
        record = read({**more, "features": features}).records[0]
        return record.latitude, record.longitude

    assert place({"type": "Polygon", "coordinates": [[[1, 50], [3, 50], [3, 52]]]}) == (51, 2)
    metres = {"x": 1113194.9, "y": 6446275.8}
    assert place(metres, spatialReference={"wkid": 102100}) == pytest.approx((50, 10))
    assert place(metres, spatialReference={"wkid": 27700}) == (None, None)
    assert "is not in degrees" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(ITEMS, indent=1)[:-50], r"line \d+: not valid JSON"),
        (f"{json.dumps(ITEMS[0])}\n{{oops}}\n", "line 2: not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ('[{"name": "' + "x" * 9 * 2**20 + '"}]', "over 4,194,304 characters"),
        ('{"debug": true}', "holds no list of businesses"),
    ],
    ids=range(5),
)
def test_bad_files(text, message):
    with pytest.raises(FileError, match=message):
        read(text, "file:///a.json")


@pytest.mark.parametrize("more", [{}, {"start_date": "2020-01-01"}, {"username": "jo"}])
def test_a_business_may_have_a_contact_and_an_account(more):
    person = {"first_name": "Jo", "last_name": "Ray", **more}
    items = [{"company": f.name, "phone": f.phone, "address": f.street, **person} for f in FIRMS]
    assert contacts(read(items).records) == expected()
