"""How the time and memory of `import` grow with the number of places in a file.

The places are generated in Overture's schema, and one in 20 is a branch of one chain. Each file is
imported by a new process, with the `transport` ontology and the `fast` matcher.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import parser, print_row

SYLLABLES = [a + b for a in "bcdfghklmnprstvz" for b in ("a", "e", "i", "o", "u", "an", "er", "ol")]
TRADES = [
    *("bakery", "beauty_salon", "car_dealer", "courier_service", "dentist", "freight_forwarder"),
    *("hardware_store", "hotel", "lawyer", "movers", "plumber", "restaurant", "taxi_service"),
]


def places(count: int) -> Iterator[dict[str, object]]:
    rng = random.Random(0)

    def word() -> str:
        return "".join(rng.choices(SYLLABLES, k=3)).title()

    towns = [word() for _ in range(2_000)]
    for number in range(count):
        trade, own = rng.choice(TRADES), word()
        is_branch = number % 20 == 0
        name = "Corner Coffee" if is_branch else f"{own} {trade.replace('_', ' ').title()}"
        address = {
            "freeform": f"{rng.randrange(1, 999)} {word()} Street",
            "locality": rng.choice(towns),
            "postcode": str(rng.randrange(10_000, 99_999)),
            "country": "US",
        }
        yield {
            "type": "Feature",
            "geometry": {
                "type": "Point",
                "coordinates": [rng.uniform(-120, -75), rng.uniform(30, 48)],
            },
            "properties": {
                "names": {"primary": name},
                "categories": {"primary": "cafe" if is_branch else trade},
                "addresses": [address],
                "phones": [f"+1212{2_000_000 + number}"],
                "websites": [f"https://{'cornercoffee' if is_branch else f'{own}{number}'}.com"],
                "sources": [{"dataset": "meta"}],
                "confidence": 0.9,
            },
        }


def measure(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "places.geojsonseq")
        with path.open("w") as file:
            file.writelines(f"{json.dumps(place)}\n" for place in places(count))
        options = ["--ontology", "transport", "--matcher", "fast", "--db", f"{folder}/places.db"]
        child = subprocess.Popen(
            [sys.executable, "-m", "whodoes", "import", path, *options], stdout=sys.stderr
        )
        _, status, used = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"The import of {count:,} places failed.")
    seconds, peak = used.ru_utime + used.ru_stime, used.ru_maxrss // 1024
    print_row(f"{count:,}", round(seconds), f"{1000 * seconds / count:.2f}", peak)


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("places", type=int, nargs="+")
    counts = command.parse_args().places
    print("| places | CPU, s | a place, ms | peak memory, MB |\n|--:|--:|--:|--:|")
    for each in counts:
        measure(each)
