"""Time importing, ranking and clustering a generated table of businesses, on Linux."""

import csv
import random
import resource
import tempfile
import time
from pathlib import Path

from sqlalchemy import insert

import whodoes
from benchmarks.common import parser
from whodoes.catalog import Catalog
from whodoes.catalog.runs import start_run
from whodoes.catalog.schema import records
from whodoes.crawl.ids import register_host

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
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(
        f"{title}: {time.process_time() - started:.1f} s of CPU, {peak:.0f} MB so far", flush=True
    )
    return result


def importing(folder, count):
    table, db = folder / "businesses.csv", folder / "businesses.db"
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("Company", "Services", "Phone", "Address"), *rows(count)])

    def load():
        return whodoes.import_pages([table], "transport", db, matcher="fast").counts.records

    print(measure("import, with every stage", load), "new records")
    with table.open("a", encoding="utf-8") as file:
        file.write("Latecomer Couriers,Same-day parcels,,\n")
    print(measure("import with a row added", load), "new records")


def comparing(folder, count):
    db = folder / "businesses.db"
    with Catalog(db, create=True) as catalog, catalog.writing() as connection:
        site_id, _ = register_host(connection, folder.as_uri())
        place = {"site_id": site_id, "first_run_id": start_run(connection, "import", {})}
        fields = ({"name": name, "descriptions": [text]} for name, text, *_ in rows(count))
        connection.execute(
            insert(records), [place | {"name": f["name"], "fields": f} for f in fields]
        )
    measure("similar", lambda: whodoes.find_similar(2, db))
    print(len(measure("groups", lambda: whodoes.cluster_catalog(db))), "clusters")
    twins = measure("near-duplicates", lambda: whodoes.cluster_catalog(db, duplicates=True))
    print(len(twins), "clusters")


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("part", choices=("import", "compare"))
    command.add_argument(
        "rows",
        nargs="?",
        type=int,
        default=100_000,
        help="businesses in the table (default: %(default)s)",
    )
    given = command.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        {"import": importing, "compare": comparing}[given.part](Path(scratch), given.rows)
