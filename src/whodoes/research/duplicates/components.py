"""The connected components of the rule, found exactly but without scoring every pair."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from whodoes.research.duplicates.rule import Signature, agreement
from whodoes.search.similar.incidence import Incidence

THRESHOLD = 0.8

_PAIRS_AT_ONCE = 1_000_000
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
) -> Iterator[list[int]]:
    """Yield the pairs, still apart, whose names and descriptions leave them a chance."""
    # Two empty fields agree on "", which can only raise the bound.
    names = Incidence(each.name or [""] for each in signatures).matrix()
    texts = Incidence(each.description or [""] for each in signatures).matrix()
    # A pair in which one lacks a field scores at most `SIMILARITY_FLOOR`, so these have the same
    # fields. The parameters are given full marks here.
    fields = np.array([2 + bool(each.inputs) + bool(each.outputs) for each in signatures])
    needed = 2 - fields * (1 - threshold)
    stems = csr_array(hstack([names, texts]))
    probes, by_stem = _probes(stems, names.shape[1], needed.tolist()), stems.T.tocsr()
    work = np.cumsum(probes @ np.diff(by_stem.indptr).astype(np.int64)) // _PAIRS_AT_ONCE
    for block in np.split(np.arange(len(signatures)), np.flatnonzero(np.diff(work)) + 1):
        found = (probes[block] @ by_stem).tocoo()
        pairs = np.array([block[found.row], found.col])
        pairs = pairs[:, (pairs[0] < pairs[1]) & (component[pairs[0]] != component[pairs[1]])]
        lacking = needed[pairs[0]] - _dice(names, pairs)
        pairs, lacking = pairs[:, lacking <= 1], lacking[lacking <= 1]
        yield from pairs[:, _dice(texts, pairs) >= lacking].T.tolist()


def _probes(
    stems: "csr_array[np.int32]", first_of_text: int, needed: Sequence[float]
) -> "csr_array[np.int32]":
    """Drop each record's commonest stems, as long as sharing all of those would not be enough.

    Any near-duplicate then has one of the rest, which few records do: a prefix filter.
    """
    uses = np.bincount(stems.indices).tolist()
    rows, columns = [], []
    for row, (start, end) in enumerate(pairwise(stems.indptr.tolist())):
        own = stems.indices[start:end].tolist()
        in_text = sum(stem >= first_of_text for stem in own)
        sizes, dropped = (len(own) - in_text, in_text), [0, 0]
        for stem in sorted(own, key=uses.__getitem__, reverse=True):
            dropped[stem >= first_of_text] += 1
            best = sum(2 * n / (n + size) for n, size in zip(dropped, sizes, strict=True))
            if best >= needed[row]:
                dropped[stem >= first_of_text] -= 1
                rows.append(row)
                columns.append(stem)
    return csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape=stems.shape)


def _dice(sets: "csr_array[np.int32]", pairs: NDArray[np.intp]) -> NDArray[np.float64]:
    ones, others = sets[pairs[0]], sets[pairs[1]]
    shared = np.diff(csr_array(ones.multiply(others)).indptr)
    return np.asarray(2 * shared / (np.diff(ones.indptr) + np.diff(others.indptr)), np.float64)
