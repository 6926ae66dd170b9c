import subprocess
import sys

import whodoes


def test_every_public_name_can_be_imported():
    assert all(getattr(whodoes, name).__module__.startswith("whodoes.") for name in whodoes.__all__)


def test_the_command_line_starts_without_the_heavy_libraries():
    script = "import sys, whodoes.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "whodoes.cli.crawl" in loaded.split()
    assert {"aiohttp", "numpy", "onnxruntime", "selectolax", "sqlalchemy"}.isdisjoint(
        loaded.split()
    )
