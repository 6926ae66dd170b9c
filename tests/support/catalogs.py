"""A test's catalog, driven through the public API."""

import io
import json
import sqlite3
from contextlib import closing

from tests.support.directory import TRADES
from whodoes import CrawlSettings, catalog_status, export_catalog, run_crawl
from whodoes.search import Filters


class Workspace:
    def __init__(self, folder):
        self.db = folder / "whodoes.db"

    def crawl(self, *seeds, ontology=TRADES, matcher="fast", **settings):
        """Crawl sites or URLs, with no pause between requests unless `delay` is given."""
        urls = [getattr(seed, "url", seed) for seed in seeds]
        settings = CrawlSettings(**{"delay": 0} | settings)
        return run_crawl(urls, ontology, self.db, settings=settings, matcher=matcher)

    def records(self, unmatched=True):
        file = io.BytesIO()
        export_catalog(file, self.db, filters=Filters(unmatched=unmatched))
        return [json.loads(line) for line in file.getvalue().splitlines()]

    def names(self, unmatched=True):
        return sorted(record["name"] for record in self.records(unmatched))

    def record(self, name):
        [found] = [record for record in self.records() if record["name"] == name]
        return found

    def report(self, site):
        name = site.origin.partition("//")[2]
        return next(report for report in catalog_status(self.db).sites if report.name == name)

    def sql(self, statement, *parameters):
        """For what no command can do, such as letting a day go by."""
        with closing(sqlite3.connect(self.db)) as connection, connection:
            return connection.execute(statement, parameters).fetchall()
