"""How well the matchers rank concepts, and reject other trades."""

from bisect import bisect
from collections import defaultdict
from statistics import mean

from benchmarks.classification.labelled_sets import ALL, SCORED, labelled, records
from benchmarks.common import print_row, run_parts
from whodoes.classify import MatcherSettings, load_matcher
from whodoes.ontology import branch, load_ontology, topic_ontology

MATCHERS = ("semantic", "fast")
SAMPLE = 1000
# Each built-in ontology's trade in NAICS and in ANZSIC.
TRADES = {"transport": ("48-49", "I"), "mining": ("21", "B"), "health": ("62", "Q")}
TOPICS = {"construction": "23", "architects": "541310"}
BANDS = (0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9)


def ranking() -> None:
    """Top-1 and top-5 accuracy, untaught and with every other text given as an example."""
    print_row("matcher", *ALL, "mean of the first three")
    for matcher, taught in [(matcher, taught) for taught in (False, True) for matcher in MATCHERS]:
        figures = []
        for data in map(labelled, ALL):
            sample = data.examples[:SAMPLE]
            examples, asked = (sample[::2], sample[1::2]) if taught else ([], sample)
            chosen = load_matcher(data.ontology, MatcherSettings(matcher), examples)
            answers = chosen.classify(records(asked))
            figures.append([data.accuracy(asked, answers, top) for top in (1, 5)])
        figures.append([mean(column) for column in zip(*figures[: len(SCORED)], strict=True)])
        name = f"{matcher}, with examples" if taught else matcher
        print_row(name, *(f"{first:.1f} / {five:.1f}" for first, five in figures))


def languages() -> None:
    """Top-1 and top-5 accuracy on trades in five other languages, against English labels."""
    data = labelled("osm-trades")
    sample = data.examples[:SAMPLE]
    for matcher in MATCHERS:
        answers = load_matcher(data.ontology, MatcherSettings(matcher)).classify(records(sample))
        print_row(matcher, *(data.accuracy(sample, answers, top) for top in (1, 5)))


def _f1(matcher, data, trade: str) -> float | None:
    sample = data.examples[: 6 * SAMPLE]
    truth = [any(data.within(c, [trade]) for c in example.concepts) for example in sample]
    if sum(truth) < 20:
        return None
    found = [bool(answer.matched) for answer in matcher.classify(records(sample), 1)]
    both = sum(wanted and got for wanted, got in zip(truth, found, strict=True))
    return 200 * both / (sum(truth) + sum(found))


def trades() -> None:
    """The F1 with which an ontology tells its trade from all others, on up to 6,000 texts."""
    names = ("boston-naics", "anzsic-bic", "naics2022-index")
    print_row("ontology", "matcher", *names, "mean")
    for name, (naics, anzsic) in TRADES.items():
        for matcher in MATCHERS:
            chosen = load_matcher(load_ontology(name), MatcherSettings(matcher))
            codes = (naics, anzsic, naics)
            found = [_f1(chosen, labelled(n), code) for n, code in zip(names, codes, strict=True)]
            print_row(name, matcher, *(f or "too few" for f in found), mean(filter(None, found)))
    for matcher in MATCHERS:
        for topic, code in TOPICS.items():
            chosen = load_matcher(topic_ontology([topic]), MatcherSettings(matcher))
            print_row(
                f"--topic {topic}", matcher, _f1(chosen, labelled(names[0]), code) or "too few"
            )


def _judged(matcher: str):
    """Yield the kind of ontology, the best score, and whether the trade and the leaf are right."""
    settings = MatcherSettings(matcher)
    for name in SCORED:
        data = labelled(name)
        sample = data.examples[:SAMPLE]
        roots = [[root.id] for root in data.ontology.roots]
        answers = load_matcher(data.ontology, settings).classify(records(sample), 1)
        for example, (best,) in zip(sample, (a.ranked for a in answers), strict=True):
            sector = next(root for root in roots if data.within(best.concept_id, root))
            near = any(data.within(concept, sector) for concept in example.concepts)
            yield "whole", best.score, near, data.within(best.concept_id, example.concepts)
    data = labelled("anzsic-bic")
    cuts = [("built-in", load_ontology(name), code) for name, (_, code) in TRADES.items()]
    cuts += [("--root", branch(data.ontology, [code]), code) for code in "AEGIKMQR"]
    for kind, ontology, code in cuts:
        answers = load_matcher(ontology, settings).classify(records(data.examples), 1)
        for example, (best,) in zip(data.examples, (a.ranked for a in answers), strict=True):
            near = any(data.within(concept, [code]) for concept in example.concepts)
            exact = data.within(best.concept_id, example.concepts) if kind == "--root" else None
            yield kind, best.score, near, exact


def reliability() -> None:
    """For each band of the best score: the texts in it, and how often trade and leaf are right."""
    kinds = ("built-in", "--root", "whole")
    for matcher in MATCHERS:
        bands = defaultdict(list)
        for kind, score, near, exact in _judged(matcher):
            bands[bisect(BANDS, score), kind].append((near, exact))
        print_row(matcher, *kinds)
        for band, (low, high) in enumerate(zip((0, *BANDS), (*BANDS, 1), strict=True)):
            cells = []
            for kind in kinds:
                columns = zip(*bands[band, kind], strict=True)
                shares = [f"{100 * mean(each):.0f}" for each in columns if None not in each]
                cells.append(f"{' / '.join(shares)} ({len(bands[band, kind]):,})")
            print_row(f"{low} to {high}", *cells)


if __name__ == "__main__":
    run_parts(__doc__, ranking, languages, trades, reliability)
