"""What the matchers gain from people's decisions, and from learned phrases."""

import csv
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from shutil import copyfile
from statistics import mean

from benchmarks.classification.labelled_sets import SCORED, LabelledSet, labelled, records
from benchmarks.common import print_row, run_parts
from whodoes import CrawlSettings, run_crawl
from whodoes.catalog import Catalog
from whodoes.catalog.entries import entries_where, is_live
from whodoes.classify import (
    Example,
    MatcherSettings,
    learn_descriptions,
    load_matcher,
    most_informative,
)
from whodoes.demo import build_site, serve
from whodoes.ontology import Ontology, load_ontology
from whodoes.pipeline.reviewer import reviewing

SETTINGS = MatcherSettings("fast")
SAMPLE, UNTOUCHED = 1000, 500
DECISIONS = (10, 40, 200)
RUNS, DEMO_RUNS = 4, 16
MIN_RIGHT = 5
"""A concept's loss is counted if it had this many right records."""
ROUNDS = 5


@cache
def _demo_truth() -> dict[str, tuple[str, ...]]:
    businesses = build_site().businesses
    return {b.name: tuple(b.concepts) if b.ontology == "transport" else () for b in businesses}


def _crawl_demo(db: Path, matcher: str) -> None:
    with serve(build_site()) as url:
        run_crawl(url, "transport", db, settings=CrawlSettings(delay=0), matcher=matcher)


def _demo() -> LabelledSet:
    with tempfile.TemporaryDirectory() as folder:
        _crawl_demo(Path(folder, "demo.db"), "fast")
        with Catalog(Path(folder, "demo.db")) as catalog, catalog.reading() as connection:
            found = {
                entry.record.name: entry.record for entry in entries_where(connection, is_live)
            }
    examples = [Example(found[name], ids) for name, ids in _demo_truth().items() if name in found]
    return LabelledSet(load_ontology("transport"), examples)


def _matches(answers) -> list[list[str]]:
    return [[match.concept_id for match in answer.matched] for answer in answers]


def _measure(data: LabelledSet, truths, matches) -> tuple[float, float, Counter]:
    """Return the F1 and the precision of the matches, and each concept's right records."""
    pairs = list(zip(truths, matches, strict=True))
    right = Counter(key for truth, found in pairs for key in found if data.within(key, truth))
    precision = right.total() / max(1, sum(map(len, matches)))
    recall = mean(
        any(data.within(key, [concept]) for key in found)
        for truth, found in pairs
        for concept in truth
    )
    return 200 * precision * recall / (precision + recall), 100 * precision, right


def _lost(before: Counter, after: Counter) -> list[str]:
    return [key for key, count in before.items() if count >= MIN_RIGHT and after[key] < count / 2]


def _corrections(data: LabelledSet, pool, answers) -> list[Example]:
    """Return what a person says who edits only the wrong cells of a sheet."""
    said = []
    for example, found in zip(pool, _matches(answers), strict=True):
        wrong = tuple(key for key in found if not data.within(key, example.concepts))
        if wrong or not all(any(data.within(k, [c]) for k in found) for c in example.concepts):
            said.append(replace(example, rejected=wrong, complete=not example.concepts))
    return said


def _review(data: LabelledSet, matcher: str, runs: int):
    """Yield for each reviewer, count and run the measures before and after learning."""
    sample = data.examples[:SAMPLE]
    untaught = load_matcher(data.ontology, matcher).classify(records(sample))
    for seed in range(runs):
        mixed = random.Random(seed).sample(list(zip(sample, untaught, strict=True)), len(sample))
        cut = max(DECISIONS[-1], len(mixed) - UNTOUCHED)
        (pool, answers), (rest, before) = (zip(*x, strict=True) for x in (mixed[:cut], mixed[cut:]))
        queue = most_informative(list(zip(records(pool), answers, strict=True)))
        truths = [example.concepts for example in rest]
        old = _measure(data, truths, _matches(before))
        for reviewer, decisions in {
            "mistakes": _corrections(data, pool, answers),
            "queue": [pool[position] for position in queue],
            "random": pool,
        }.items():
            for count in DECISIONS:
                taught = load_matcher(data.ontology, matcher, decisions[:count])
                new = _measure(data, truths, _matches(taught.classify(records(rest))))
                yield (reviewer, count), old, new


def _report(matcher: str) -> None:
    counts = " / ".join(map(str, DECISIONS))
    reviewers = ("mistakes", "queue", "random")
    heads = (f"{reviewer}: {counts}" for reviewer in reviewers)
    print_row("set", "F1", *heads, "worst run", "precision", "concepts lost")
    for name in ("demo", *SCORED):
        data, runs = (_demo(), DEMO_RUNS) if name == "demo" else (labelled(name), RUNS)
        rows = list(_review(data, matcher, runs))
        cells = [
            " / ".join(
                f"{mean(new[0] - old[0] for key, old, new in rows if key == (reviewer, n)):+.1f}"
                for n in DECISIONS
            )
            for reviewer in reviewers
        ]
        last = [(old[1], new[1]) for (_, count), old, new in rows if count == DECISIONS[-1]]
        precision = " to ".join(f"{mean(each):.0f}" for each in zip(*last, strict=True))
        lost = sum(len(_lost(old[2], new[2])) for _, old, new in rows)
        at_risk = sum(count >= MIN_RIGHT for _, old, _ in rows for count in old[2].values())
        worst = min(new[0] - old[0] for _, old, new in rows)
        start = mean(old[0] for _, old, _ in rows)
        print_row(name, start, *cells, f"{worst:+.1f}", precision, f"{lost} of {at_risk}")


