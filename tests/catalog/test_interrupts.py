"""Ctrl-C at awkward moments."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from sqlalchemy import event

from whodoes.catalog import Catalog
from whodoes.catalog.properties import get_property, set_property


def test_an_interrupted_query_does_not_keep_the_write_lock(tmp_path):
    with Catalog(tmp_path / "a.db", create=True) as catalog:

        @event.listens_for(catalog.storage.reader, "do_execute")
        def interrupt(cursor, statement, parameters, _):
            if "sqlite_master" in statement:
                cursor.execute(statement, parameters)
                raise KeyboardInterrupt

        # The traceback keeps the unfinished cursor alive, as it does while a job cleans up.
        with pytest.raises(KeyboardInterrupt) as raised, catalog.writing() as connection:
            connection.exec_driver_sql("SELECT * FROM sqlite_master")
        with closing(sqlite3.connect(tmp_path / "a.db", timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")
            assert other.in_transaction
        assert raised.traceback


def test_cleaning_up_does_not_wait_for_a_transaction_that_ctrl_c_left_open(tmp_path, monkeypatch):
    monkeypatch.setattr("whodoes.catalog.sqlite.BUSY_SECONDS", 0)

    def interrupted_before_its_exit(catalog):
        block = catalog.writing()
        set_property(block.__enter__(), "half", "done")
        raise KeyboardInterrupt

    with Catalog(tmp_path / "a.db", create=True) as catalog:
        try:
            interrupted_before_its_exit(catalog)
        except KeyboardInterrupt:
            with catalog.committing() as connection:
                found = get_property(connection, "half")
    assert found is None


def test_ctrl_c_inside_a_finalizer_still_stops_the_command():
    script = """
import signal, time, whodoes.cli
from whodoes.__main__ import main

class Finalized:
    def __del__(self):
        raise KeyboardInterrupt

def job():
    Finalized()
    for _ in range(1000):
        time.sleep(0.02)

signal.signal(signal.SIGINT, signal.default_int_handler)
whodoes.cli.main = job
main()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (130, b"")
