"""How many records a second each published method classifies against `mining`.

A figure is the median of five rounds, in each of which the method starts with empty caches. ECBR
and SeSM are also timed as their plain formulas, which compare every pair of descriptions. With
WHODOES_TEST_DATA set, real texts are timed beside the demo's.
"""

import json
import os
import time
from functools import cache
from pathlib import Path
from statistics import median

from scipy.optimize import linear_sum_assignment

from benchmarks.common import parser
from whodoes.classify import Example, MatcherSettings, load_matcher
from whodoes.demo import build_site
from whodoes.model import Record
from whodoes.ontology import load_ontology
from whodoes.research.matchers.settings import PublishedSettings
from whodoes.research.matchers.terms import Analyzer, ConceptDescriptions, service_descriptions
from whodoes.research.wordnet import load_wordnet
from whodoes.text.tokens import words

METHODS = ("ecbr", "ecbr-index", "sasf", "sesm", "stsm", "neural", "probabilistic")
ROUNDS = 5
PLAIN_SAMPLE = 20


def record_sets():
    businesses = build_site().businesses
    yield (
        "demo",
        [Record(b.name, descriptions=(b.description,), tags=b.categories) for b in businesses],
    )
    if folder := os.environ.get("WHODOES_TEST_DATA"):
        for name in ("boston-naics", "charities-icnptso"):
            with Path(folder, "labels", name, "examples.jsonl").open(encoding="utf-8") as file:
                texts = dict.fromkeys(json.loads(line)["text"] for line in file)
            yield name, [Record("", descriptions=(text,)) for text in list(texts)[:1000]]


def plain_ecbr(descriptions):
    concepts = [words(text) for text in descriptions]

    def classify(records):
        services = [set(words(text)) for r in records for text in service_descriptions(r)]
        return [[sum(t in sd for t in cd) / len(cd) for cd in concepts] for sd in services]

    return classify


def plain_sesm(descriptions):
    analyzer, similarity = Analyzer(PublishedSettings()), cache(load_wordnet().similarity)
    concepts = [analyzer.words(text) for text in descriptions]

    def score(service, concept):
        pairs = [[similarity(a, b) for b in concept] for a in service]
        chosen = zip(*linear_sum_assignment(pairs, maximize=True), strict=True)
        return sum(pairs[row][column] for row, column in chosen) / len(service)

    def classify(records):
        services = [analyzer.words(text) for r in records for text in service_descriptions(r)]
        return [[score(sd, cd) for cd in concepts if cd] for sd in services if sd]

    return classify


def rate(classify, records):
    began = time.process_time()
    classify(records)
    return len(records) / (time.process_time() - began)


def main():
    ontology = load_ontology("mining")
    descriptions = ConceptDescriptions(ontology.leaves).texts
    print(f"{len(ontology.leaves)} leaves with {len(descriptions)} descriptions")
    training = [
        Example(Record("", descriptions=(b.description,)), b.concepts * (b.ontology == "mining"))
        for b in build_site().businesses
    ]
    for name, records in record_sets():
        length = sum(len(record.description) for record in records) / len(records)
        print(f"\n{name}: {len(records)} records of {length:.0f} characters")
        for method in METHODS:
            taught = training if method == "neural" else ()
            fresh = (load_matcher(ontology, MatcherSettings(method), taught) for _ in range(ROUNDS))
            speed = median(rate(matcher.classify, records) for matcher in fresh)
            line = f"{method:14}{speed:8,.0f} a second"
            plain = {"ecbr": plain_ecbr, "sesm": plain_sesm}.get(method)
            if plain and name == "demo":
                formula = plain(descriptions)
                formula(records[:PLAIN_SAMPLE])  # it gets the advantage of a full cache
                ratio = speed / rate(formula, records[:PLAIN_SAMPLE])
                line += f", {ratio:,.0f} times the plain formula"
            print(line)


if __name__ == "__main__":
    parser(__doc__).parse_args()
    main()
