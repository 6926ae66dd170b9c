"""Removing forgotten businesses from the web app's jobs: their titles, notes, results and log."""

import shutil
from pathlib import Path
from typing import Any

from sqlalchemy import delete, select, update

from whodoes.catalog import Catalog
from whodoes.catalog.forgotten import Forgotten
from whodoes.catalog.schema import sites
from whodoes.catalog.serialization import to_json
from whodoes.catalog.traces import REMOVED, Traces
from whodoes.pipeline.workers.job_store import ENRICHED, JobStore, drafts, jobs


def redact_jobs(catalog: Catalog, path: Path) -> None:
    """Redact the job store at this path, if there is one."""
    if not path.exists():
        return
    shutil.rmtree(path.with_name(ENRICHED), ignore_errors=True)  # they quote the businesses' sites
    with catalog.reading() as connection:
        forgotten = Forgotten(connection)
        site_ids = connection.scalars(select(sites.c.id)).all()
    if not forgotten.has_traces:
        return
    traces = Traces(forgotten, also_on=site_ids)
    with JobStore(path) as store:
        with store.writing() as connection:
            texts = jobs.c["title", "notes", "error", "result"]
            for row in connection.execute(select(jobs.c.id, *texts)).all():
                if (new := _redacted(traces, row._asdict())) != row._asdict():
                    connection.execute(update(jobs).where(jobs.c.id == row.id).values(new))
            for row in connection.execute(select(drafts)).all():
                if traces.in_text(to_json(row.content)):  # an induced ontology quotes records
                    connection.execute(delete(drafts).where(drafts.c.id == row.id))
        with store.reading() as connection:
            for statement in ("VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"):
                connection.connection.cursor().execute(statement)
        if store.log_path.exists():
            log = store.log_path.read_text("utf-8", errors="replace")
            if (cleaned := _redacted(traces, log)) != log:
                store.log_path.write_text(cleaned, "utf-8")


def _redacted(traces: Traces, value: Any) -> Any:
    """Unlike a record, a result has no fields that are exempt, and it keeps its shape."""
    if isinstance(value, dict):
        return {key: _redacted(traces, each) for key, each in value.items()}
    if isinstance(value, list):
        return [_redacted(traces, each) for each in value]
    new = traces.redacted(value)
    return REMOVED if new is None and value is not None else new
