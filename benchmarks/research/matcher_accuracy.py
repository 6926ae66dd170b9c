"""Compare every matcher on three labelled sets and on the demo site. Prints Markdown tables.

Each set is shuffled with a fixed seed. Its first 40%, at most 400 records, trains the two baselines
and nothing else. The next 500, or all that remain, are scored.
"""

import random
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import mean

from benchmarks.common import data_folder, parser
from whodoes import CrawlSettings, MatcherSettings, load_ontology, run_crawl
from whodoes.classify.matcher import PageExample
from whodoes.demo import build_site, serve
from whodoes.research.evaluation import (
    BenchSettings,
    evaluate,
    parse_matchers,
    read_catalog_dataset,
    read_text_dataset,
)
from whodoes.research.evaluation.results import TITLES
from whodoes.research.evaluation.sweep import parse_thresholds
from whodoes.research.matchers.concept_counts import ids_under

SETS = ("boston-naics", "charities-icnptso", "anzsic-bic")
UNTRAINED = "semantic,fast,ecbr,ecbr-index,sasf,sasf:learn=off,sesm,stsm"
SHORT_PHRASES = "sasf:split=on:divisor=longer:learn=off"
SETTINGS = BenchSettings(thresholds=parse_thresholds("0.3:1:0.1"), resamples=200)
COLUMNS = (*TITLES, "top_1", "top_5")
HEADINGS = ("harvest", "precision", "MAP", "recall", "harmonic", "F2", "fallout", "top-1", "top-5")


def labelled_set(name):
    folder = data_folder("labels") / name
    dataset = read_text_dataset(folder / "examples.jsonl", load_ontology(folder / "concepts.csv"))
    return replace(dataset, name=name)


def demo_site():
    site = build_site()
    with tempfile.TemporaryDirectory() as folder, serve(site) as url:
        db, truth = Path(folder, "demo.db"), Path(folder, "truth.jsonl")
        site.write_truth(truth)
        run_crawl(url, "transport", db, matcher="fast", settings=CrawlSettings(delay=0))
        # Only the records of real businesses count, so that extraction is not measured too.
        dataset = read_catalog_dataset(db, truth, named_only=True, skip_missing=True)
    return replace(dataset, name="demo site")


def compare(dataset):
    """Return each matcher's result. The neural filter's topic is the commonest root."""
    numbers = random.Random(0).sample(range(len(dataset.items)), len(dataset.items))
    cut = min(400, len(numbers) * 2 // 5)
    taught = [dataset.items[n] for n in numbers[:cut]]
    training = [PageExample(i.record, i.concepts, page_text=i.page_text) for i in taught]
    scored = replace(dataset, items=[dataset.items[n] for n in sorted(numbers[cut : cut + 500])])

    branches = {root.id: ids_under(dataset.ontology, root) for root in dataset.ontology.roots}
    roots = Counter(
        r for i in taught for r, ids in branches.items() if ids.intersection(i.concepts)
    )
    ((topic, _),) = roots.most_common(1)
    trained = ["probabilistic", f"neural:topic_concept={topic}"]
    specs = [
        *parse_matchers([UNTRAINED, SHORT_PHRASES], scored, MatcherSettings()),
        *parse_matchers(trained, scored, MatcherSettings(), training),
    ]
    *results, neural = evaluate(scored, specs, SETTINGS).results

    on_topic = mean(not branches[topic].isdisjoint(item.concepts) for item in scored.items)
    widest = max(high - low for r in results for low, high in [r.intervals["top_1"]])
    print(
        f"{dataset.name}: {len(training)} records to train on, {len(scored.items)} scored. "
        f"Top-1 intervals reach ±{50 * widest:.0f}. neural passes "
        f"{neural.indicators.harvest_rate:.1%} for {dataset.ontology[topic].label!r}, "
        f"which {on_topic:.1%} belong to.",
        flush=True,
    )
    return results


def print_table(title, runs):
    """Average over the runs. `best` is the harmonic mean at each run's best threshold."""
    print(f"\n{title}\n\n| matcher | {' | '.join(HEADINGS)} | best harmonic | at |")
    print("|---" + "|--:" * (len(COLUMNS) + 2) + "|")
    for results in zip(*runs, strict=True):
        cells = [percent([result.figures[name] for result in results], name) for name in COLUMNS]
        best = [max(p.indicators.harmonic_mean or 0 for p in r.sweep) for r in results]
        at = ", ".join(f"{result.recommended_threshold or 0:g}" for result in results)
        print(f"| `{results[0].matcher}` | {' | '.join(cells)} | {percent(best)} | {at} |")


def percent(values, name=""):
    return "–" if None in values else f"{100 * mean(values):.{2 if name == 'fallout' else 1}f}"


def main():
    labelled, demo = [compare(labelled_set(name)) for name in SETS], compare(demo_site())
    print_table(f"Means over {', '.join(SETS)}", labelled)
    print_table("The demo site, against transport", [demo])


if __name__ == "__main__":
    parser(__doc__).parse_args()
    main()
