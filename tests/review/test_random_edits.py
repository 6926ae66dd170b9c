"""Random edits, merges, splits, sheets, undos, recrawls and reclassifications, against a model.

The model is the list of what was said. After every step, each record must show its site's values
with the edits in force on top, and nothing that the step does not name may have changed.
WHODOES_TEST_SEQUENCES sets the number of sequences.
"""

import os
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from random import Random

import pytest

from tests.support.directory import TRADES, card, listing, name
from tests.support.reviewed import Sheet
from whodoes import ConflictError, MatcherSettings, ProviderEditor, reclassify
from whodoes.catalog import Catalog
from whodoes.catalog.entries import read_entries
from whodoes.catalog.providers import read_providers, update_providers
from whodoes.errors import UsageError
from whodoes.pipeline.sheet_import import store_corrections

SEQUENCES, STEPS = int(os.environ.get("WHODOES_TEST_SEQUENCES", "2")), 25
LEAVES = [leaf.id for leaf in TRADES.leaves]
TEXTS = ["Refrigerated freight", "Furniture removals", "Tow trucks", "Movers; tow trucks", "Taps"]
FIELDS = ("name", "phone", "address")


@dataclass
class Said:
    """One step of the history."""

    step: int
    kind: str
    records: set[int]
    value: object = None
    stands: bool = True


@dataclass
class Shown:
    """A record, and what it has from its provider."""

    name: str
    phone: str
    address: str
    concepts: list[str]
    provider: int
    offers: list[str]
    note: str | None
    is_business: bool
    sources: set[int] = field(default_factory=set)


