"""A test's catalog, driven through the public API."""

import io
import json
import sqlite3
from contextlib import closing

import psycopg
from sqlalchemy import select, update

from tests.support.directory import TRADES
from whodoes import CrawlSettings, catalog_status, export_catalog, run_crawl
from whodoes.catalog import Catalog
from whodoes.catalog.schema import records
from whodoes.search import Filters


class Workspace:
    def __init__(self, folder, db=None):
        self.folder = folder
        self.db = db or folder / "whodoes.db"

    def crawl(self, *seeds, ontology=TRADES, matcher="fast", **settings):
        """Crawl sites or URLs, with no pause between requests unless `delay` is given."""
        urls = [getattr(seed, "url", seed) for seed in seeds]
        settings = CrawlSettings(**{"delay": 0} | settings)
        return run_crawl(urls, ontology, self.db, settings=settings, matcher=matcher)

    def records(self, unmatched=True):
        file = io.BytesIO()
        export_catalog(file, self.db, filters=Filters(include_unmatched=unmatched))
        return [json.loads(line) for line in file.getvalue().splitlines()]

    def names(self, unmatched=True):
        return sorted(record["name"] for record in self.records(unmatched))

    def record(self, name):
        [found] = [record for record in self.records() if record["name"] == name]
        return found

    def report(self, site):
        name = site.origin.partition("//")[2]
        return next(report for report in catalog_status(self.db).sites if report.name == name)

    def stored_bytes(self):
        """What lies on the disk, whether or not a query can reach it."""
        if not isinstance(self.db, str):
            return self.db.read_bytes()
        self.sql("CHECKPOINT")
        files = self.sql(
            "SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class "
            "WHERE relkind IN ('r', 'i', 't') AND oid >= 16384"  # those below are the server's
        )
        return b"".join(content for (content,) in files)

    def plant(self, record_id, **fields):
        """Put into a record what a page could have said."""
        with Catalog(self.db) as catalog, catalog.writing() as connection:
            it = records.c.id == record_id
            stored = connection.scalar(select(records.c.fields).where(it))
            if fields.get("address"):
                fields["address"] = stored.get("address", {}) | fields["address"]
            fields = stored | fields
            kept = {name: value for name, value in fields.items() if value is not None}
            connection.execute(update(records).where(it).values(fields=kept))

    def sql(self, statement, *parameters):
        """For what no command can do, such as letting a day go by."""
        if isinstance(self.db, str):
            with psycopg.connect(self.db) as connection:
                done = connection.execute(statement.replace("?", "%s"), parameters or None)
                return done.fetchall() if done.description else []
        with closing(sqlite3.connect(self.db)) as connection, connection:
            return connection.execute(statement, parameters).fetchall()
