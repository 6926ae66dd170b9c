"""Workers divide the stages after a crawl, and leave the catalog that one process would."""

import threading
from collections import Counter, defaultdict

import pytest
from sqlalchemy import select

from tests.support.catalogs import Workspace
from tests.support.directory import card, listing, name
from tests.support.named_hosts import home, through
from whodoes import copy_catalog
from whodoes.catalog import Catalog, positions, schema
from whodoes.pipeline import judging, settling
from whodoes.pipeline.classifier import Classifier
from whodoes.pipeline.workers.coordinator import MIN_SHARED

TOWNS = (
    "Dubbo NSW 2830",
    "Orange NSW 2800",
    "Richmond NSW 2753",
    "Bathurst NSW 2795",
    "Mudgee NSW 2850",
)
FIRMS = range(4)


def members(numbers):
    """Those that have a site of their own, and those that both directories list, are merged."""
    return listing(
        card(
            n,
            f"Refrigerated freight and chilled trucking from depot {n}.",
            address=f"{n + 1} Wharf Street, {TOWNS[n % 5]}",
            phone=f"(02) 5550 {n:02}{n:02}",
            website=f"http://firm{n}.example/",
        )
        for n in numbers
    )


def web(serve):
    """Return the seeds, the settings of a crawl, and the pages."""
    pages = {
        "http://one.example/": members(range(10)),
        "http://two.example/": members(range(6, 16)),
    }
    for n in FIRMS:
        front = home(name(n), n, ["/about"]).replace("Fable Bay NSW 2992", TOWNS[n])
        pages[f"http://firm{n}.example/"] = front
        pages[f"http://firm{n}.example/about"] = front.replace("Welcome.", "We own forty trucks.")
    seeds = [url for url in pages if url.endswith("/")]
    return seeds, {"matcher": "semantic", "fetch": through(serve(pages))}, pages


@pytest.fixture
def done(monkeypatch):
    """By stage, what each thread of this process has worked on."""
    noted = defaultdict(lambda: defaultdict(list))

    def note(stage, owner, function, keys):
        original = getattr(owner, function)

        def noting(*arguments):
            noted[stage][threading.current_thread()] += keys(*arguments)
            return original(*arguments)

        monkeypatch.setattr(owner, function, noting)

    note("settle", settling, "_settle_site", lambda _, site_id, *rest: [site_id])
    note("judge", judging, "verdict_on", lambda facts: [facts.name])
    note("classify", Classifier, "classify", lambda _, records: records)
    note("locate", positions, "_locate", lambda _, entries, sites: sites)
    monkeypatch.setattr("whodoes.pipeline.stages._learn", lambda *_: False)  # it queues some again
    for stage in MIN_SHARED:
        monkeypatch.setitem(MIN_SHARED, stage, 1)
    return noted


@pytest.fixture
def compare(serve, work, done, tmp_path, monkeypatch):
    """Fetch once. Then finish one copy alone, and the other with the given settings."""

    def run(**shared):
        (seeds, settings, pages), alone = web(serve), Workspace(tmp_path, tmp_path / "alone.db")
        with monkeypatch.context() as patch:
            patch.setattr("whodoes.pipeline.summary.run_stages", lambda *_: None)
            alone.crawl(*seeds, **settings)
        copy_catalog(alone.db, work.db)
        alone.crawl(*seeds, **settings)
        done.clear()
        work.crawl(*seeds, **settings, **shared)
        ours = contents(work)
        assert ours == contents(alone)
        assert Counter(kind for _, kind, _ in ours["site_kinds"]) == {"company": 4, "directory": 2}
        assert len({row.provider_id for row in ours["records"]}) == 16
        assert len(ours["positions"]) == len(ours["records"]) == 24
        assert {row.matcher for row in ours["matches"]} == {"semantic"}

        def refresh():
            """One business has left a directory."""
            pages["http://two.example/"] = members(range(6, 15))
            alone.crawl(*seeds, **settings, refresh=True)
            done.clear()
            work.crawl(*seeds, **settings, **shared, refresh=True)
            assert contents(work) == contents(alone)
            assert work.sql("SELECT name FROM records WHERE vanished") == [(name(15),)]

        return refresh

    return run


def contents(work):
    names = "sites", "site_kinds", "records", "record_keys", "sightings", "matches", "positions"
    tables = [schema.metadata.tables[each] for each in (*names, "qualifications")]
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        return {
            x.name: connection.execute(select(x).order_by(*x.primary_key)).all() for x in tables
        }


@pytest.mark.sqlite
def test_another_process_takes_half_of_each_stage(compare, done, work):
    compare(workers=2)
    own = {
        stage: sorted(by_thread[threading.current_thread()]) for stage, by_thread in done.items()
    }
    even = "SELECT {} FROM {} WHERE {} % 2 = 0 ORDER BY 1".format
    assert own == {
        "judge": [each for (each,) in work.sql(even("name", "sites", "id"))],
        "classify": [each for (each,) in work.sql(even("id", "records", "id"))],
        "locate": [each for (each,) in work.sql(even("id", "records", "site_id"))],
    }


@pytest.mark.parametrize("work", ["postgresql"], indirect=True)
def test_a_cluster_takes_all_of_each_stage_and_nothing_twice(compare, done):
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **local) as cluster:
        refresh = compare(cluster=cluster.scheduler_address)
        assert_shared_out(done, judge=6, classify=24, locate=24)
        refresh()
        assert_shared_out(done, settle=6, judge=6)


def assert_shared_out(done, **counts):
    for stage, count in counts.items():
        assert threading.current_thread() not in done[stage]
        assert list(Counter(x for its in done[stage].values() for x in its).values()) == [1] * count


@pytest.mark.sqlite
def test_each_record_is_classified_once_though_providers_sites_are_visited(serve, work, done):
    seeds, settings, _ = web(serve)
    work.crawl(seeds[0], seeds[-1], visit_providers=True, **settings)
    [classified] = done["classify"].values()
    assert sorted(classified) == [key for (key,) in work.sql("SELECT id FROM records ORDER BY 1")]
    assert len(classified) == 10 + len(FIRMS)
