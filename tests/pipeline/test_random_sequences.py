"""Random sequences of site changes and commands, with the catalog compared to a model.

WHODOES_TEST_SEQUENCES sets how many run. A failure prints the steps that led to it.
"""

import os
import time
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count
from random import Random

import pytest

from tests.pipeline.test_forgetting import forget, traces
from tests.support.changing_sites import Businesses, CompanySite, Directory
from tests.support.directory import TRADES
from tests.support.kills import killed_after
from whodoes import import_pages
from whodoes.catalog import Catalog, database
from whodoes.catalog.changes import changes_of_runs, list_changes, runs_since
from whodoes.catalog.providers import read_provider
from whodoes.errors import CrawlError
from whodoes.pipeline.provider_editor import ProviderEditor
from whodoes.pipeline.reviewer import reviewing

SEQUENCES = int(os.environ.get("WHODOES_TEST_SEQUENCES", "3"))
COMPARED = ("name", "phones", "address", "description")
CORRECTED_PHONE = "+61255509{:03}"

_open_storage = cache(database.open_storage)


@pytest.fixture
def one_engine(work, tmp_path_factory, monkeypatch):
    """Give every sequence's file one path and engine, so that its SQL is compiled only once."""
    if not isinstance(work.db, str):
        work.db = tmp_path_factory.getbasetemp() / "sequence.db"
        for file in work.db.parent.glob("sequence.db*"):
            file.unlink()
        monkeypatch.setattr(database, "open_storage", _open_storage)


@pytest.mark.usefixtures("quick_jobs", "one_engine")
@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_the_catalog_follows_the_model(serve, work, seed):
    random = Random(seed)
    model = Model(random, serve, work)
    model.crawl()
    steps = [model.refresh, model.decide, model.import_table, model.forget]
    for step in random.choices(steps, [6, 3, 1, 1], k=random.randint(4, 7)):
        step()
    model.refresh(undisturbed=True)
    model.check_history()
    model.check_no_traces()


