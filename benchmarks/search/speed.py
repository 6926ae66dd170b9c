"""Time indexing and queries on a generated catalog.

FILE is made if it does not exist. Every record is in one trade, so that a word such as "freight"
is in a large share of them: the hard case for a text index.
"""

import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.common import parser
from benchmarks.search.copies import multiply
from tests.support.filled_catalogs import fill
from whodoes.catalog import Catalog
from whodoes.catalog.positions import update_positions
from whodoes.model import Address, Match, Record
from whodoes.ontology import load_ontology
from whodoes.search import Filters, Searcher
from whodoes.search.index import update_index

ONTOLOGY = load_ontology("transport")
PATTER = (
    "Family owned and operated",
    "Fast and reliable service",
    "Fully insured",
    "Call us for a free quote",
    "Local and interstate transport",
    "Freight services across the country",
)


def coined(rng: random.Random, number: int) -> list[str]:
    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    return ["".join(rng.choices(syllables, k=rng.randint(3, 4))).title() for _ in range(number)]


TOWNS, SURNAMES = coined(random.Random(1), 2000), coined(random.Random(2), 50_000)
CENTRES = np.random.default_rng(0).uniform((50, -5), (56, 2), (len(TOWNS), 2)).tolist()
"""The towns fill an area as large as Britain. The records of one in twenty have no position."""


def generate(number: int) -> Iterator[tuple[Record, list[Match]]]:
    rng = random.Random(0)
    for _ in range(number):
        leaves = rng.sample(ONTOLOGY.leaves, rng.choice((1, 1, 2)))
        offers = [rng.choice(leaf.descriptions) for leaf in leaves * 2]
        town = TOWNS[n := int(len(TOWNS) * rng.random() ** 3)]
        north, east = CENTRES[n]
        record = Record(
            f"{rng.choice(SURNAMES)} {rng.choice(('Transport', 'Logistics', 'Group', 'Bros'))}",
            descriptions=(". ".join([*offers, *rng.sample(PATTER, 2)]),),
            address=Address(f"{rng.randint(1, 400)} {rng.choice(TOWNS)} Road, {town}", town),
            phones=(f"+612555{rng.randrange(10**5):05}",),
            latitude=north + rng.gauss(0, 0.03) if n % 20 != 19 else None,
            longitude=east + rng.gauss(0, 0.05),
        )
        yield record, [Match(c.id, c.label, rng.uniform(0.5, 1), "fast") for c in leaves]


def queries() -> dict[str, list[tuple[str, Filters]]]:
    rng, plain = random.Random(3), Filters()
    concepts, leaves = rng.sample(list(ONTOLOGY), 30), rng.sample(ONTOLOGY.leaves, 30)
    common = ("transport", "freight services", "local freight transport service", "road logistics")
    return {
        "a concept's label": [(c.label, plain) for c in concepts],
        "a phrase and a town": [
            (f"{c.descriptions[0]} {rng.choice(TOWNS)}", plain) for c in leaves
        ],
        "a name": [(f"{rng.choice(SURNAMES)} Logistics", plain) for _ in range(10)],
        "a typo": [(c.label[:2] + c.label[3:], plain) for c in leaves[:10]],
        "the commonest words": [(text, plain) for text in common],
        "with filters": [
            (c.label, Filters(concepts=c.parents, place=rng.choice(TOWNS[:20]), min_score=0.6))
            for c in leaves[:16]
        ],
        "near a place": [
            (text, Filters(near="{:.4f},{:.4f}".format(*rng.choice(CENTRES[:20])), within=within))
            for text in ("", *common[:2], *(c.label for c in leaves[:4]))
            for within in ("5km", "50km", "1000km")
        ],
    }


def cpu(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start


def main(number: int, path: Path, copies: int) -> None:
    is_new = not path.exists()
    with Catalog(path, create=True) as catalog:
        searcher = Searcher(catalog)
        if is_new:
            fill(catalog, ONTOLOGY, generate(number))
            print(
                f"position stage: {cpu(update_positions, catalog) / number * 1e6:.0f} µs a record"
            )
            print(f"index stage: {cpu(update_index, catalog) / number * 1e6:.0f} µs a record")
            print(f"first search: {cpu(searcher.records, 'x') / number * 1e6:.0f} µs a record")
            multiply(catalog, copies)
        searcher.records("wraming up", counts=True)
        times = {
            kind: [1000 * cpu(searcher.records, *query, counts=True) for query in group]
            for kind, group in queries().items()
        }
        times["providers near a place"] = [
            1000 * cpu(searcher.providers, *query, counts=True)
            for query in queries()["near a place"]
        ]
    times["all"] = [taken for group in times.values() for taken in group]
    for kind, taken in times.items():
        median, slow = np.percentile(taken, (50, 95))
        print(f"{kind}: median {median:.0f} ms, 95th percentile {slow:.0f} ms")
    before = os.times()
    command = [sys.executable, "-m", "whodoes", "search", "cold chain", "--db", str(path)]
    subprocess.run(command, check=True, capture_output=True)
    print(f"the whole command: {sum(os.times()[2:4]) - sum(before[2:4]):.2f} s")


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("records", type=int, metavar="RECORDS")
    command.add_argument("file", type=Path, metavar="FILE")
    command.add_argument("--copies", type=int, default=1, help="repeat the records so often")
    given = command.parse_args()
    main(given.records, given.file, given.copies)
