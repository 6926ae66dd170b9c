"""What review and learned phrases gain, with the fast matcher."""

import random
from dataclasses import replace
from statistics import mean

from benchmarks.classification.labelled_sets import SCORED, labelled, records
from benchmarks.common import print_row, run_parts
from whodoes.classify import MatcherSettings, learn_descriptions, load_matcher, most_informative
from whodoes.ontology import Ontology, load_ontology

SETTINGS = MatcherSettings("fast")
SAMPLE = 1000
BATCH, CHECKS = 25, (50, 100, 200)
ROUNDS = 5


def _review(data, seed: int | None) -> list[float]:
    """Label half the texts in batches, and return the accuracy on the others at each check."""
    sample = data.examples[: 2 * SAMPLE]
    pool, unseen, taught, figures = sample[::2], sample[1::2], [], []
    if seed is not None:
        random.Random(seed).shuffle(pool)
    while len(taught) < CHECKS[-1]:
        if seed is None:
            answers = load_matcher(data.ontology, SETTINGS, taught).classify(records(pool))
            order = most_informative(list(zip(records(pool), answers, strict=True)))
            pool = [pool[position] for position in order]
        taught, pool = taught + pool[:BATCH], pool[BATCH:]
        if len(taught) in CHECKS:
            answers = load_matcher(data.ontology, SETTINGS, taught).classify(records(unseen))
            figures.append(data.accuracy(unseen, answers))
    return figures


def review() -> None:
    """Top-1 accuracy on unreviewed texts after some decisions: our order / random order."""
    print_row("set", *(f"{count} decisions" for count in CHECKS))
    for name in SCORED:
        ours = _review(labelled(name), None)
        chance = map(mean, zip(*(_review(labelled(name), seed) for seed in range(3)), strict=True))
        print_row(name, *(f"{a:.1f} / {b:.1f}" for a, b in zip(ours, chance, strict=True)))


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
    run_parts(__doc__, review, drift)
