import csv
import io
import json
import shutil
from pathlib import Path

import pytest
from sqlalchemy.dialects import sqlite

from tests.support.directory import MOVING, TRADES
from whodoes import Filters, edit_catalog, export_catalog, import_corrections, import_pages
from whodoes.catalog.positions import _QUEUED
from whodoes.errors import UsageError
from whodoes.model.position import Position

LEEDS = Filters(near="Leeds, GB", within="50km", include_unmatched=True)
COLUMNS = "name,description,address,town,country,phone,latitude,longitude"
ROWS = [
    f'York Movers,"{MOVING}",4 Ouse Road,York,GB,+441904496001,,',
    f'Aire Removals,"{MOVING}",1 Dock Street,Leeds,GB,+441134960001,53.8,-1.5',
    "Wool Towing,Vehicle towing,2 Mill Lane,Bradford,GB,+441274496002,,",
    f'Thames Vans,"{MOVING}",3 Fleet Street,London,GB,+442079460003,,',
    f'Nowhere Haulage,"{MOVING}",5 Lost Lane,Mockingvale,GB,,,',
    f'Dateline West,"{MOVING}",,,,,-16.8,179.95',
    f'Dateline East,"{MOVING}",,,,,-16.8,-179.9',
    f'Polar Movers,"{MOVING}",,,,,-89.9,100',
]


def load(work, rows, name="list.csv"):
    (path := work.folder / name).write_text("\n".join([COLUMNS, *rows]))
    import_pages([path], TRADES, work.db, matcher="fast")


@pytest.fixture
def searcher(work, searcher_of):
    load(work, ROWS)
    return searcher_of()


def names(results):
    return [hit.found.record.name for hit in results.hits]


def exported(work, name, filters=LEEDS, **options):
    export_catalog(file := io.BytesIO(), work.db, format=name, filters=filters, **options)
    text = file.getvalue().decode("utf-8-sig")
    if name == "csv":
        return list(csv.DictReader(io.StringIO(text)))
    return [json.loads(line) for line in text.splitlines()]


def test_the_nearest_come_first_and_the_unplaced_are_counted(searcher, work):
    results = searcher.records("", LEEDS)
    assert names(results) == ["Aire Removals", "Wool Towing", "York Movers"]
    assert (results.total, results.unplaced) == (3, 1)
    assert names(searcher.providers("removals", LEEDS)) == ["Aire Removals", "York Movers"]
    assert names(searcher.records("", LEEDS, offset=2)) == ["York Movers"]
    assert searcher.records("towing", LEEDS).unplaced == 0
    assert names(searcher.records("", Filters(unplaced=True))) == ["Nowhere Haulage"]
    assert [row["name"] for row in exported(work, "jsonl", Filters(unplaced=True))] == [
        "Nowhere Haulage"
    ]

    aire, _, york = exported(work, "jsonl")
    assert (aire["latitude"], aire["position_precision"], aire["distance_km"]) == (
        53.8,
        "exact",
        3.2,
    )
    assert (aire["position_credit"], york["position_precision"]) == (None, "town")
    assert york["position_place"] == "York, England, GB"
    assert "GeoNames" in york["position_credit"]
    assert york["distance_km"] == pytest.approx(35, abs=1)

    miles = Filters(near="Leeds, GB", within="25mi")
    york = exported(work, "csv", miles, report=True)[-1]
    assert float(york["Distance (miles)"]) == pytest.approx(22, abs=1)
    assert "York, England, GB, from GeoNames" in york["Measured to"]

    across = Filters(near="-16.8,-179.99", within="20km")
    assert names(searcher.records("", across)) == ["Dateline West", "Dateline East"]
    assert names(searcher.records("", Filters(near="-89.9,-80", within="25km"))) == ["Polar Movers"]
    assert searcher.records("", Filters(near="16.8,-0.05", within="20016km")).total == 7
    assert searcher.pages("", across).total > searcher.pages("", Filters(near="0,0")).total == 0


@pytest.mark.sqlite
def test_the_branch_that_is_shown_is_the_near_one(searcher, work):
    load(work, ["Thames Vans,,9 Kirkgate,Wakefield,GB,+441924496009,,"], "depots.csv")
    both = [row["id"] for row in work.records() if row["name"] == "Thames Vans"]
    with edit_catalog(work.db) as editor:
        editor.merge(both)
    near = Filters(near="Wakefield, GB", within="3km")
    [hit] = searcher.providers("removals", near).hits  # though only the far record says so
    assert hit.found.record.address.locality == "Wakefield"
    assert (hit.found.record.phones[0], hit.found.distance.km) == ("+441924496009", 0)
    [row] = exported(work, "jsonl", near, by="provider")
    assert [branch["position_place"][:6] for branch in row["branches"]] == ["London", "Wakefi"]
    with edit_catalog(work.db) as editor:
        editor.split(both[1:])
    assert not searcher.providers("removals", near).hits

    offices = [
        {"address": {"text": f"1 High St, {town}", "locality": town, "country": "GB"}}
        for town in ("Glasgow", "Leeds", "Bristol")
    ]
    key = work.record("Aire Removals")["id"]
    work.plant(key, address=offices[0]["address"], offices=offices)
    work.sql("UPDATE records SET to_locate = true")
    shown = searcher.records("", LEEDS).hits[0].found
    assert (shown.record.address.locality, shown.position) == ("Leeds", Position(53.8, -1.5))
    shown = searcher.records("", Filters(near="Bristol, GB")).hits[0].found
    assert (shown.id, shown.position.place) == (key, "Bristol, England, GB")


