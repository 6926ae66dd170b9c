"""Choosing the records and the format."""

import logging
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

from whodoes.catalog import Catalog, Entry
from whodoes.catalog.entries import count_where, entries_where, is_live, is_matched
from whodoes.catalog.schema import records
from whodoes.errors import UsageError, unknown_name
from whodoes.export.csv import write_csv
from whodoes.export.jsonl import write_jsonl
from whodoes.files import replacing

log = logging.getLogger(__name__)

FORMATS: dict[str, Callable[[Iterable[Entry], BinaryIO], None]] = {
    "jsonl": write_jsonl,
    "csv": write_csv,
}


def export_catalog(
    target: str | Path | BinaryIO,
    db: str | Path = "whodoes.db",
    *,
    format_name: str | None = None,
    unmatched: bool = False,
) -> int:
    """Write the matched records, or all, and return their number.

    Unless it is named, the format follows a path's extension. A file appears only when complete.
    """
    path = Path(target) if isinstance(target, str | Path) else None
    name = (format_name or (path and path.suffix[1:]) or "jsonl").lower()
    if name not in FORMATS:
        raise unknown_name("format", name, FORMATS)
    wanted = is_live if unmatched else is_matched
    with Catalog(db) as catalog, catalog.reading() as connection:
        if path and path.exists() and path.samefile(catalog.path):
            raise UsageError(f"{path} is the catalog itself. Choose another name for the export.")
        if waiting := count_where(connection, is_live & records.c.to_classify):
            log.warning(
                "%s records still have provisional matches. To finish them, run the crawl again "
                "or `whodoes reclassify`.",
                f"{waiting:,}",
            )
        with (
            replacing(Path(target))
            if isinstance(target, str | Path)
            else nullcontext(target) as file
        ):
            FORMATS[name](entries_where(connection, wanted), file)
        return count_where(connection, wanted)
