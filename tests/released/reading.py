"""All that can be asked of a catalog, as plain values."""

import io
import json

from sqlalchemy import func, select

from whodoes import Filters, catalog_status, export_catalog
from whodoes.catalog import Catalog, schema
from whodoes.catalog.changes import list_changes
from whodoes.catalog.pages import all_pages
from whodoes.catalog.properties import stored_ontology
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
            "learned": [(each.concept_id, each.phrase) for each in list_learned(connection)],
        }
    found |= {by: exported(db, by) for by in ("record", "provider")}
    return json.loads(json.dumps(found | {"status": catalog_status(db).to_json()}))
