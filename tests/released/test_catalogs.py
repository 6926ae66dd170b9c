"""A catalog that a release stored opens, whole, in every later one. Never edit the frozen files."""

import gzip
import json
import shutil
from pathlib import Path
from typing import get_args

import psycopg
import pytest

from tests.released.reading import exported, layout, read_whole, stored_rows
from whodoes import reclassify, search_catalog
from whodoes.catalog import Catalog, schema
from whodoes.catalog.decisions import Verdict
from whodoes.catalog.history import UNDO
from whodoes.errors import UsageError
from whodoes.model import FIELDS
from whodoes.pipeline.reviewer import reviewing
from whodoes.pipeline.undoing import EFFECTS
from whodoes.review.history import SUMMARIES
from whodoes.search import Searcher

FROZEN = sorted(Path(__file__).parent.glob("format-*"))
SEEDS = [f"https://{name}.example/" for name in ("directory", "members", "register")]
OF_RUNNING_JOBS = {
    "boundaries.to_settle",
    *("hosts.lease_token", "hosts.lease_owner", "hosts.lease_until"),
    *("records.to_settle", "records.to_align", "runs.stopping"),
}
UPGRADED = {
    "format-1": {
        *("catalog_format.version_num", "clusters.concept_id", "records.to_index"),
        *("indexed_pages.fetched_at", "properties.value"),  # PostgreSQL indexes the pages again
    },
}
"""The only columns whose values opening a format may change."""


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


def changed_by_upgrade(before, after):
    """Return the columns in which an old row's value has changed or gone."""
    return {
        f"{table}.{column}"
        for table, rows in before.items()
        for key, row in rows.items()
        for column, value in row.items()
        if after[table].get(key, {}).get(column, ...) != value
    }


def test_every_format_is_frozen_with_every_table_in_use():
    assert [folder.name for folder in FROZEN] == [f"format-{n + 1}" for n in range(schema.FORMAT)]
    for folder in FROZEN:
        assert [table for table, count in contents(folder)["rows"].items() if not count] == []


@pytest.mark.sqlite
def test_the_newest_has_every_column_field_and_kind_of_decision_in_use(work):
    """If this fails, add what is new to `sample.py`, and freeze the next format."""
    restore(FROZEN[-1], work)
    rows = {table: found.values() for table, found in stored_rows(work.db).items()}
    unused = {
        str(column)
        for table in schema.metadata.sorted_tables
        for column in table.c
        if all(is_default(column, row.get(column.name)) for row in rows.get(table.name, ()))
    }
    assert unused <= OF_RUNNING_JOBS
    assert {name for row in rows["records"] for name in row["fields"]} == set(FIELDS)
    assert {row["verdict"] for row in rows["decisions"]} == set(get_args(Verdict))
    assert {row["kind"] for row in rows["history"]} >= {*SUMMARIES, *EFFECTS, UNDO}


def is_default(column, value):
    default = column.server_default and column.server_default.arg
    return value is None or (f"{value:g}" if isinstance(value, int | float) else value) == default


def test_it_opens_whole_and_has_the_tables_of_a_new_one(frozen, work, request):
    """If the newest format's tables differ, raise `FORMAT` or, before its release, freeze again."""
    is_file = isinstance(work.db, Path)
    before = stored_rows(work.db)
    Catalog(work.db).close()
    assert changed_by_upgrade(before, stored_rows(work.db)) <= UPGRADED.get(frozen.name, set())

    new = work.folder / "new.db"
    if not is_file:
        new = request.getfixturevalue("postgresql").new_database()
    Catalog(new, create=True).close()
    assert layout(work.db) == layout(new)

    then, now = contents(frozen), read_whole(work.db)
    if not is_file:  # the dump is of a copy, which has yet to index its pages
        now["rows"]["indexed_pages"] = then["rows"]["indexed_pages"]
    assert as_far_as(then, now) == then
    assert search_catalog("Amber Arch", work.db)[0].record.name == "Amber Arch Ltd"
    with Catalog(work.db) as catalog:
        assert Searcher(catalog).pages("coal mining").total > 0


def test_every_step_can_be_undone_and_brought_back(frozen, work):
    def providers():
        return exported(work.db, "provider")

    before = providers()
    with reviewing(work.db, learn=False) as review:
        editor = review.editor
        for step in editor.history():
            if not next(each for each in editor.history() if each.id == step.id).undone_by:
                editor.undo(step.id)
    undone = providers()
    assert '"person"' in json.dumps(before)
    assert '"person"' not in json.dumps(undone)
    assert not any(each["note"] or each["shortlisted"] for each in undone)
    sources = {each["name"]: len(each["sources"]) for each in undone}
    assert (sources["Basalt Arch Ltd"], sources["Basalt Bay Ltd"]) == (2, 1)

    with reviewing(work.db, learn=False) as review:
        for step_id in reversed(editor.steps):
            review.editor.undo(step_id)
    assert providers() == before


def test_its_crawl_goes_on_and_what_people_decided_or_forgot_stands(frozen, work):
    then = {record["id"]: record["name"] for record in contents(frozen)["record"]}
    replay = {"replay": frozen / "sites.warc.gz", "sitemaps": False}
    rules = next(frozen.glob("rules.toml"), None)
    work.sql("UPDATE pages SET digest = 0")  # so that every record must be known again
    summary = work.crawl(*SEEDS, ontology=None, matcher=None, refresh=True, **replay)
    reclassify(work.db, extract=True, rules=rules)

    now = {record["id"]: record for record in work.records()}
    assert {key: now[key]["name"] for key in then} == then
    added = [record for key, record in now.items() if key not in then]
    assert {record["site"] for record in added} == {"register.example"}  # so not Garnet Creek Ltd
    with pytest.raises(UsageError, match="forget"):
        work.crawl("https://gone.example/", ontology=None, matcher=None, **replay)
    assert {site.name: site.records for site in summary.status.sites}["register.example"] == 48
    assert work.record("Garnet Arch Ltd")["phones"] == ["+61255501234"]
    assert "cold" not in [concept["id"] for concept in work.record("Fjord Arch Ltd")["concepts"]]
    providers = {}
    for record in now.values():
        providers.setdefault(record["name"], set()).add(record["provider_id"])
    assert (len(providers["Amber Arch Ltd"]), len(providers["Basalt Arch Ltd"])) == (1, 2)
    assert providers["Amber Bay Ltd"] == providers["Basalt Bay Ltd"]
