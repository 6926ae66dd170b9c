"""CPU time and peak memory of each export format, at two sizes."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.common import parser
from benchmarks.providers.speed import adverts
from tests.support.filled_catalogs import add_records, new_catalog
from whodoes.catalog.positions import update_positions
from whodoes.catalog.providers import update_providers

SIZES = (3_000, 15_000)
FORMATS = ("jsonl", "csv", "xlsx", "report", "parquet", "geojson", "turtle")


def measure(db: Path, format_name: str) -> tuple[float, int]:
    command = ["export", "--all", "--by", "provider", "--db", db, "--format"]
    command += ["xlsx", "--report"] if format_name == "report" else [format_name]
    child = psutil.Popen([sys.executable, "-m", "whodoes", *command], stdout=subprocess.DEVNULL)
    seconds, peak = 0.0, 0
    while child.poll() is None:
        with suppress(psutil.Error):
            seconds, peak = sum(child.cpu_times()[:2]), max(peak, child.memory_info().rss >> 20)
        time.sleep(0.05)
    if child.returncode:
        sys.exit(f"The export as {format_name} failed.")
    return seconds, peak


def main() -> None:
    results = {name: [] for name in FORMATS}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder, new_catalog(Path(folder, "w.db")) as catalog:
            add_records(catalog, adverts(size, duplicates=True))
            update_providers(catalog)
            update_positions(catalog)
            for name in FORMATS:
                results[name].append(measure(catalog.path, name))
    print(f"| format | µs a record | MB at {SIZES[0]:,} | MB at {SIZES[1]:,} |\n|---|--:|--:|--:|")
    for name, ((short, small), (long, large)) in results.items():
        print(
            f"| {name} | {1e6 * (long - short) / (SIZES[1] - SIZES[0]):.0f} | {small} | {large} |"
        )


if __name__ == "__main__":
    parser(__doc__).parse_args()
    main()