def test_positions_follow_corrections_merges_and_new_versions_of_a_list(searcher, work):
    aire = work.record("Aire Removals")["id"]
    with edit_catalog(work.db) as editor:
        assert editor.correct(aire - 1, "emails", "vans@york.example").position.precision == "town"
        editor.correct(aire, "address", "7 Quay Street, Bristol BS1 2JL")
        assert "Aire Removals" not in names(searcher.records("", LEEDS))
        assert work.record("Aire Removals")["position_place"] == "Bristol, England, GB"
        editor.undo(editor.history(aire)[0].id)
    assert work.record("Aire Removals")["latitude"] == 53.8

    load(work, [row.replace("Fleet Street,London", "Fleet Street,Otley") for row in ROWS])
    assert "Thames Vans" in names(searcher.records("", LEEDS))

    load(work, ["Minster Carriers,,4 Ouse Road,York,GB,,53.97,-1.1"], "map.csv")
    with edit_catalog(work.db) as editor:
        editor.merge([work.record(name)["id"] for name in ("York Movers", "Minster Carriers")])
    assert work.record("York Movers")["latitude"] == 53.97
    with edit_catalog(work.db) as editor:
        editor.split([work.record("Minster Carriers")["id"]])
    assert work.record("York Movers")["position_precision"] == "town"


@pytest.mark.sqlite
@pytest.mark.parametrize("name", ["again.csv", "again.jsonl"])
def test_a_towns_centre_never_comes_back_as_exact(searcher, work, name):
    export_catalog(work.folder / name, work.db, filters=LEEDS)
    if name.endswith("csv"):
        assert not import_corrections(work.folder / name, work.db)
    import_pages([work.folder / name], TRADES, other := work.folder / "other.db", matcher="fast")
    work.db = other
    assert work.record("York Movers")["position_precision"] == "town"
    assert work.record("Aire Removals")["position_precision"] == "exact"


@pytest.mark.sqlite
def test_a_name_is_settled_by_its_own_list_and_not_by_other_files(work):
    def rows(*towns):
        return [f"{town} Vans {towns[1]},Towing,1 High St,{town},GB,,," for town in towns]

    load(work, rows("Newport", "Cardiff", "Cwmbran", "Caerphilly", "Pontypool"), "wales.csv")
    load(work, rows("Newport", "Ryde", "Cowes", "Shanklin", "Ventnor"), "island.csv")
    work.sql("UPDATE records SET to_locate = true")
    assert work.record("Newport Vans Cardiff")["position_place"] == "Newport, Wales, GB"
    assert work.record("Newport Vans Ryde")["position_place"] == "Newport, England, GB"


@pytest.mark.sqlite
def test_the_queue_is_found_without_a_scan_of_the_records(searcher, work):
    query = _QUEUED.compile(dialect=sqlite.dialect(), compile_kwargs={"literal_binds": True})
    assert "ix_records_to_locate" in str(work.sql(f"EXPLAIN QUERY PLAN {query}"))


@pytest.mark.sqlite
def test_a_catalog_of_format_1_gets_positions(work, searcher_of):
    shutil.copy(Path(__file__).parents[1] / "released/format-1/catalog.db", work.db)
    address = {"text": "1 Dock Street, Leeds", "locality": "Leeds", "country": "GB"}
    work.sql(
        "UPDATE records SET fields = json_set(fields, '$.address', json(?))", json.dumps(address)
    )
    results = searcher_of().records("", LEEDS)
    assert results.total > 20
    assert results.unplaced == 0


def test_a_distance_needs_a_place():
    with pytest.raises(UsageError, match="`within` needs `near`"):
        Filters(within="5km")
    with pytest.raises(UsageError, match="not both"):
        Filters(near="1,2", unplaced=True)


def test_the_commands(searcher, cli):
    done = cli("search", "--near", "Leeds, GB", "--within", "30mi")
    assert "Aire Removals  #2  2.0 mi" in done.stdout
    assert "York Movers  #1  about 22 mi" in done.stdout
    assert "within 30 mi of Leeds, England, GB" in done.stderr
    done = cli("export", "--near", "-16.8,180", "--format", "jsonl")
    assert json.loads(done.stdout.splitlines()[0])["name"] == "Dateline West"
    assert "Left out 1 match with no position" in done.stderr
    assert "--unplaced" in done.stderr
    assert '"Springfield, IL, US"' in cli("search", "--near", "Springfield", exit_code=2).stderr
