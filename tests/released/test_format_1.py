"""What format 1 catalogs need beyond the migration. Rows are added as that release wrote them."""

import json
from pathlib import Path

import pytest
import zstandard

from tests.pipeline.test_forgetting import forget
from tests.released.test_catalogs import restore
from tests.support.directory import listing, page
from tests.support.named_hosts import home, through
from tests.support.server import Reply
from whodoes import catalog_status, reclassify
from whodoes.catalog import Catalog
from whodoes.crawl.normalise import url_key
from whodoes.pipeline.provider_editor import ProviderEditor
from whodoes.urls import host_of

FIRMS = ["Smith Freight", "Smith Freight Lines", "Quokka Carriers"]


@pytest.fixture(autouse=True)
def format_1(work):
    restore(Path(__file__).with_name("format-1"), work)


def add(work, table, **row):
    marks = ", ".join("?" * len(row))
    statement = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks}) ON CONFLICT DO NOTHING"
    work.sql(statement, *row.values())


def add_url(work, key, url, **row):
    add(work, "hosts", site_id=90, name=host_of(url))
    [(host_id,)] = work.sql("SELECT id FROM hosts WHERE name = ?", host_of(url))
    add(work, "urls", id=key, key=url_key(url), url=url, host_id=host_id, **row)


@pytest.mark.parametrize(
    ("address", "site"),
    [
        ("http://host.example/view/{}/", "host.example"),
        ("http://{}.weebly.com/", "weebly.com"),
        ("http://{}.builder.example/", "builder.example"),
    ],
)
def test_reading_again_splits_the_tenants_that_were_one_record(serve, work, address, site):
    seeds = [address.format(letter) for letter in "abc"]
    bodies = {url: home(FIRMS[n], n) for n, url in enumerate(seeds)}
    phones = [f"+6125550{n:02}{n:02}" for n in range(3)]
    mixed = {"name": FIRMS[0], "url": seeds[0], "kind": "company", "phones": phones}
    add(work, "sites", id=90, name=site)
    add(
        work, "records", id=900, site_id=90, first_run_id=1, name=FIRMS[0], fields=json.dumps(mixed)
    )
    for n, (url, body) in enumerate(bodies.items()):
        add_url(work, 900 + n, url, depth=0, state="fetched", checked_at=1)
        copy = {"body": zstandard.compress(body.encode()), "text": zstandard.compress(b"")}
        rest = {"fetched_at": 1, "title": "", "digest": 1, "noindex": False, "links": b""}
        add(work, "pages", id=900 + n, run_id=1, content_type="text/html", **copy, **rest)
        said = json.dumps(mixed | {"url": url, "phones": [phones[n]]})
        add(work, "sightings", page_id=900 + n, record_id=900, run_id=1, fields=said)
    with Catalog(work.db) as catalog:
        ProviderEditor(catalog).note(900, "Ask for a quote")

    reclassify(work.db, extract=True)
    records = [work.record(firm) for firm in FIRMS]
    assert [(r["website"], *r["phones"]) for r in records] == [*zip(seeds, phones, strict=True)]
    assert (records[0]["id"], len({record["provider_id"] for record in records})) == (900, 3)
    assert site not in [each.name for each in catalog_status(work.db).sites]
    forget(work, seeds[2])
    work.crawl(*seeds[:2], ontology=None, matcher=None, refresh=True, fetch=through(serve(bodies)))
    assert [work.record(firm) for firm in FIRMS[:2]] == records[:2]
    assert FIRMS[2] not in work.names()


def test_a_stopped_crawl_gets_its_session_back_and_asks_no_more_than_once(serve, work):
    def members(handler):
        return listing([70, 71, 72]) if handler.headers.get("Cookie") else page("<p>Expired.</p>")

    site = serve({"/": page(), "/in": Reply(page(), headers={"Set-Cookie": "s=1"}), "/2": members})
    add(work, "sites", id=90, name=host_of(site.url))
    add_url(work, 900, site.url, depth=0, state="fetched", checked_at=1)
    add_url(work, 901, f"{site.url}in", depth=1, state="fetched", checked_at=1, parent_id=900)
    add_url(work, 902, f"{site.url}2", depth=2, state="queued", parent_id=901)
    assert work.crawl(site, ontology=None, matcher=None).counts.records == 3
    assert work.sql("SELECT id FROM urls WHERE id >= 900 AND sets_cookie != 0") == [(901,)]


@pytest.mark.sqlite  # only a file is backed up
def test_forgetting_deletes_the_upgrades_backup_and_no_other(work, cli):
    (work.folder / "whodoes.db.mine.backup").write_text("kept")
    refused = cli("forget", 1, stdin="n\n", exit_code=1).stderr
    [backup] = work.folder.glob("whodoes.db.2*.backup")
    assert backup.name in refused
    forget(work, 1)
    assert [file.name for file in work.folder.glob("*.backup*")] == ["whodoes.db.mine.backup"]
