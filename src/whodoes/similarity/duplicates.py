"""The connected components of the rule, found exactly but without scoring every pair."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from whodoes.similarity.incidence import Incidence
from whodoes.similarity.rule import Signature, agreement

THRESHOLD = 0.8
NAMELESS_BEST = 0.75
"""The best score of two records whose names share nothing. Thresholds must lie above it."""

_PAIRS_AT_ONCE = 2_000_000
_ROUNDING = 1e-9


def near_duplicates(signatures: Sequence[Signature], threshold: float) -> list[list[int]]:
    """Return the positions in each component of two or more."""
    threshold -= _ROUNDING
    classes = _interchangeable(signatures)
    firsts = [signatures[members[0]] for members in classes]
    component = np.arange(len(classes))
    joined = {number: [number] for number in range(len(classes))}
    for one, other in _candidates(firsts, threshold, component):
        ends = int(component[one]), int(component[other])
        if ends[0] != ends[1] and agreement(firsts[one], firsts[other]) >= threshold:
            small, large = sorted(ends, key=lambda end: len(joined[end]))
            component[joined[small]] = large
            joined[large] += joined.pop(small)
    found = []
    for numbers in joined.values():
        members = sorted(member for number in numbers for member in classes[number])
        pair = [signatures[member] for member in members[:2]]
        if numbers[1:] or (members[1:] and agreement(*pair) >= threshold):
            found.append(members)
    return found


def _interchangeable(signatures: Sequence[Signature]) -> list[list[int]]:
    """Group records that differ only in words that no other has: one can stand for them all."""
    uses = Counter(stem for each in signatures for field in each[:2] for stem in field)
    shared = {stem for stem, count in uses.items() if count > 1}
    classes = defaultdict(list)
    for position, (name, description, *parameters) in enumerate(signatures):
        words = (*sorted(name & shared), len(name), *sorted(description & shared), len(description))
        classes[*words, *parameters].append(position)
    return list(classes.values())


def _candidates(
    signatures: Sequence[Signature], threshold: float, component: NDArray[np.intp]
) -> Iterator[tuple[int, int]]:
    """Yield the pairs, still apart, whose names and descriptions leave them a chance."""
    # Two empty fields agree on "", which can only raise the bound.
    names = Incidence(each.name or [""] for each in signatures).matrix()
    texts = Incidence(each.description or [""] for each in signatures).matrix()
    name_sizes, text_sizes = np.diff(names.indptr), np.diff(texts.indptr)
    fields = np.array([2 + bool(each.inputs) + bool(each.outputs) for each in signatures])
    by_stem = names.T.tocsr()
    work = np.cumsum(names @ np.diff(by_stem.indptr).astype(np.int64)) // _PAIRS_AT_ONCE
    for block in np.split(np.arange(len(signatures)), np.flatnonzero(np.diff(work)) + 1):
        overlap = (names[block] @ by_stem).tocoo()
        later = block[overlap.row] < overlap.col
        rows, columns = block[overlap.row[later]], overlap.col[later]
        # What the other fields may still lose. A field that only one side has loses too much.
        spare = fields[rows] * (1 - threshold) - 1
        spare += 2 * overlap.data[later] / (name_sizes[rows] + name_sizes[columns])
        hopeful = (spare >= 0) & (component[rows] != component[columns])
        rows, columns, spare = rows[hopeful], columns[hopeful], spare[hopeful]
        shared = texts[rows].multiply(texts[columns]).sum(axis=1)
        hopeful = spare + 2 * shared / (text_sizes[rows] + text_sizes[columns]) >= 1
        yield from zip(rows[hopeful].tolist(), columns[hopeful].tolist(), strict=True)
