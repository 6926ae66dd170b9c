"""Ctrl-C in the middle of a statement."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event

from whodoes.catalog import Catalog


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