def fast() -> None:
    """Change in the F1 of untouched records' matches after right decisions, with `fast`."""
    _report("fast")


def semantic() -> None:
    """Change in the F1 of untouched records' matches after right decisions, with `semantic`."""
    _report("semantic")


def _whodoes(db: Path, *arguments: object) -> str:
    command = [sys.executable, "-m", "whodoes", *map(str, arguments), "--db", str(db)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def _exported(db: Path) -> dict[str, list[str]]:
    rows = map(json.loads, _whodoes(db, "export", "--all").splitlines())
    return {row["name"]: [concept["id"] for concept in row["concepts"]] for row in rows}


def _correct(db: Path, names: set[str], ontology: Ontology) -> None:
    """Type the right concepts into these businesses' rows of a sheet, and upload it."""
    sheet = db.with_suffix(".csv")
    _whodoes(db, "export", "--all", "-o", sheet)
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        if row["name"] in names:
            row["concepts"] = " | ".join(ontology[key].label for key in _demo_truth()[row["name"]])
    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    _whodoes(db, "correct", sheet)


def _decide_queue(db: Path, count: int) -> set[str]:
    """Decide the first records of the queue rightly, and return their names."""
    with reviewing(db) as review:
        waiting = [e for e in review.waiting(10 * count) if e.record.name in _demo_truth()][:count]
        for entry in waiting:
            review.reassign(entry.id, _demo_truth()[entry.record.name])
    return {entry.record.name for entry in waiting}


def commands() -> None:
    """F1 of the demo's untouched providers, through a catalog and the commands."""
    print_row("decisions", "before", "after", "concepts lost", "after undoing the learning")
    data, truth = LabelledSet(load_ontology("transport"), []), _demo_truth()
    with tempfile.TemporaryDirectory() as folder:
        by_sheet, by_queue = Path(folder, "sheet.db"), Path(folder, "queue.db")
        _crawl_demo(by_sheet, "semantic")
        copyfile(by_sheet, by_queue)
        before = {name: found for name, found in _exported(by_sheet).items() if name in truth}
        half = list(before)[::2]
        wrong = {name for name in half if set(before[name]) != set(truth[name])}
        _correct(by_sheet, wrong, data.ontology)
        for db, title, touched in (
            (by_sheet, f"the {len(wrong)} wrong rows in half of a sheet", set(half)),
            (by_queue, "the first 40 of the queue", _decide_queue(by_queue, 40)),
        ):
            after = _exported(db)
            last = json.loads(_whodoes(db, "history", "--json", "--limit", 1))
            if last["kind"] == "learning":  # a round that changes nothing leaves no step
                _whodoes(db, "undo", last["id"])
            rest = [name for name in before if name not in touched]
            old, new, undone = (
                _measure(data, [truth[name] for name in rest], [found[name] for name in rest])
                for found in (before, after, _exported(db))
            )
            print_row(title, old[0], new[0], len(_lost(old[2], new[2])), undone[0])


def _rounds(ontology: Ontology, texts):
    """Yield the answers and the count of learned phrases, round after round. None is removed."""
    for _ in range(ROUNDS + 1):
        answers = load_matcher(ontology, SETTINGS).classify(texts)
        yield answers, sum(len(concept.learned_descriptions) for concept in ontology)
        phrases = {concept.id: dict.fromkeys(concept.learned_descriptions) for concept in ontology}
        matches = (answer.matched for answer in answers)
        for new in learn_descriptions(
            ontology, zip(range(len(texts)), texts, matches, strict=True)
        ):
            phrases[new.concept_id][new.phrase] = None
        learned = (replace(c, learned_descriptions=tuple(phrases[c.id])) for c in ontology)
        ontology = Ontology(ontology.name, learned)


def drift() -> None:
    """Quality after each round of learning from the matcher's own matches (phrases learned)."""
    print_row("set", *(f"round {number}" for number in range(ROUNDS + 1)))
    for name in SCORED[:2]:
        data = labelled(name)
        sample = data.examples[:SAMPLE]
        rounds = _rounds(data.ontology, records(sample))
        print_row(f"{name}, top-1", *(f"{data.accuracy(sample, a):.1f} ({n})" for a, n in rounds))
    data = labelled("boston-naics")
    for name, code in (("transport", "48-49"), ("health", "62")):
        truth = [any(data.within(c, [code]) for c in each.concepts) for each in data.examples]
        cells = []
        for answers, count in _rounds(load_ontology(name), records(data.examples)):
            found = [bool(answer.matched) for answer in answers]
            both = sum(wanted and got for wanted, got in zip(truth, found, strict=True))
            cells.append(f"{200 * both / (sum(truth) + sum(found)):.1f} ({count})")
        print_row(f"{name} in boston-naics, F1", *cells)


if __name__ == "__main__":
    run_parts(__doc__, fast, semantic, commands, drift)
