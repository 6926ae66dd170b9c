"""Flat rows for notebooks, and the Parquet and GeoJSON that hold them."""

import io
import json

import pandas as pd
import pyarrow.parquet
import pytest

from tests.support.catalogs import Workspace
from tests.support.directory import COLD, TRADES, name
from whodoes import Filters, Provider, catalog_rows, export_catalog, import_pages, search_catalog
from whodoes.errors import UsageError
from whodoes.export import rows

SIZE = 30


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    """The last line is a second office of the first firm. Only the second has a stand."""
    work = Workspace(tmp_path_factory.mktemp("rows"))
    lines = [
        f"{name(n)},{COLD},+61 2 5550 {n:04},{n + 1} Quay Road,0800,,,{'007' * (n == 1)}"
        for n in range(SIZE)
    ]
    lines[4] = lines[4].replace("5 Quay Road,0800", '"5 Quay Road, Geelong VIC 3220, Australia",')
    lines[2] = lines[2].replace("0800,,,", "2250,-33.5,151.25,")
    lines.append(f"{name(0)},{COLD},+61 2 5550 0000,90 Mill Lane,2000,,,")
    header = "Name,Services,Phone,Address,Postcode,Latitude,Longitude,Stand"
    (table := work.folder / "fair.csv").write_text("\n".join([header, *lines]))
    import_pages([table], TRADES, work.db, matcher="fast")
    work.plant(work.record(name(3))["id"], introduction="=1+1\nodd \ud800", founded=1999)
    return work


def test_a_search_returns_all_records_or_providers_unless_it_is_limited(listed):
    providers = search_catalog("refrigerated", listed.db, by="provider")
    assert [type(found) for found in providers] == [Provider] * SIZE
    assert len(search_catalog("", listed.db)) == SIZE + 1
    assert len(search_catalog("", listed.db, by="provider", limit=3)) == 3
    with pytest.raises(UsageError, match="Did you mean 'provider'"):
        search_catalog("", listed.db, by="providers")


def test_rows_are_flat_typed_and_alike(listed):
    found = {row["name"]: row for row in catalog_rows(listed.db)}
    assert len(found) == SIZE == len(catalog_rows(listed.db, by="record")) - 1
    assert len({tuple(row) for row in found.values()}) == 1
    kinds = {type(value) for row in found.values() for value in row.values()}
    assert kinds == {str, int, float, bool, type(None)}
    assert [found[name(n)]["Stand"] for n in (0, 1)] == [None, "007"]
    row = found[name(3)]
    assert (row["phones"], row["founded"], row["closed"]) == ("+61255500003", 1999, False)
    assert (row["main_activity_id"], row["introduction"]) == ("cold", "=1+1\nodd  ")
    [there] = catalog_rows(listed.db, query="trucking", filters=Filters(place=["mill", "nowhere"]))
    assert there["address"].startswith("90 Mill Lane")


@pytest.mark.parametrize("by", ["record", "provider"])
def test_parquet_holds_the_same_rows_in_groups(listed, monkeypatch, by):
    monkeypatch.setattr(rows, "_ROW_GROUP", 16)
    export_catalog(file := io.BytesIO(), listed.db, format="parquet", by=by)
    written = pyarrow.parquet.ParquetFile(file)
    assert written.read().to_pylist() == catalog_rows(listed.db, by=by)
    assert (written.num_row_groups, str(written.schema_arrow.field("rating").type)) == (2, "double")


def test_pandas_takes_the_rows(listed):
    frame = pd.DataFrame(catalog_rows(listed.db))
    assert (len(frame.drop_duplicates()), frame["score"].dtype) == (SIZE, "float64")
    assert frame.groupby("main_activity").size().to_dict() == {"Refrigerated trucking": SIZE}


def test_geojson_has_longitude_first_and_keeps_what_has_no_position(listed, tmp_path):
    path = tmp_path / "map.geojson"
    assert export_catalog(path, listed.db, by="provider") == SIZE
    features = {x["properties"]["name"]: x for x in json.loads(path.read_bytes())["features"]}
    assert features[name(2)]["geometry"] == {"type": "Point", "coordinates": [151.25, -33.5]}
    assert (len(features), features[name(1)]["geometry"]) == (SIZE, None)
    in_town = features[name(4)]
    assert in_town["geometry"]["coordinates"] == pytest.approx([144.36, -38.15], abs=0.1)
    assert "GeoNames" in in_town["properties"]["position_credit"]


def test_rows_near_a_place_have_their_distance(listed):
    [row] = catalog_rows(listed.db, filters=Filters(near="-33.6,151.25", within="20km"))
    assert (row["name"], row["distance_km"]) == (name(2), pytest.approx(11.1, abs=0.1))


def test_imported_columns_past_the_limit_share_one(listed, monkeypatch):
    monkeypatch.setattr(rows, "MAX_EXTRA_COLUMNS", 0)
    shared = [row["other imported columns"] for row in catalog_rows(listed.db)]
    assert list(filter(None, shared)) == ["Stand: 007"]
