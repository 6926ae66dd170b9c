"""Time importing, ranking and clustering a generated table of businesses, in CPU seconds.

Usage: python benchmarks/services_scale.py [ROWS]
"""

import csv
import random
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import whodoes

ENDINGS = ["Transport", "Logistics", "Freight", "& Sons", "Group", "Services Ltd", "Pty Ltd"]


def rows(count):
    """One row in twenty is a branch of the same chain."""
    choose = random.Random(0)
    offers = [text for leaf in whodoes.load_ontology("transport") for text in leaf.descriptions]
    syllables = [first + second for first in "bdfgklmnprstvw" for second in "aeiou"]
    for number in range(count):
        word = "".join(choose.choices(syllables, k=3)).title()
        name = f"{word} {choose.choice(ENDINGS)}" if number % 20 else "Parcel Point"
        description = ", ".join(choose.sample(offers, 3))
        yield name, description, f"+61 8 9{number:07}", f"{number + 1} High Street, Perth WA 6000"


def measure(title, job):
    started = time.process_time()
    result = job()
    print(f"{title}: {time.process_time() - started:.1f} s", flush=True)
    return result


def main(folder, count):
    table, db = folder / "businesses.csv", folder / "businesses.db"
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("Company", "Services", "Phone", "Address"), *rows(count)])

    def load():
        return whodoes.import_pages([table], "transport", db, matcher="fast").counts.records

    print(measure("import, with every stage", load), "new records")
    with table.open("a", encoding="utf-8") as file:
        file.write("Latecomer Couriers,Same-day parcels,,\n")
    print(measure("import with a row added", load), "new records")
    measure("similar", lambda: whodoes.find_similar(2, db))
    for title, duplicates in (("groups", False), ("near-duplicates", True)):
        measure(title, lambda kind=duplicates: whodoes.cluster_catalog(db, duplicates=kind))
        tracemalloc.start()
        found = whodoes.cluster_catalog(db, duplicates=duplicates)
        print(f"{len(found)} clusters; {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB at most")
        tracemalloc.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 100_000)
