import subprocess
import sys
from pathlib import Path

import whodoes


def test_every_public_name_can_be_imported():
    assert all(getattr(whodoes, name).__module__.startswith("whodoes.") for name in whodoes.__all__)


def test_the_command_line_starts_without_the_heavy_libraries():
    script = (
        "import sys, typer, whodoes.cli\n"
        "list(typer.main.get_command(whodoes.cli.app).commands.values())\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "whodoes.cli.crawl" in loaded.split()
    assert {"aiohttp", "numpy", "onnxruntime", "selectolax", "sqlalchemy"}.isdisjoint(
        loaded.split()
    )


def test_one_value_does_for_several_and_text_for_a_path():
    loose = whodoes.CrawlSettings(allow="/members/", deny=["*"], rules="a.toml", replay="a.warc")
    assert loose == whodoes.CrawlSettings(
        allow=("/members/",), deny=("*",), rules=Path("a.toml"), replay=(Path("a.warc"),)
    )
