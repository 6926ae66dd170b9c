"""Precision and recall of the list of transport providers that the demo site exports.

A row is right if it is the first of a business that has a transport concept. Misses are listed.
"""

import io
import json
import tempfile
from pathlib import Path

from benchmarks.common import parser
from whodoes import CrawlSettings, export_catalog, run_crawl
from whodoes.demo import build_site, serve
from whodoes.search import Filters


def exported(db: Path, *, unmatched: bool) -> list[dict]:
    file = io.BytesIO()
    export_catalog(file, db, by="provider", filters=Filters(include_unmatched=unmatched))
    return [json.loads(line) for line in file.getvalue().splitlines()]


def report(db: Path) -> None:
    businesses = {business.name: business for business in build_site().businesses}
    wanted = {name for name, business in businesses.items() if business.ontology == "transport"}
    rows, right = exported(db, unmatched=False), set()
    for row in rows:
        name, best = row["name"], row["concepts"][0]
        if {source["name"] for source in row["sources"]} != {name} or name not in businesses:
            print(f"wrong merge or name: {name}")
        elif name in right:
            print(f"not merged: {name}")
        elif name not in wanted:
            print(f"wrongly matched: {name} ({best['label']} {best['score']:.2f})")
        else:
            right.add(name)
    extracted = {row["name"] for row in exported(db, unmatched=True)}
    for name in sorted(wanted - right):
        print(f"{'not matched' if name in extracted else 'not extracted'}: {name}")
    print(f"precision {len(right) / len(rows):.1%} of {len(rows)} rows")
    print(f"recall {len(right) / len(wanted):.1%} of {len(wanted)} businesses")


def main(catalog: Path | None) -> None:
    if catalog:
        report(catalog)
        return
    with tempfile.TemporaryDirectory() as folder, serve(build_site()) as url:
        run_crawl(url, "transport", Path(folder, "demo.db"), settings=CrawlSettings(delay=0))
        report(Path(folder, "demo.db"))


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("catalog", nargs="?", type=Path, help="of the demo (default: crawl it)")
    main(command.parse_args().catalog)
