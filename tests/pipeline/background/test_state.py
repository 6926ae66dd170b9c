import sqlite3
from contextlib import closing

import pytest

from whodoes.errors import FileError
from whodoes.pipeline.workers.job_store import JobStore
from whodoes.web.access.store import AccountStore

OPENERS = {"jobs.db": JobStore, "accounts.db": lambda path: AccountStore(path.parent)}


def run(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.mark.parametrize("name", OPENERS)
def test_a_newer_format_is_refused_untouched(tmp_path, name):
    OPENERS[name](path := tmp_path / name).close()
    run(path, "PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(FileError, match=r"has format 99.*Upgrade whodoes"):
        OPENERS[name](path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", OPENERS)
def test_another_programs_file_is_refused_untouched(tmp_path, name):
    run(path := tmp_path / name, "CREATE TABLE invoices (id); PRAGMA user_version = 1")
    for content in (path.read_bytes(), b"No database at all, but some text. " * 9):
        path.write_bytes(content)
        with pytest.raises(FileError, match="Move it away"):
            OPENERS[name](path)
        assert path.read_bytes() == content
