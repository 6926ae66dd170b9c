"""What classifying costs on one core. Run it with OMP_NUM_THREADS=1."""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from string import ascii_lowercase

from benchmarks.classification.labelled_sets import labelled, records
from benchmarks.common import print_row, run_parts
from whodoes.classify import MatcherSettings, load_matcher
from whodoes.demo import build_site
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
    """Each run has a new matcher, because one that has met a text remembers it."""
    naics = labelled("boston-naics").ontology
    lists, prose = advertisements("boston-naics"), advertisements("charities-icnptso")
    for kind, texts in (("prose", prose), ("lists", lists)):
        matchers = (load_matcher(naics, MatcherSettings("fast")) for _ in range(5))
        rates = [len(texts) / seconds(partial(each.classify, texts)) for each in matchers]
        print_row(f"fast, {kind}, records a second", f"first {rates[0]:.0f}, best {max(rates):.0f}")


def pages() -> None:
    """The call that a crawl makes: 20 cards, with new names and the demo's descriptions."""
    offers, chance = [each.description for each in build_site().businesses], random.Random(0)
    words = ["".join(chance.sample(ascii_lowercase, 6)) for _ in range(2000)]

    def card() -> Record:
        first, second, town = chance.sample(words, 3)
        text = f"{chance.choice(offers)} Based in {town}."
        return Record(f"{first} {second} Group", descriptions=(text,), context="Business directory")

    batches = [[card() for _ in range(20)] for _ in range(200)]
    matcher = load_matcher(load_ontology("transport"), MatcherSettings("fast"))
    took = median(seconds(partial(matcher.classify, batch, 3)) for batch in batches)
    print_row("fast, milliseconds for a page of 20 against transport", 1000 * took)


def semantic() -> None:
    naics, lists = labelled("boston-naics").ontology, advertisements("boston-naics")
    for state in ("cold", "warm"):
        took = seconds(lambda: load_matcher(naics, MatcherSettings()).classify(lists[:1]))
        print_row(f"semantic, seconds to load {len(naics.leaves):,} leaves, {state} cache", took)
    matcher = load_matcher(naics, MatcherSettings())
    matcher.classify(lists[:1])  # the first record builds its index
    for state in ("new", "seen"):
        rate = len(lists) / seconds(lambda: matcher.classify(lists))
        print_row(f"semantic, {state} lists, records a second", round(rate))


def languages() -> None:
    matcher = load_matcher(labelled("boston-naics").ontology, MatcherSettings())
    first, *rest = records(labelled("osm-trades").examples[:300])
    took = seconds(lambda: matcher.classify([first]))
    print_row("semantic, seconds for the first record in another language, cold cache", took)
    rate = len(rest) / seconds(lambda: matcher.classify(rest))
    print_row("semantic, new texts in other languages, records a second", round(rate))


def starting() -> None:
    """A new process loads `transport` and classifies an English and a German record."""
    code = """if True:
        import sys, time
        from whodoes import Record, load_matcher, load_ontology
        texts = "Refrigerated freight", "Wir fahren Ihre Waren mit unserer Spedition durch Europa"
        records = [Record("", descriptions=(f"{text} {sys.argv[2]}",)) for text in texts]
        load_matcher(load_ontology("transport"), sys.argv[1]).classify(records)
        print(time.process_time())
    """
    for name in ("fast", "semantic"):
        commands = ([sys.executable, "-c", code, name, str(number)] for number in range(4))
        took = min(float(subprocess.check_output(command)) for command in commands)
        print_row(f"{name}, seconds to start with a warm cache", took)


def skipping() -> None:
    transport = load_matcher(load_ontology("transport"), MatcherSettings())
    answers = transport.classify(records(labelled("boston-naics").examples))
    skipped = sum(answer.ranked[0].matcher == "fast" for answer in answers)
    print_row("semantic, % of all trades that skip the encoder", 100 * skipped / len(answers))


def memory() -> None:
    """The peak of a new process with NAICS and both encoders. It needs Linux."""
    code = """if True:
        import pathlib, sys
        from benchmarks.classification.labelled_sets import labelled, records
        from whodoes import load_matcher
        naics, others = labelled("naics2022-index"), labelled("osm-trades")
        matcher = load_matcher(naics.ontology, examples=naics.examples[: int(sys.argv[1])])
        matcher.classify(records(naics.examples[-300:] + others.examples[:300]))
        print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    """
    for examples in (0, 4000):
        peak = int(subprocess.check_output([sys.executable, "-c", code, str(examples)]))
        print_row(f"peak memory with {examples:,} examples, MB", peak // 1024)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        os.environ["WHODOES_CACHE"] = cache
        run_parts(__doc__, fast, pages, semantic, languages, starting, skipping, memory)
