"""Workers share out the records that wait for the transformer."""

import threading
from collections import defaultdict

import pytest

from tests.support.directory import cold, listing
from whodoes.pipeline.classifier import Classifier

RECORDS = 12


@pytest.fixture
def classified(monkeypatch):
    """The ids that each thread of this process has given to the final matcher."""
    ids, classify = defaultdict(list), Classifier.classify

    def noting(self, records):
        ids[threading.current_thread()] += records
        return classify(self, records)

    monkeypatch.setattr(Classifier, "classify", noting)
    monkeypatch.setattr("whodoes.pipeline.workers.coordinator.MIN_SHARED_RECORDS", RECORDS)
    monkeypatch.setattr(
        "whodoes.pipeline.stages._learn", lambda *_: False
    )  # it may queue some again
    return ids


def crawl(serve, work, **settings):
    work.crawl(serve({"/": listing(cold(*range(RECORDS)))}), matcher="semantic", **settings)
    matched = "SELECT count(*) FROM matches WHERE matcher = 'semantic' AND concept_id = 'cold'"
    assert work.sql(matched) == [(RECORDS,)]


@pytest.mark.sqlite
def test_another_process_takes_every_other_record(serve, work, classified):
    crawl(serve, work, workers=2)
    assert list(classified.values()) == [list(range(2, RECORDS + 1, 2))]


@pytest.mark.parametrize("work", ["postgresql"], indirect=True)
def test_a_cluster_takes_them_all_and_each_once(serve, work, classified):
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **local) as cluster:
        crawl(serve, work, cluster=cluster.scheduler_address)
    assert threading.current_thread() not in classified
    assert sorted(n for ids in classified.values() for n in ids) == list(range(1, RECORDS + 1))
