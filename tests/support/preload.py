"""What nearly every command loads. The fork server imports this once, for all its children.

Nothing here may start a thread, keep a file open, or read a variable that a test sets.
"""

import gc
from contextlib import redirect_stdout
from importlib import import_module

from tests.support.directory import TRADES, listing
from whodoes import extract_page, load_matcher
from whodoes.cli import app
from whodoes.pipeline.process_tuning import collect_rarely

_MODULES = (
    "pytest",  # each child imports the parent's main module again
    "rich.console",
    "rich.progress",
    "rich.table",
    "sqlalchemy.dialects.sqlite",
    "tests.support.command",
    "whodoes.catalog.sqlite",
    "whodoes.export",
    "whodoes.pipeline.crawl",
    "whodoes.pipeline.reclassifying",
)

collect_rarely()
for name in _MODULES:
    import_module(name)
with redirect_stdout(None):  # Typer imports its validators when it first parses an option
    app(["--help"], standalone_mode=False)  # which imports every command
    app(["--version"], standalone_mode=False)
load_matcher(TRADES, "fast").classify(extract_page(listing([0, 1]), "http://localhost/").records)
gc.freeze()