class World:
    def __init__(self, seed, serve, work, catalog_of):
        self.random, self.work, self.numbers = Random(seed), work, count(100)
        self.cards = [[self._card(n) for n in numbers] for numbers in ((0, 1, 2, 3), (0, 1, 4))]
        self.sites = [serve({}), serve({})]
        self.said, self.own, self.sheet = [], {}, None
        self._crawl()
        self.catalog = catalog_of(work.db)
        self.editor = ProviderEditor(self.catalog, "ann")
        self.now = self._look()

    def step(self):
        moves = [self.edit, self.decide, self.undo] * 3 + [self.upload, self.export] * 2
        moves += [self.merge, self.split, self.note, self.stale_edit, self.recrawl, self.reclassify]
        move, before = self.random.choice(moves), self.now
        # A page shows the live records of a provider, or all if none is.
        key = self.random.choice([key for key in before if key in before[key].sources])
        print(move.__name__, key, end=" ")
        named = move(key)
        print(named, self.said[-1:])
        self.now = self._look()
        self._check_model()
        for other, old in before.items():
            free = named.get(other, ())
            for part in vars(old).keys() - set(free):
                assert getattr(self.now[other], part) == getattr(old, part), (other, part)

    # Each move returns the parts of each record that it may change.

    def edit(self, key):
        kind, old = self.random.choice(FIELDS), self.now[key]
        if kind == "name":
            key = self._giving_name(key)
        new, named = self._fresh(kind), self._sharing(key, kind)
        if kind == "name":
            self.editor.correct(key, "name", [new])
        elif kind == "address":
            self.editor.correct(key, "address", [new], branch=old.address)
        elif self.random.random() < 0.5:
            self.editor.correct(key, "phones", [new], branch=old.address)
        else:
            phones = self.editor.provider(key).record.phones
            self.editor.correct(key, "phones", [new if x == old.phone else x for x in phones])
        self._say(kind, named, new)
        return dict.fromkeys(named, (kind,))

    def stale_edit(self, key):
        with pytest.raises(ConflictError):
            self.editor.correct(key, "phones", [self._fresh("phone")], was=[self._fresh("phone")])
        return {}

    def decide(self, key):
        kind = self.random.choice(["add", "remove", "only", "none", "main", "business"])
        concept, old = self.random.choice(LEAVES), self.now[key]
        steps = len(self.editor.steps)
        if kind == "business":
            self.editor.set_business(key, not old.is_business)
            self._say(kind, self._members(key), not old.is_business)
            return self._of_provider(key, "is_business", "sources", "offers")
        provider = {
            "add": lambda: self.editor.add_services(key, [concept]),
            "remove": lambda: self.editor.remove_services(key, [concept]),
            "only": lambda: self.editor.keep_only(key, [concept]),
            "none": lambda: self.editor.keep_only(key, []),
            "main": lambda: self.editor.set_main(key, concept),
        }[kind]()
        offers, had = [match.concept_id for match in provider.matches], set(old.offers)
        wanted = {"remove": had - {concept}, "only": {concept}, "none": set()}
        assert set(offers) == wanted.get(kind, had | {concept})
        if kind in ("add", "main"):
            assert offers[0] == (old.offers[0] if kind == "add" and had else concept)
        if len(self.editor.steps) > steps:
            self._say(kind, self._members(key), concept)
        return self._of_provider(key, "concepts", "offers", "is_business", "sources")

    def note(self, key):
        text = self._fresh("name")
        assert self.editor.note(key, text).note == text
        self._say("note", self._members(key))
        return self._of_provider(key, "note", "is_business", "sources", "offers")

    def merge(self, key):
        others = [other for other in self.now if other not in self._members(key)]
        if not others:
            return {}
        other = self.random.choice(others)
        self.editor.merge([key, other])
        self._say("group", self._members(key) | self._members(other))
        return self._regrouped(self.said[-1].records)

    def split(self, key):
        if len(self._members(key)) == 1:
            return {}
        self.editor.split([key])
        self._say("group", self._members(key))
        return self._regrouped(self.said[-1].records)

    def export(self, _):
        self.sheet = Sheet(self.work, f"{next(self.numbers)}.csv"), self.now
        return {}

    def upload(self, key):
        """Replace one phone in a sheet that may be many steps old."""
        if not self.sheet or key not in self.sheet[1] or not self.sheet[1][key].is_business:
            return {}
        (sheet, then), new = self.sheet, self._fresh("phone")
        self.sheet, row = None, sheet[then[key].provider]
        row["phones"] = row["phones"].replace(then[key].phone, new)
        options = {"author": sheet.path.name, "dry_run": False, "overwrite": False}
        result = store_corrections(self.catalog, sheet.save(), **options)
        if not result.step_id:
            assert result.conflicts
            assert then != self.now
            return {}
        assert self.now[key].phone == then[key].phone
        assert [change.column for change in result] == ["phones"]
        self.said.append(Said(result.step_id, "phone", {key}, new))
        return {key: ("phone",)}

    def undo(self, _):
        """Undo any step, or bring back one that was undone."""
        if not self.said:
            return {}
        said = self.random.choice(self.said)
        undone_by = next(e.undone_by for e in self.editor.history() if e.id == said.step)
        is_blocked = said.kind == "group" and any(
            x.kind == "group" and x.stands and x.step > said.step and x.records & said.records
            for x in self.said
        )
        if is_blocked:
            with pytest.raises(UsageError, match="Undo it first"):
                self.editor.undo(undone_by or said.step)
            return {}
        self.editor.undo(undone_by or said.step)
        said.stands = not said.stands
        members = {other for key in said.records for other in self._members(key)}
        if said.kind == "group":
            names = {self.own[key]["name"] for key in members}
            twins = {key for key in self.now if self.own[key]["name"] in names}
            return self._regrouped({other for key in twins for other in self._members(key)})
        shared = ("is_business", "sources", "offers")
        if said.kind in FIELDS:
            return {key: (*shared, *[said.kind] * (key in said.records)) for key in members}
        return dict.fromkeys(members, (*shared, "note" if said.kind == "note" else "concepts"))

    def recrawl(self, key):
        """A business changes one thing, the listings are shuffled, and a branch may open."""
        kind = self.random.choice(["phone", "address", "branch"])
        if kind == "branch":
            self.random.choice(self.cards).append(self._card(self.own[key]["number"]))
        else:
            self.own[key][kind] = self._fresh(kind)
        for cards in self.cards:
            self.random.shuffle(cards)
        self._crawl()
        named = dict.fromkeys(self.now, ("concepts", "offers", "sources"))
        return named | {key: (*named[key], kind)}

    def reclassify(self, _):
        threshold = self.random.choice([0.001, 0.5, 0.99])
        reclassify(self.work.db, matcher=MatcherSettings("fast", threshold=threshold))
        return dict.fromkeys(self.now, ("concepts", "offers"))

    def undo_all(self):
        for said in reversed(self.said):
            if said.stands:
                self.editor.undo(said.step)
                said.stands = False
        self.now = self._look()
        self._check_model()
        assert all(shown.is_business and not shown.note for shown in self.now.values())
        for table in ("overruled_matches", "overruled_records", "matches WHERE rank > 0"):
            assert self.work.sql(f"SELECT * FROM {table}") == []

    def _check_model(self):
        standing = [said for said in self.said if said.stands]
        for key, shown in self.now.items():
            for kind in FIELDS:
                edits = [x.value for x in standing if x.kind == kind and key in x.records]
                assert getattr(shown, kind) == [self.own[key][kind], *edits][-1], (key, kind)
            answers = [x.value for x in standing if x.kind == "business" and key in x.records]
            assert answers[-1:] in ([], [shown.is_business]), key
            members = self._members(key)
            theirs = [x for x in standing if x.records & members]
            theirs = [x for x in theirs if x.kind in ("add", "remove", "only", "none", "main")]
            decided = {member for x in theirs for member in x.records & members}
            for concept in LEAVES:
                about = [x for x in theirs if x.value == concept or x.kind in ("only", "none")]
                if not about:
                    continue
                if about[-1].value == concept and about[-1].kind != "none":
                    assert (concept in shown.concepts) == (about[-1].kind != "remove"), key
                elif decided <= about[-1].records:  # else it was merged with what was accepted
                    assert concept not in shown.concepts, key
            if theirs and theirs[-1].kind == "main":
                assert shown.concepts[0] == shown.offers[0] == theirs[-1].value, key

    def _look(self):
        update_providers(self.catalog)
        rows = self.work.sql("SELECT id, provider_id, vanished FROM records")
        with self.catalog.reading() as connection:
            providers = {p.id: p for p in read_providers(connection, [row[0] for row in rows])}
            entries = read_entries(connection, [row[0] for row in rows])
        now = {}
        for entry, (key, owner, vanished) in zip(entries, rows, strict=True):
            record, provider = entry.record, providers[owner]
            [phone] = record.phones
            if key not in self.own:
                self.own[key] = next(
                    c for cards in self.cards for c in cards if c["phone"] == phone
                )
            concepts, offers = ([m.concept_id for m in x.matches] for x in (entry, provider))
            now[key] = Shown(
                *(record.name, phone, record.address.text, concepts, owner, offers, provider.note),
                is_business=not vanished,
                sources={each.id for each in provider.entries},
            )
        return now

    def _card(self, number):
        values = {kind: self._fresh(kind) for kind in FIELDS}
        text = f"{self.random.choice(TEXTS)}, depot {next(self.numbers)}."
        return values | {"number": number, "name": name(number), "description": text}

    def _fresh(self, kind):
        number = next(self.numbers)
        return {
            "name": f"Zephyr{number * 7919} {name(number)}",
            "phone": f"+6125550{number * 37 % 10000:04}",
            "address": f"{number} Wharf Street, Fable Bay NSW 2992",
        }[kind]

    def _crawl(self):
        is_refresh = bool(self.own)
        for site, cards in zip(self.sites, self.cards, strict=True):
            site.pages["/"] = listing(
                card(**c, website=f"https://{c['name'].replace(' ', '').lower()}.example/")
                for c in cards
            )
        self.work.crawl(*self.sites, refresh=is_refresh, matcher=None if is_refresh else "fast")

    def _say(self, kind, records, value=None):
        self.said.append(Said(self.editor.steps[-1], kind, set(records), value))

    def _members(self, key):
        return {other for other, x in self.now.items() if x.provider == self.now[key].provider}

    def _of_provider(self, key, *parts):
        return dict.fromkeys(self._members(key), parts)

    def _regrouped(self, records):
        parts = ("provider", "sources", "concepts", "offers", "note", "is_business")
        return dict.fromkeys(records, parts)

    def _giving_name(self, key):
        provider = self.editor.provider(key)
        return next(entry.id for entry in provider.entries if entry.record.name == provider.name)

    def _sharing(self, key, kind):
        value = getattr(self.now[key], kind)
        return {other for other in self.now[key].sources if getattr(self.now[other], kind) == value}


@pytest.mark.sqlite
@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_each_step_changes_only_what_it_names(seed, serve, work):
    with ExitStack() as stack:
        world = World(seed, serve, work, lambda db: stack.enter_context(Catalog(db)))
        for _ in range(STEPS):
            world.step()
        world.undo_all()
