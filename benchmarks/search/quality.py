"""nDCG@10 of search against plain BM25, on the labelled sets.

Each set becomes a catalog, classified by the default matcher, which never sees the labels. The
queries are its 50 most used concepts: every other one by its label, and the rest reworded. A record
is relevant if people put it in that concept or below it.
"""

import sqlite3
import tempfile
import tomllib
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from math import log2
from pathlib import Path
from statistics import fmean

from benchmarks.classification.labelled_sets import SCORED, labelled, records
from benchmarks.common import parser, print_row
from tests.support.filled_catalogs import fill
from whodoes.catalog import Catalog
from whodoes.classify import MatcherSettings, load_matcher
from whodoes.search import Filters, Searcher
from whodoes.search.words import key_words

MAX_RECORDS, QUERIES = 3000, 50
REWORDED = tomllib.loads(Path(__file__).with_name("rewordings.toml").read_text("utf-8"))

Search = Callable[[str], Sequence[int]]
Queries = list[tuple[str, set[int]]]


def ndcg(found: Sequence[int], relevant: Collection[int]) -> float:
    ideal = sum(1 / log2(rank + 2) for rank in range(min(10, len(relevant))))
    return sum(1 / log2(rank + 2) for rank, key in enumerate(found[:10]) if key in relevant) / ideal


def build(name: str, catalog: Catalog) -> None:
    data = labelled(name)
    texts = records(data.examples[:MAX_RECORDS])
    answers = load_matcher(data.ontology, MatcherSettings()).classify(texts)
    fill(catalog, data.ontology, zip(texts, (answer.matched for answer in answers), strict=True))


def queries(name: str) -> tuple[Queries, Queries]:
    data = labelled(name)
    examples = data.examples[:MAX_RECORDS]
    uses = Counter(key for example in examples for key in example.concepts if key in data.ontology)
    chosen = sorted(uses, key=lambda key: (-uses[key], key))[:QUERIES]

    def members(concept_id: str) -> set[int]:
        inside = {concept_id, *(concept.id for concept in data.ontology.descendants(concept_id))}
        return {n for n, example in enumerate(examples, 1) if inside & set(example.concepts)}

    return (
        [(data.ontology[key].label, members(key)) for key in chosen[::2]],
        [(REWORDED[name][key], members(key)) for key in chosen[1::2]],
    )


def bm25(name: str) -> Search:
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = 'porter unicode61')")
    texts = [[record.description] for record in records(labelled(name).examples[:MAX_RECORDS])]
    db.executemany("INSERT INTO texts VALUES (?)", texts)
    ranked = "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT 10"
    return lambda text: [
        key for (key,) in db.execute(ranked, [" OR ".join(f'"{w}"' for w in key_words(text))])
    ]


def ours(searcher: Searcher, ranking: str) -> Search:
    def search(text: str) -> list[int]:
        results = searcher.records(text, Filters(include_unmatched=True), limit=10, ranking=ranking)
        return [hit.found.id for hit in results.hits]

    return search


def mean_ndcg(search: Search, asked: Queries) -> float:
    return 100 * fmean(ndcg(search(text), relevant) for text, relevant in asked)


def main() -> None:
    print_row("set", "queries", "BM25", "whodoes")
    for name in SCORED:
        with tempfile.TemporaryDirectory() as folder, Catalog(f"{folder}/db", create=True) as db:
            build(name, db)
            searcher = Searcher(db)
            searches = bm25(name), ours(searcher, "hybrid")
            for kind, asked in zip(("labels", "reworded"), queries(name), strict=True):
                print_row(name, kind, *(mean_ndcg(search, asked) for search in searches))


if __name__ == "__main__":
    parser(__doc__).parse_args()
    main()
