import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.script import ScriptDirectory

from tests.support.directory import listing
from whodoes.catalog import Catalog, schema
from whodoes.catalog.upgrade import MIGRATIONS, upgrade
from whodoes.errors import CatalogError


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def other_database(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE recipes (name)")


def newer_catalog(path):
    Catalog(path, create=True).close()
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE catalog_format SET version_num = '99'")


@pytest.mark.parametrize("create", [False, True])
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_text("name,phone\n" * 100), "not a whodoes catalog"),
        (other_database, "not a whodoes catalog"),
        (newer_catalog, "format 99, from a newer whodoes"),
    ],
)
def test_a_foreign_file_is_refused_and_left_as_it_was(tmp_path, make, message, create):
    make(tmp_path / "x.db")
    before = snapshot(tmp_path)
    with pytest.raises(CatalogError, match=message):
        Catalog(tmp_path / "x.db", create=create)
    assert snapshot(tmp_path) == before


def test_only_a_writing_command_makes_a_catalog(tmp_path):
    with pytest.raises(CatalogError, match="no catalog"):
        Catalog(tmp_path / "x.db")
    with pytest.raises(CatalogError, match="folder"):
        Catalog(tmp_path / "missing" / "x.db", create=True)
    assert snapshot(tmp_path) == {}


def test_odd_characters_in_a_path_are_only_a_name(tmp_path):
    Catalog(tmp_path / "50% #1 é.db", create=True).close()
    assert list(snapshot(tmp_path)) == ["50% #1 é.db"]


def test_the_format_is_the_newest_migration():
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == str(schema.FORMAT)


@pytest.fixture
def migrate(serve, work, tmp_path):
    """Crawl a catalog, then run one more migration with the given body on it."""
    work.crawl(serve({"/": listing([0, 1])}))

    def run(body):
        scripts = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
        (scripts / "versions" / "next.py").write_text(
            "from alembic import op\nimport sqlalchemy as sa\n"
            f"revision, down_revision = '{schema.FORMAT + 1}', '{schema.FORMAT}'\n"
            f"def upgrade():\n    {body}\n"
        )
        upgrade(work.db, scripts)

    return run


@pytest.mark.sqlite
def test_a_migration_that_rebuilds_a_table_keeps_its_children_and_a_backup(migrate, work, tmp_path):
    records = work.records()
    work.db.chmod(0o600)
    mode = work.db.stat().st_mode
    migrate(
        "with op.batch_alter_table('records', recreate='always') as table:\n"
        "        table.add_column(sa.Column('note', sa.Text))"
    )
    assert work.sql("SELECT version_num FROM catalog_format") == [(str(schema.FORMAT + 1),)]
    assert work.sql("SELECT count(*), max(note) FROM records JOIN matches ON id = record_id") == [
        (2, None)
    ]
    upgrade(work.db, tmp_path / "migrations")  # as a second process would, which had to wait
    [work.db] = tmp_path.glob("*.backup")
    assert work.db.stat().st_mode == mode
    assert work.records() == records
    assert work.sql("PRAGMA journal_mode") == [("wal",)]  # or a reader would block every writer


def test_a_migration_that_loses_rows_is_undone(migrate, work):
    records = work.records()
    with pytest.raises(CatalogError, match="matches"):
        migrate("op.execute('DELETE FROM matches')")
    assert work.records() == records
    assert list(work.folder.glob("*.backup")) == []
