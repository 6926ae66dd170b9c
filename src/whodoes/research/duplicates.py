"""Near-duplicate services, by the published rule on names, descriptions and parameters.

The clusters are the connected components of the rule, found exactly without scoring every pair.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array, hstack
from sqlalchemy import Connection

from whodoes.extract.documents.identifiers import split_identifier
from whodoes.extract.documents.services import FROM_IDENTIFIERS, MAX_PARAMETERS, parameter_name
from whodoes.model import Record
from whodoes.research.lovins import lovins_stem
from whodoes.search.similar.clusters import Clustering, Members
from whodoes.search.similar.features import MAX_CHARACTERS, live_records
from whodoes.search.similar.incidence import Incidence

Stems = frozenset[str]

THRESHOLD = 0.8

_PAIRS_AT_ONCE = 1_000_000
_ROUNDING = 1e-9
_stem = lru_cache(maxsize=200_000)(lovins_stem)
_SERVICE = {_stem("service"), _stem("services")}


class Signature(NamedTuple):
    """The stems of the four fields that the rule compares."""

    name: Stems
    description: Stems
    inputs: tuple[Stems, ...]
    outputs: tuple[Stems, ...]


def signature_of(record: Record) -> Signature:
    """A description that was made from identifiers would count them twice, so it is left out."""
    is_written = record.found_by.get("descriptions") != FROM_IDENTIFIERS
    return Signature(
        _stems(record.name) - _SERVICE,
        _stems((record.description or "")[:MAX_CHARACTERS] if is_written else ""),
        _parameters(name for operation in record.operations for name in operation.inputs),
        _parameters(name for operation in record.operations for name in operation.outputs),
    )


def _stems(text: str) -> Stems:
    return frozenset(map(_stem, split_identifier(text)))


def _parameters(written: Iterable[str]) -> tuple[Stems, ...]:
    names = islice(dict.fromkeys(map(parameter_name, written)), MAX_PARAMETERS)
    return tuple(filter(None, map(_stems, names)))


def agreement(one: Signature, other: Signature) -> float:
    """Average the four fields' scores, leaving out a field that is empty on both sides."""
    scores = [_dice(a, b) for a, b in zip(one[:2], other[:2], strict=True) if a or b]
    scores += [_assignment(a, b) for a, b in zip(one[2:], other[2:], strict=True) if a or b]
    return sum(scores) / len(scores) if scores else 0.0


def _dice(one: Stems, other: Stems) -> float:
    return 2 * len(one & other) / (len(one) + len(other))


def _assignment(these: Sequence[Stems], those: Sequence[Stems]) -> float:
    """Score the best one-to-one assignment of parameters. Unpaired ones score 0."""
    if not these or not those:
        return 0.0
    table = [[_dice(one, other) for other in those] for one in these]
    pairs = zip(*linear_sum_assignment(table, maximize=True), strict=True)
    return sum(table[int(row)][int(column)] for row, column in pairs) / max(len(these), len(those))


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
    """Yield the pairs in different components whose score could reach the threshold."""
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
        lacking = needed[pairs[0]] - _dice_of_pairs(names, pairs)
        pairs, lacking = pairs[:, lacking <= 1], lacking[lacking <= 1]
        yield from pairs[:, _dice_of_pairs(texts, pairs) >= lacking].T.tolist()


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


def _dice_of_pairs(sets: "csr_array[np.int32]", pairs: NDArray[np.intp]) -> NDArray[np.float64]:
    ones, others = sets[pairs[0]], sets[pairs[1]]
    shared = np.diff(csr_array(ones.multiply(others)).indptr)
    return np.asarray(2 * shared / (np.diff(ones.indptr) + np.diff(others.indptr)), np.float64)


def _duplicates(connection: Connection, threshold: float | None) -> Members:
    ids, names, signatures = [], [], []
    for batch in live_records(connection):
        for record_id, record in batch.items():
            ids.append(record_id)
            names.append(record.name)
            signatures.append(signature_of(record))
    return [
        (Counter(names[at] for at in members).most_common(1)[0][0], [ids[at] for at in members])
        for members in (near_duplicates(signatures, threshold or THRESHOLD) if ids else ())
    ]


CLUSTERING = Clustering(_duplicates)
