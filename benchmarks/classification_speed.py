"""What classifying costs on one core. Run it with OMP_NUM_THREADS=1."""

import os
import sys
import tempfile
import time
from collections.abc import Callable

from classification_data import labelled, print_row, records

from whodoes.classify import MatcherSettings, load_matcher
from whodoes.model import Record
from whodoes.ontology import load_ontology

LENGTH = 150


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def advertisements(name: str) -> list[Record]:
    texts = (record.descriptions[0] for record in records(labelled(name).examples))
    return [Record("", descriptions=(text[:LENGTH],)) for text in texts if len(text) >= LENGTH]


def fast() -> None:
    naics = labelled("boston-naics").ontology
    lists, prose = advertisements("boston-naics"), advertisements("charities-icnptso")
    matcher = load_matcher(naics, MatcherSettings("fast"))
    for kind, texts in (("prose", prose), ("lists", lists)):
        rates = [
            len(texts) / seconds(lambda texts=texts: matcher.classify(texts)) for _ in range(5)
        ]
        print_row(f"fast, {kind}, records a second", f"first {rates[0]:.0f}, best {max(rates):.0f}")


def semantic() -> None:
    naics, lists = labelled("boston-naics").ontology, advertisements("boston-naics")
    for state in ("cold", "warm"):
        took = seconds(lambda: load_matcher(naics, MatcherSettings()))
        print_row(f"semantic, seconds to load {len(naics.leaves):,} leaves, {state} cache", took)
    matcher = load_matcher(naics, MatcherSettings())
    for state in ("new", "seen"):
        rate = len(lists) / seconds(lambda: matcher.classify(lists))
        print_row(f"semantic, {state} lists, records a second", round(rate))


def skipping() -> None:
    transport = load_matcher(load_ontology("transport"), MatcherSettings())
    answers = transport.classify(records(labelled("boston-naics").examples))
    skipped = sum(answer.ranked[0].matcher == "fast" for answer in answers)
    print_row("semantic, % of all trades that skip the encoder", 100 * skipped / len(answers))


def teaching() -> None:
    examples = labelled("naics2022-index").examples[:3000]
    ontology = labelled("naics2022-index").ontology
    took = min(seconds(lambda: load_matcher(ontology, MatcherSettings(), examples)) for _ in "12")
    print_row("semantic, seconds to load again with 3,000 examples", took)


def memory() -> None:
    if sys.platform == "linux":
        import resource

        print_row("peak memory, MB", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        os.environ["WHODOES_CACHE"] = cache
        for part in (fast, semantic, skipping, teaching, memory):
            part()
