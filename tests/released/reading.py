"""All that can be asked of a catalog, and all that its database holds, as plain values."""

import io
import json
from contextlib import contextmanager
from dataclasses import asdict
from operator import itemgetter

from sqlalchemy import MetaData, func, inspect, select

from whodoes import Filters, catalog_status, export_catalog
from whodoes.catalog import Catalog, schema
from whodoes.catalog.changes import list_changes
from whodoes.catalog.pages import all_pages
from whodoes.catalog.properties import earlier_ontologies, stored_ontology
from whodoes.catalog.storage import open_storage
from whodoes.review.history import read_history
from whodoes.review.learned import list_learned


def exported(db, by):
    file = io.BytesIO()
    export_catalog(file, db, by=by, filters=Filters(include_unmatched=True))
    return [json.loads(line) for line in file.getvalue().splitlines()]


def row_counts(connection):
    return {
        name: connection.scalar(select(func.count()).select_from(table))
        for name, table in schema.metadata.tables.items()
    }


def read_whole(db):
    with Catalog(db) as catalog, catalog.reading() as connection:
        found = {
            "rows": row_counts(connection),
            "concepts": [(c.id, c.label, c.parents) for c in stored_ontology(connection)],
            "pages": [(page.url, len(page.text), len(page.body)) for page in all_pages(connection)],
            "changes": [change.to_json() for change in list_changes(connection)],
            "history": list(map(asdict, read_history(connection)[0])),
            "ontologies": [each.name for each in earlier_ontologies(connection)],
            "learned": [(each.concept_id, each.phrase) for each in list_learned(connection)],
        }
    found |= {by: exported(db, by) for by in ("record", "provider")}
    return json.loads(json.dumps(found | {"status": catalog_status(db).to_json()}))


@contextmanager
def _as_it_is(db):
    """Connect without opening it as a catalog, which would upgrade it."""
    engine = open_storage(db).reader
    try:
        with engine.connect() as connection:
            yield connection
    finally:
        engine.dispose()


def stored_rows(db):
    """Return each table's rows by their keys. The text indexes differ between the databases."""
    with _as_it_is(db) as connection:
        (found := MetaData()).reflect(connection, only=lambda name, _: "_index" not in name)
        return {
            name: {
                tuple(row[key.name] for key in table.primary_key): dict(row)
                for row in connection.execute(select(table)).mappings()
            }
            for name, table in found.tables.items()
        }


def layout(db):
    """Return each table's columns in their order, with its keys and indexes."""
    with _as_it_is(db) as connection:
        look = inspect(connection)
        parts = look.get_foreign_keys, look.get_unique_constraints, look.get_indexes
        found = {
            table: [
                [_plain(column) for column in look.get_columns(table)],
                look.get_pk_constraint(table),
                *(sorted(map(_plain, part(table)), key=itemgetter("name")) for part in parts),
            ]
            for table in look.get_table_names()
        }
        if connection.dialect.name == "sqlite":  # these cannot be reflected
            for table, text in connection.exec_driver_sql("SELECT name, sql FROM sqlite_master"):
                if table in found:
                    found[table] += ["AUTOINCREMENT" in text, "WITHOUT ROWID" in text]
        return found


def _plain(value):
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return str(value)
