"""A catalog that a release stored opens, whole, in every later one. Never edit the frozen files."""

import gzip
import json
import shutil
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import inspect

from tests.released.reading import read_whole
from whodoes import reclassify, search_catalog
from whodoes.catalog import Catalog, schema

FROZEN = sorted(Path(__file__).parent.glob("format-*"))
SEEDS = [f"https://{name}.example/" for name in ("directory", "members", "register")]


@pytest.fixture(params=FROZEN, ids=lambda folder: folder.name)
def frozen(request, work):
    restore(request.param, work)
    return request.param


def restore(folder, work):
    """Put a frozen catalog where `work` expects one."""
    if isinstance(work.db, Path):
        shutil.copyfile(folder / "catalog.db", work.db)
    else:
        with psycopg.connect(work.db) as connection:
            connection.execute(gzip.decompress((folder / "catalog.sql.gz").read_bytes()))


def contents(folder):
    return json.loads((folder / "contents.json").read_text("utf-8"))


def as_far_as(then, now):
    """Leave out the keys that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_far_as(then[key], now[key]) for key in then if key in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_far_as, then, now))
    return now


def layout(db):
    with Catalog(db, create=True) as catalog, catalog.reading() as connection:
        look = inspect(connection)
        return {
            table: (
                {c["name"]: (str(c["type"]), c["nullable"]) for c in look.get_columns(table)},
                {index["name"]: index["column_names"] for index in look.get_indexes(table)},
            )
            for table in look.get_table_names()
        }


def test_every_released_format_is_frozen_with_every_table_in_use():
    assert len(FROZEN) >= schema.FORMAT - 1  # the newest may not have been released yet
    for folder in FROZEN:
        assert [table for table, count in contents(folder)["rows"].items() if not count] == []


def test_it_opens_whole_and_has_the_tables_of_a_new_one(frozen, work, request):
    then, now = contents(frozen), read_whole(work.db)
    if not isinstance(work.db, Path):  # the dump is of a copy, which has yet to index its pages
        now["rows"]["indexed_pages"] = then["rows"]["indexed_pages"]
        new = request.getfixturevalue("postgresql").new_database()
    else:
        new = work.folder / "new.db"
    assert as_far_as(then, now) == then
    assert layout(work.db) == layout(new)
    assert search_catalog("Amber Arch", work.db)[0].record.name == "Amber Arch Ltd"


def test_its_crawl_goes_on_and_what_people_decided_stands(frozen, work):
    then = {record["id"]: record["name"] for record in contents(frozen)["record"]}
    replay = {"replay": frozen / "sites.warc.gz", "sitemaps": False}
    work.sql("UPDATE pages SET digest = 0")  # so that every record must be known again
    summary = work.crawl(*SEEDS, ontology=None, matcher=None, refresh=True, **replay)
    reclassify(work.db, extract=True)

    now = {record["id"]: record for record in work.records()}
    assert {key: now[key]["name"] for key in then} == then
    added = [record for key, record in now.items() if key not in then]
    assert {record["site"] for record in added} == {"register.example"}
    assert {site.name: site.records for site in summary.status.sites}["register.example"] == 48
    assert work.record("Garnet Arch Ltd")["phones"] == ["+61255501234"]
    assert "cold" not in [concept["id"] for concept in work.record("Fjord Arch Ltd")["concepts"]]
    providers = {}
    for record in now.values():
        providers.setdefault(record["name"], set()).add(record["provider_id"])
    assert (len(providers["Amber Arch Ltd"]), len(providers["Basalt Arch Ltd"])) == (1, 2)
    assert providers["Amber Bay Ltd"] == providers["Basalt Bay Ltd"]