class Model:
    """Takes steps, and checks the catalog after each."""

    def __init__(self, random, serve, work):
        self.random, self.work = random, work
        self.businesses = Businesses(random)
        members = [self.businesses.new() for _ in range(random.randint(6, 9))]
        self.directory = Directory(random, serve, members)
        self.company = CompanySite(random, serve, [self.businesses.new()])
        self.sites = [self.directory, self.company]
        self.left = []
        self.tables = {}
        self.forgotten = set()
        self.unseen = set()
        """Those with a change that no whole check has read. Two at once may make another firm."""
        self.just_left = set()
        """Those that a stopped check saw leave. One may return to a page that it has read."""
        self.exported = {}
        self.ids = {}
        self.decisions = {}
        self.history = []
        self._file_numbers = count()

    def crawl(self):
        print(self.sites, self.directory.members, self.company.members)
        for site in self.sites:
            site.publish()
        with self._checking_changes():
            self._run([site.server for site in self.sites], self._interruption())
            self._check(read=self.sites)

    def refresh(self, undisturbed=False):
        for site in self.sites:
            site.outage = None
        self._change_sites(self.random.randint(0, 3))
        if not undisturbed and self.random.random() < 0.4:
            self.random.choice([self.directory, *self.sites]).fail()
        interruption = None if undisturbed else self._interruption()
        changes_meanwhile = bool(interruption) and self.random.random() < 0.3
        print("refresh", [(site, site.outage) for site in self.sites], self.directory.members)
        for site in self.sites:
            site.publish()
        before = self.exported
        with self._checking_changes(is_one_run=not interruption):
            unread = self._run([], interruption, changes_meanwhile, refresh=True)
            read = [site for site in self.sites if not (site.outage or changes_meanwhile)]
            self._check(read)
        for site in self.sites:
            if site in read:
                assert site.name not in unread
            elif site.outage and not site.outage[1]:
                assert site.name in unread
                assert _on(site, self.exported) == _on(site, before)

    def decide(self):
        business = self.random.choice(list(self.exported))
        record_id, decided = self.ids[business], self.decisions.setdefault(business, {})
        kind = self.random.choice(["accept", "reject", "phone", "note", "shortlist"])
        concept = self.random.choice(["cold", "moving", "towing"])
        print(kind, business, concept)
        if kind in ("accept", "reject"):
            with reviewing(self.work.db) as review:
                getattr(review, kind)(record_id, [concept])
            decided[concept] = kind == "accept"
        elif kind == "phone":
            decided[kind] = CORRECTED_PHONE.format(business.number)
            with reviewing(self.work.db) as review:
                review.correct(record_id, "phones", [decided[kind]])
        else:
            decided[kind] = "Ask for a quote" if kind == "note" else True
            with Catalog(self.work.db) as catalog:
                getattr(ProviderEditor(catalog), kind)(record_id, decided[kind])
        self._check()

    def import_table(self):
        """Import a new table or an edited one. It may have a row for a forgotten business."""
        new = self.work.folder / f"suppliers-{next(self._file_numbers)}.csv"
        path = self.random.choice([new, *self.tables])
        rows = self.tables.setdefault(path, [])
        if rows:
            self.businesses.change(self.random.choice(rows))
            if len(rows) > 2:
                rows.pop(0)
        rows += [self.businesses.new() for _ in range(1 if rows else 3)]
        forgotten = [b for b in self.businesses.all if b in self.forgotten - self.unseen]
        shown = rows + [each for each in forgotten if each not in rows][:1]
        print("import", path.name, shown)
        lines = [f'{b.name},"{b.text}",{b.phone},"{b.address}"\n' for b in shown]
        path.write_text("Name,Description,Phone,Address\n" + "".join(lines), encoding="utf-8")
        with self._checking_changes(is_one_run=True):
            import_pages(path, TRADES, self.work.db, matcher="fast")
            self._check()

    def forget(self):
        if self.tables and self.random.random() < 0.4:
            path = self.random.choice(list(self.tables))
            print("forget", path.name)
            forget(self.work, path)
            del self.tables[path]
        else:
            business = self.random.choice(list(self.exported))
            ways = [
                self.ids[business],
                *map(self.exported[business].get, ("website", "profile_url")),
            ]
            what = self.random.choice([way for way in ways if way])
            print("forget", business, "by", what)
            forget(self.work, what)
            self.forgotten.add(business)
            if business in self.company.members:
                self.sites.remove(self.company)
        self._check()

    def _change_sites(self, number):
        random, members = self.random, self.directory.members
        kinds = ["add", "remove", "return", "change", "change company", "move", "redesign"]
        for kind in random.choices(kinds, [3, 3, 1, 5, 2, 2, 2], k=number):
            business = random.choice(self.company.members if "company" in kind else members)
            if kind == "add" or (kind == "return" and self.left):
                business = self.left.pop() if kind == "return" else self.businesses.new()
                members.insert(random.randint(0, len(members)), business)
            elif kind == "remove" and len(set(members) - self.forgotten) > 5:
                members.remove(business)
                self.left.append(business)
            elif kind == "move":
                members.remove(business)
                members.insert(random.randint(0, len(members)), business)
            elif kind == "redesign":
                business = random.choice(self.sites)
                business.redesign()
            elif "change" in kind and business not in self.unseen:
                self.businesses.change(business)
                self.unseen.add(business)
            else:
                continue
            print(
                " ", kind, business, (business.phone, business.address) if "change" in kind else ""
            )

    def _interruption(self):
        ways = [None, ("kill", self.random.randint(2, 45)), ("limit", self.random.randint(1, 12))]
        return self.random.choices(ways, [6, 3, 1])[0]

    def _run(self, seeds, interruption, changes_meanwhile=False, **settings):
        """Crawl to the end, and return the names of the sites that were reported as unread."""
        settings |= {"sitemaps": False, "region": "AU"}
        print(" ", interruption)
        with suppress(CrawlError):
            match interruption:
                case "kill", commits:
                    with killed_after(self.work, commits):
                        self.work.crawl(*seeds, **settings)
                case "limit", pages:
                    self.work.crawl(*seeds, max_pages=pages, **settings)
        if interruption and not seeds:
            found = [self.businesses.named(name) for name in self.work.names()]
            assert len(found) == len(set(found)), f"one of {found} is doubled"
            self._check_none_is_lost(set(found))
            self.just_left = self.exported.keys() - found
        if changes_meanwhile:
            self._change_sites(2)
            print("  meanwhile", self.sites, self.directory.members)
            for site in self.sites:
                site.publish()
        try:
            return {site.name for site in self.work.crawl(*seeds, **settings).unread_sites}
        except CrawlError:
            assert all(site.outage for site in self.sites)
            return {site.name for site in self.sites}

    def _check(self, read=()):
        """Compare the export with the model. The sites in `read` must be up to date."""
        exported = {}
        for record in self.work.records():
            business = self.businesses.named(record["name"])
            assert business, f"{record['name']} is no business"
            assert business not in exported, f"{business} is doubled"
            assert business not in self.forgotten, f"{business} is back"
            assert self.ids.setdefault(business, record["id"]) == record["id"], f"{business}'s id"
            exported[business] = record
        self._check_none_is_lost(exported.keys())
        current = {site.name: site.members for site in read}
        current["saved files"] = [row for rows in self.tables.values() for row in rows]
        for site, members in current.items():
            found = {each for each, record in exported.items() if record["site"] == site}
            assert found == set(members) - self.forgotten
            for business in found:
                self._check_values(business, exported[business])
            self.unseen -= set(members)
        self.exported, self.just_left = exported, set()
        self._check_decisions()

    def _check_none_is_lost(self, found):
        listed = {business for site in self.sites for business in site.members}
        missing = (listed & self.exported.keys()) - self.forgotten - found - self.just_left
        assert not missing

    def _check_values(self, business, record):
        phone = "+61" + "".join(filter(str.isdigit, business.phone))[1:]
        phone = self.decisions.get(business, {}).get("phone", phone)
        assert (record["name"], record["phones"]) == (business.name, [phone])
        assert record["address"] == business.address

    def _check_decisions(self):
        with Catalog(self.work.db) as catalog, catalog.reading() as connection:
            for business in self.exported.keys() & self.decisions.keys():
                provider = read_provider(connection, self.ids[business])
                matched = {match.concept_id for match in provider.matches}
                now = {concept: concept in matched for concept in ("cold", "moving", "towing")}
                now |= {"note": provider.note, "shortlist": provider.shortlisted}
                now["phone"] = ", ".join(provider.record.phones)
                assert self.decisions[business].items() <= now.items(), business

    @contextmanager
    def _checking_changes(self, is_one_run=False):
        """The changes that a step reports must be the difference that it made to the export."""
        before, since = self.exported, time.time()
        yield
        after = self.exported
        true = {self.ids[each]: ("vanished", {}) for each in before.keys() - after.keys()}
        true |= {self.ids[each]: ("new", {}) for each in after.keys() - before.keys()}
        for each in before.keys() & after.keys():
            pairs = {name: (before[each][name], after[each][name]) for name in COMPARED}
            if fields := {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}:
                true[self.ids[each]] = "changed", fields
        with Catalog(self.work.db) as catalog, catalog.reading() as connection:
            changes = list(list_changes(connection, None if is_one_run else since))
            self.history.append((runs_since(connection, since), _in_full(changes)))
        reported = {}
        for change in changes:
            fields = {name: pair for name, pair in change.fields.items() if name in COMPARED}
            if fields or change.kind != "changed":
                reported[change.entry.id] = change.kind, fields
        assert reported == true

    def check_history(self):
        """Each step's changes still read the same, but for the records that were forgotten."""
        stored = {record_id for (record_id,) in self.work.sql("SELECT id FROM records")}
        with Catalog(self.work.db) as catalog, catalog.reading() as connection:
            for run_ids, then in self.history:
                now = _in_full(changes_of_runs(connection, run_ids))
                assert now == {key: change for key, change in then.items() if key in stored}

    def check_no_traces(self):
        for business in self.forgotten:
            for name in business.names:
                assert traces(self.work, name.split()[0].lower()) == set(), name


def _on(site, exported):
    records = (record for record in exported.values() if record["site"] == site.name)
    return [[record[name] for name in ("id", *COMPARED)] for record in records]


def _in_full(changes):
    return {
        change.entry.id: (
            *(change.kind, change.entry.record.name, change.entry.record.phones, change.move),
            {name: pair for name, pair in change.fields.items() if name in COMPARED},
        )
        for change in changes
    }
