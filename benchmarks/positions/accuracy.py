"""How near the gazetteer puts real places to their own coordinates, which it is not shown.

It takes each place in files/ that has coordinates and names a town, and prints percentages of them.
"""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from benchmarks.common import data_folder, parser, print_row
from whodoes.extract import extract
from whodoes.geo import km_between
from whodoes.geo.clues import Clues
from whodoes.geo.geocoding import geocode
from whodoes.model import Address, Record
from whodoes.model.position import Position

Lists = dict[str, list[Record]]


def read_lists() -> Lists:
    logging.disable()
    lists = {}
    for path in sorted(data_folder("files").iterdir()):
        if not path.name.endswith((".truth.json", ".pdf")):
            records = extract(path.read_bytes(), path.as_uri()).records
            lists[path.name] = [r for r in records if r.address and r.latitude is not None]
    return lists


def errors(
    records: list[Record], written: Callable[[Address], Address] = lambda a: a, alone: bool = False
) -> Iterator[float | None]:
    """Yield how many kilometres off each place is put, or None if it gets no position."""
    clues = [Clues.of(record, written(record.address), record.phones) for record in records]
    found = [geocode([one])[0] for one in clues] if alone else geocode(clues)
    for record, position in zip(records, found, strict=True):
        if record.address.locality:
            yield position and km_between(position, Position(record.latitude, record.longitude))


def bare(address: Address) -> Address:
    """As a local directory writes it."""
    text = ", ".join(filter(None, (address.locality, address.postcode)))
    return replace(address, text=text, region=None, country=None)


def names_a_state(record: Record) -> bool:
    """Open data often gives a whole department as the town, which no gazetteer can place."""
    return any(not area.km for area in Clues(record.address).named_areas)


def report(name: str, found: list[float | None]) -> None:
    known = [km for km in found if km is not None]
    counts = sum(km <= 15 for km in known), sum(km > 100 for km in known), len(found) - len(known)
    print_row(name, f"{len(found):,}", *(100 * count / len(found) for count in counts))


def main(lists: Lists) -> None:
    print_row("", "places", "within 15 km", "over 100 km", "no position")
    started, everything = time.process_time(), []
    for name, records in lists.items():
        if found := list(errors(records)):
            report(name, found)
            everything += found
    report("all", everything)
    took = time.process_time() - started
    records = [r for records in lists.values() for r in records if r.address.locality]
    pairs = zip(records, everything, strict=True)
    report("whose town is no state's name", [km for r, km in pairs if not names_a_state(r)])
    for name, options in {
        "each without its list": {"alone": True},
        "without street, region and country": {"written": bare},
    }.items():
        report(name, [km for records in lists.values() for km in errors(records, **options)])
    print(f"\n{took / sum(map(len, lists.values())) * 1e6:.0f} µs an address")


if __name__ == "__main__":
    parser(__doc__).parse_args()
    main(read_lists())
