"""Recall and precision of finding places by trade, on files of Overture and OpenStreetMap.

    python -m benchmarks.places.accuracy FOLDER [--set development] [--matcher fast] [--errors]

FOLDER holds files whose names start with "overture-" or "osm-". trades.toml says which categories
belong to each trade.
"""

import argparse
import re
import tomllib
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import mean

from whodoes import RawDocument, load_matcher
from whodoes.extract.api import stream_records
from whodoes.ontology import topic_ontology

SETS = ("development", "held_out", "reworded")
COLUMNS = ("recall", "precision", "recall, any", "precision, any")


def read_places(folder):
    files = sorted([*folder.glob("overture-*"), *folder.glob("osm-*")])
    for path in (path for path in files if ".truth" not in path.suffixes):
        document = RawDocument(b"", path.resolve().as_uri(), opener=lambda p=path: p.open("rb"))
        yield from (record for record in stream_records(document) if not record.closed)


def measure(places, found, pattern):
    """Count a place by its first category, and then by any of its categories."""
    for depth in (1, None):
        filed = [any(re.fullmatch(pattern, tag) for tag in x.tags[:depth]) for x in places]
        right = sum(one and other for one, other in zip(filed, found, strict=True))
        yield from (100 * right / sum(filed), 100 * right / max(1, sum(found)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", default="held_out", choices=SETS)
    parser.add_argument("--matcher", default="semantic")
    parser.add_argument("--as-text", action="store_true", help="classify places as any record")
    parser.add_argument("--errors", action="store_true", help="list the categories of errors")
    options = parser.parse_args()
    trades = tomllib.loads(Path(__file__).with_name("trades.toml").read_text())[options.set]
    places = list(read_places(options.folder))
    given = [replace(place, licences=()) for place in places] if options.as_text else places
    print(f"{len(places):,} places\n| trade | found | {' | '.join(COLUMNS)} |")
    rows = []
    for trade, pattern in trades.items():
        matcher = load_matcher(topic_ontology([trade]), options.matcher)
        found = [bool(answer.matched) for answer in matcher.classify(given, 1)]
        rows.append(list(measure(places, found, pattern)))
        print(f"| {trade} | {sum(found)} | {' | '.join(f'{x:.0f}' for x in rows[-1])} |")
        if options.errors:
            firsts = [(x.tags or ("",))[0] for x in places]
            pairs = zip(firsts, found, strict=True)
            wrong = (("-+"[hit] + x) for x, hit in pairs if hit != bool(re.fullmatch(pattern, x)))
            print("   ", Counter(wrong).most_common(8))
    print(f"| mean | | {' | '.join(f'{mean(x):.1f}' for x in zip(*rows, strict=True))} |")


if __name__ == "__main__":
    main()
