"""A plain crawl, search and export import nothing from `whodoes.research`."""

import subprocess
import sys

from tests.support.directory import COLD, card, listing

# The watch ends the process at the first such import, where no `except` can hide it.
PROGRAM = """
import os, sys, traceback

class Watch:
    def find_spec(self, name, path, target=None):
        if name == "whodoes.research":
            ours = [frame for frame in traceback.extract_stack() if "whodoes" in frame.filename]
            print("research is imported by:", *traceback.format_list(ours), flush=True)
            os._exit(3)

sys.meta_path.insert(0, Watch())

import whodoes
from whodoes.cli import app

crawl = ["crawl", sys.argv[1], "--ontology=transport", "--delay=0"]
for arguments in (crawl, ["search", "refrigerated freight"], ["export"]):
    app(arguments, obj=arguments, standalone_mode=False)
whodoes.run_crawl(sys.argv[1], matcher="fast", settings=whodoes.CrawlSettings(delay=0))
whodoes.export_catalog("list.xlsx", by="provider")
print("Found", whodoes.search_catalog("Amber Arch")[0].record.name, flush=True)
whodoes.TeamSettings
"""


def test_neither_the_commands_nor_the_library_import_it_until_it_is_asked_for(serve, tmp_path):
    site = serve({"/": listing([card(number, COLD) for number in range(4)])})
    command = [sys.executable, "-c", PROGRAM, site.url]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert "Found Amber Arch" in done.stdout, done.stdout + done.stderr
    assert done.returncode == 3
