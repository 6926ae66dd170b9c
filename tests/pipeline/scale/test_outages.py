"""A database that restarts, is frozen, is held up by a frozen writer, or is too old."""

import sqlite3
import threading
import time
from contextlib import suppress

import psutil
import psycopg
import pytest

from tests.support.directory import listing
from whodoes.catalog import Catalog, sqlite
from whodoes.catalog.properties import get_property, set_property
from whodoes.catalog.retry import Retry
from whodoes.errors import CatalogBusyError, UnavailableError
from whodoes.pipeline import crawl, matching

on_postgresql = pytest.mark.parametrize("work", ["postgresql"], indirect=True)


@on_postgresql
def test_a_frozen_server_is_an_error_and_a_slow_query_is_not(work, postgresql, monkeypatch):
    monkeypatch.setattr("whodoes.catalog.postgresql_watchdog.SILENT_SECONDS", 0.2)
    server = psutil.Process(postgresql.pid)

    def ask_while_frozen(catalog):
        with catalog.reading() as connection:
            connection.exec_driver_sql("SELECT pg_sleep(0.6)")
            backend = psutil.Process(connection.exec_driver_sql("SELECT pg_backend_pid()").scalar())
            try:
                server.suspend()
                backend.suspend()
                get_property(connection, "any")
            finally:
                server.resume()
                backend.resume()

    with Catalog(f"{work.db}?connect_timeout=2", create=True) as catalog:
        with pytest.raises(CatalogBusyError, match="stopped answering"):
            ask_while_frozen(catalog)
        with catalog.reading() as connection:
            assert get_property(connection, "any") is None


@on_postgresql
@pytest.mark.parametrize("in_a_batch", [False, True])
def test_a_writer_that_freezes_with_the_lock_loses_it(work, monkeypatch, caplog, in_a_batch):
    monkeypatch.setattr("whodoes.catalog.postgresql._SESSION", "SET lock_timeout = '0.3s'")
    monkeypatch.setattr("whodoes.catalog.postgresql.FROZEN_SECONDS", 0.5)
    monkeypatch.setattr("whodoes.catalog.retry.RETRY_SECONDS", 10)

    def write_beside():
        with catalog.committing() as connection:
            set_property(connection, "waiter", time.monotonic())

    def rows():
        yield ["first"]
        Retry()(write_beside)

    def freeze():
        with catalog.writing() as connection:
            set_property(connection, "frozen", 1)
            if in_a_batch:  # the server then counts the transaction as active, and not as idle
                cursor = connection.connection.cursor()
                with suppress(psycopg.OperationalError):
                    cursor.executemany("INSERT INTO properties (name) VALUES (%s)", rows())
            else:
                Retry()(write_beside)

    with Catalog(work.db, create=True) as catalog:
        started = time.monotonic()
        with pytest.raises(CatalogBusyError):
            freeze()
        [(name, written_at)] = work.sql("SELECT name, value FROM properties")
    assert (name, written_at > started + 0.5) == ("waiter", True)
    assert "had frozen" in caplog.text


def test_an_old_sqlite_is_refused_before_a_file_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    sqlite._check_library.cache_clear()
    with pytest.raises(UnavailableError, match=r"SQLite 3\.35 or later"):
        Catalog(tmp_path / "new.db", create=True)
    assert not (tmp_path / "new.db").exists()


@on_postgresql
def test_a_restart_as_a_crawl_begins_is_waited_out(serve, work, postgresql, monkeypatch):
    restarts = []

    def restart_in(module, name):
        step = getattr(module, name)

        def interrupted(*arguments):
            monkeypatch.setattr(module, name, step)
            postgresql.stop()
            restarts.append(threading.Timer(0.2, postgresql.start))
            restarts[-1].start()
            return step(*arguments)

        monkeypatch.setattr(module, name, interrupted)

    restart_in(matching, "store_ontology")
    restart_in(crawl, "start_run")
    assert work.crawl(serve({"/": listing([1, 2])})).counts.records == 2
    for restart in restarts:
        restart.join()
    assert (len(restarts), work.sql("SELECT count(*) FROM runs")) == (2, [(1,)])
