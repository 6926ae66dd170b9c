"""The published rule for when two services are the same: names, descriptions and parameters."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from scipy.optimize import linear_sum_assignment

from whodoes.extract.documents.identifiers import split_identifier
from whodoes.extract.documents.services import FROM_IDENTIFIERS, MAX_PARAMETERS, parameter_name
from whodoes.model import Record
from whodoes.research.lovins import lovins_stem
from whodoes.search.similar.features import MAX_CHARACTERS

Stems = frozenset[str]

_stem = lru_cache(maxsize=200_000)(lovins_stem)
_SERVICE = {_stem("service"), _stem("services")}


class Signature(NamedTuple):
    """A record as the rule sees it."""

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
    """Pair the parameters off in the best way. Those left over score nothing."""
    if not these or not those:
        return 0.0
    table = [[_dice(one, other) for other in those] for one in these]
    pairs = zip(*linear_sum_assignment(table, maximize=True), strict=True)
    return sum(table[int(row)][int(column)] for row, column in pairs) / max(len(these), len(those))
