"""A plain crawl, search and export import nothing from `whodoes.research`."""

import subprocess
import sys

from tests.support.directory import COLD, card, listing

# Ends the process at the first such import, where no `except` can hide it, and shows the chain.
WATCH = """
import os, sys, traceback

class Watch:
    def find_spec(self, name, path, target=None):
        if name == "whodoes.research":
            ours = [frame for frame in traceback.extract_stack() if "whodoes" in frame.filename]
            print("research is imported by:", *traceback.format_list(ours), file=sys.stderr)
            sys.stderr.flush()
            os._exit(3)

sys.meta_path.insert(0, Watch())
"""
LIBRARY = """
import whodoes
whodoes.run_crawl(sys.argv[1], "transport", settings=whodoes.CrawlSettings(delay=0))
print(*(entry.record.name for entry in whodoes.search_catalog("refrigerated freight")))
whodoes.export_catalog("list.xlsx", by="provider")
"""
COMMAND = "import runpy; runpy.run_module('whodoes', run_name='__main__')"


def watched(folder, program, *arguments):
    command = [sys.executable, "-c", WATCH + program, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


def directory(serve):
    return serve({"/": listing([card(number, COLD) for number in range(4)])}).url


def test_the_library_does_not_import_it(serve, tmp_path):
    done = watched(tmp_path, LIBRARY, directory(serve))
    assert done.returncode == 0, done.stderr
    assert "Amber Arch" in done.stdout


def test_the_commands_do_not_import_it(serve, tmp_path):
    crawl = ["crawl", directory(serve), "--ontology=transport", "--matcher=fast", "--delay=0"]
    for arguments in (crawl, ["search", "refrigerated freight"], ["export"]):
        done = watched(tmp_path, COMMAND, *arguments)
        assert done.returncode == 0, done.stderr
    assert "Amber Arch" in done.stdout


def test_the_watch_notices_an_import(tmp_path):
    done = watched(tmp_path, "from whodoes import TeamSettings")
    assert done.returncode == 3
    assert "research is imported by" in done.stderr
