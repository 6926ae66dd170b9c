"""Measuring the stages after a crawl, and filling a catalog for them by copying a small one."""

import resource
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import patch

from benchmarks.crawling.generated_site import SYLLABLES
from benchmarks.crawling.small_pages import DIRECTORY, NAME_MARK, PHONE_MARK

STAGES = {
    "settling": "stages._settle",
    "judging sites": "stages._judge",
    "classifying": "stages.classify",
    "learning phrases": "stages._learn",
    "merging": "stages.update_providers",
    "positions": "stages._locate",
    "PageRank": "stages.rank_pages",
    "indexing, with qualifications": "stages.update_index",
    "the summary": "summary.summarise",
    "redacting": "matching._redact",
}
_COPIED = (
    *("sites", "hosts", "boundaries", "urls", "pages", "page_evidence"),
    *("records", "record_keys", "sightings", "matches"),
)


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


@contextmanager
def timed_stages(clock: Callable[[], float] = time.process_time) -> Iterator[Counter[str]]:
    """Add up the seconds of each stage that runs within the block."""
    spent: Counter[str] = Counter()

    def timed(name: str, stage):
        def run(*arguments, **options):
            spent[name] -= clock()
            try:
                return stage(*arguments, **options)
            finally:
                spent[name] += clock()

        return run

    with ExitStack() as stack:
        for name, place in STAGES.items():
            target = f"whodoes.pipeline.{place}"
            stack.enter_context(patch(target, timed(name, resolve_name(target))))
        yield spent


def multiply(db: Path, times: int) -> None:
    """Repeat all that a crawl of `small_pages` has stored, with other names, streets and phones.

    The copies of companies are sites and seeds of their own. The directory stays one site.
    """
    with closing(sqlite3.connect(db)) as connection:
        connection.execute("PRAGMA journal_mode = OFF")
        [[step]] = connection.execute("SELECT max(seq) FROM sqlite_sequence")
        [ids] = connection.execute("SELECT site_id, id FROM hosts WHERE name = ?", [DIRECTORY])
        given = {"step": step, "site_id": ids[0], "host_id": ids[1]}
        statements = [_copying(connection, table) for table in _COPIED]
        for copy in range(1, times):
            word, digits = SYLLABLES[copy % 96] + SYLLABLES[copy // 96], f"+614{copy:03}"
            for statement in statements:
                values = {
                    "shift": copy * step,
                    "word": word,
                    "title": word.title(),
                    "digits": digits,
                }
                connection.execute(statement, given | values)
        seeds = "SELECT json_group_array(url) FROM urls WHERE depth = 0"
        connection.execute(f"UPDATE runs SET settings = json_set(settings, '$.seeds', ({seeds}))")
        connection.commit()
        connection.execute("PRAGMA journal_mode = WAL")


def _copying(connection: sqlite3.Connection, table: str) -> str:
    def copied(name: str, kind: str) -> str:
        if name in ("site_id", "host_id"):
            return f"iif({name} = :{name}, {name}, {name} + :shift)"
        if name in ("id", "record_id", "page_id", "parent_id"):
            return f"{name} + :shift"
        if kind in ("TEXT", "JSON"):
            named = f"replace(replace({name}, '{NAME_MARK}', :word), '{NAME_MARK.title()}', :title)"
            return f"replace({named}, '{PHONE_MARK}', :digits)"
        return "random()" if name == "key" else name

    columns = {row[1]: row[2] for row in connection.execute(f"PRAGMA table_info({table})")}
    own = next(name for name in ("id", "page_id", "record_id", "site_id") if name in columns)
    directory = {"sites": "id", "hosts": "site_id", "boundaries": "site_id"}.get(table)
    return (
        f"INSERT INTO {table} SELECT {', '.join(copied(*each) for each in columns.items())} "
        f"FROM {table} WHERE {own} <= :step" + (f" AND {directory} != :site_id" * bool(directory))
    )
