"""What a format 2 catalog holds beyond its export, and that `forget` reaches all of it."""

from pathlib import Path

import pytest

from tests.pipeline.test_forgetting import forget, traces
from tests.released.reading import stored_rows
from tests.released.sites import FIRM, FIRM_NAME
from tests.released.test_catalogs import restore
from whodoes import CrawlSettings, Filters, enrich_list, reclassify, search_catalog
from whodoes.catalog import schema

FROZEN = Path(__file__).with_name("format-2")


@pytest.fixture(autouse=True)
def format_2(work):
    restore(FROZEN, work)


def test_its_positions_qualifications_opinions_and_lists_are_used(work):
    def found(**filters):
        providers = search_catalog("", work.db, filters=Filters(**filters), by="provider")
        return [each.name for each in providers]

    assert found(near="-37.56,143.85", within="10km") == [FIRM_NAME]  # by its second office
    assert found(certified="ISO 9001", min_rating=4, founded_by=1986) == [FIRM_NAME]
    reclassify(work.db)
    assert [match["matcher"] for match in work.record("Numbat Towing")["concepts"]] == ["llm"]

    (vendors := work.folder / "vendors.csv").write_text(f"Company,Website\n{FIRM_NAME},{FIRM}\n")
    settings = CrawlSettings(delay=0, replay=FROZEN / "sites.warc.gz")
    [row] = enrich_list(vendors, db=work.db, settings=settings).rows
    assert row.changes["main activity"] == ("Refrigerated trucking", "Household removals")


def test_forgetting_reaches_every_table_that_names_a_record(work):
    ids = {each["id"] for each in work.records() if each["name"] == FIRM_NAME}

    def naming_it():
        tables = stored_rows(work.db).items()
        return {name for name, rows in tables for x in rows.values() if x.get("record_id") in ids}

    all_tables = {table.name for table in schema.metadata.sorted_tables if "record_id" in table.c}
    assert naming_it() == all_tables
    assert forget(work, FIRM) == 2
    assert naming_it() == {"decisions", "history"}
    for word in ("quokka", "ballarat", "kiln road", "5550400", "railway", "51824753556"):
        assert traces(work, word) == set(), word
