"""Measure `similar` and `cluster` on SAWSDL-TC3, and the groups on businesses with known trades."""

import csv
import json
import tarfile
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from scipy.stats import entropy

import whodoes
from benchmarks.common import data_folder, parser

DEPTH = 200


def records_of(db):
    return [hit.entry for hit in whodoes.find_similar(whodoes.Record("any"), db, limit=10**6)]


def rows_of(path):
    return [line.split("\t") for line in path.read_text().splitlines()]


def average_precision(home, db, query, relevant):
    path = home / "queries" / query
    [wanted] = whodoes.extract_page(path.read_bytes(), path.as_uri()).records
    files = {(home / "services" / name).as_uri() for name in relevant}
    hits = total = 0
    for rank, hit in enumerate(whodoes.find_similar(wanted, db, limit=DEPTH), 1):
        if hit.entry.record.url in files:
            hits += 1
            total += hits / rank
    return total / len(relevant)


def report_clusters(title, clusters, truth):
    cells = Counter((c.id, truth[member]) for c in clusters for member in c.record_ids)
    by_cluster, by_class, largest = Counter(), Counter(), Counter()
    for (cluster, known), count in cells.items():
        by_cluster[cluster] += count
        by_class[known] += count
        largest[cluster] = max(largest[cluster], count)
    ours, theirs, joint = (entropy(list(c.values())) for c in (by_cluster, by_class, cells))
    print(
        f"{title}: {len(clusters)} clusters of {cells.total()} records, "
        f"purity {100 * largest.total() / cells.total():.0f}, "
        f"NMI {200 * (ours + theirs - joint) / (ours + theirs):.0f}; "
        f"the largest class holds {100 * max(by_class.values()) / cells.total():.0f}%"
    )


def web_services(scratch):
    with tarfile.open(data_folder("apis") / "sawsdl-tc3.tar.xz") as archive:
        archive.extractall(scratch, filter="data")
    home, db = scratch / "sawsdl-tc3", scratch / "services.db"
    whodoes.import_pages([home / "services"], "transport", db, matcher="fast")
    relevant = defaultdict(set)
    for query, service, judged in rows_of(home / "relevance.tsv"):
        if judged == "1":
            relevant[query].add(service)
    precision = mean(average_precision(home, db, *pair) for pair in relevant.items())
    print(f"similar: mean average precision at {DEPTH} is {100 * precision:.1f}")
    # The few services that are in two domains count for the first.
    listed = reversed(rows_of(home / "domains.tsv"))
    domains = {(home / "services" / name).as_uri(): domain for name, domain in listed}
    truth = {entry.id: domains[entry.record.url] for entry in records_of(db)}
    report_clusters("nine groups", whodoes.cluster_catalog(db, groups=9), truth)
    report_clusters("default groups", whodoes.cluster_catalog(db), truth)
    report_clusters("near-duplicates", whodoes.cluster_catalog(db, duplicates=True), truth)


def businesses(scratch):
    lines = (
        (data_folder("labels") / "boston-naics" / "examples.jsonl").read_text("utf-8").splitlines()
    )
    examples = dict(enumerate(map(json.loads, lines)))
    table, db = scratch / "vendors.csv", scratch / "vendors.db"
    with table.open("w", encoding="utf-8", newline="") as file:
        rows = [(number, example["text"]) for number, example in examples.items()]
        csv.writer(file).writerows([("Name", "Description"), *rows])
    whodoes.import_pages([table], "transport", db, matcher="fast")
    truth = {e.id: examples[int(e.record.name)]["concepts"][0][:2] for e in records_of(db)}
    report_clusters("vendors by NAICS sector", whodoes.cluster_catalog(db), truth)


if __name__ == "__main__":
    parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for measure in (web_services, businesses):
            measure(Path(folder).resolve())
