"""How far an example speaks for another record, and a leaf's errors for another leaf."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from whodoes.classify.comparison import Comparison
from whodoes.classify.index import ConceptIndex
from whodoes.ontology import Ontology
from whodoes.text.keywords import root
from whodoes.text.vectors import Matrix, unit

_WORD_SHARE = 0.4
"""The share of common words in the likeness of two records. The rest is that of their vectors."""
_LABEL, _MEANING, _BRANCH, _LABEL_WORDS = 1.0, 1.0, 1.0, 0.7
"""The weights in the likeness of two leaves."""
_BLOCK = 500
"""The records that are compared with the examples at once, which bounds memory use."""


class _Sets:
    """Sets of words or ids, as sparse vectors of length 1."""

    def __init__(self, sets: Sequence[Collection[str]]) -> None:
        from scipy.sparse import csr_array  # slow to import

        # Sorted, so that sums round alike in every process.
        self._columns = {key: n for n, key in enumerate(sorted(set(chain.from_iterable(sets))))}
        rows = [row for row, keys in enumerate(sets) for _ in keys]
        columns = [self._columns[key] for keys in sets for key in keys]
        values = np.array([len(sets[row]) ** -0.5 for row in rows], np.float32)
        self._vectors = csr_array((values, (rows, columns)), (len(sets), len(self._columns)))
        self._members = self._vectors.T.tocsr()

    def cosines(self, others: Sequence[Collection[str]]) -> Matrix:
        """Return a row for each of the others, with its cosine to each set."""
        found, members = np.zeros((len(others), self._vectors.shape[0]), np.float32), self._members
        for row, keys in zip(found, others, strict=True):
            for column in sorted(self._columns[key] for key in keys if key in self._columns):
                span = slice(*members.indptr[column : column + 2])
                row[members.indices[span]] += members.data[span] * len(keys) ** -0.5
        return found

    def spread(self, rows: Matrix) -> Matrix:
        """Multiply by the matrix of the sets' cosines."""
        return np.asarray(rows @ self._vectors @ self._members, np.float32)


@dataclass(frozen=True, slots=True)
class RecordFeatures:
    """A vector and a set of stems for each record."""

    vectors: Matrix
    stems: Sequence[Collection[str]]

    @staticmethod
    def of(comparison: Comparison) -> "RecordFeatures":
        texts = (comparison.words[start:end] for start, end in pairwise(comparison.starts))
        stems = [set(map(root, chain.from_iterable(each))) for each in texts]
        return RecordFeatures(comparison.vectors, stems)

    @staticmethod
    def joined(parts: "Iterable[RecordFeatures]") -> "RecordFeatures":
        vectors, stems = zip(*((part.vectors, part.stems) for part in parts), strict=True)
        return RecordFeatures(np.concatenate(vectors), list(chain.from_iterable(stems)))


class RecordKernel:
    """The likeness of records to the examples."""

    def __init__(self, examples: RecordFeatures) -> None:
        self._vectors, self._stems = examples.vectors, _Sets(examples.stems)

    def __call__(self, records: RecordFeatures) -> Matrix:
        kernel = np.empty((len(records.vectors), len(self._vectors)), np.float32)
        for start in range(0, len(kernel), _BLOCK):
            rows = slice(start, start + _BLOCK)
            cosines = np.maximum(records.vectors[rows] @ self._vectors.T, 0)
            kernel[rows] = (1 - _WORD_SHARE) * cosines * (1 + cosines) / 2
            kernel[rows] += _WORD_SHARE * self._stems.cosines(records.stems[rows])
        return kernel


class LeafKernel:
    """Shares errors among like leaves, such as taking the making of a thing for its selling.

    Leaves of one branch share them too. Otherwise a leaf with an example would draw the records of
    its siblings that have none.
    """

    def __init__(self, ontology: Ontology, index: ConceptIndex) -> None:
        leaves = ontology.leaves
        labels = index.vectors([leaf.wordings[0].text for leaf in index.leaves[: len(leaves)]])
        self._dense = [
            (weight, unit(vectors - vectors.mean(axis=0)))
            for weight, vectors in ((_LABEL, labels), (_MEANING, index.leaf_vectors[: len(leaves)]))
        ]
        above = [{concept.id for concept in ontology.ancestors(leaf.id)} for leaf in leaves]
        everywhere = set.intersection(*above)
        # Stop words count here: "other" marks the leaves that take what fits nowhere else.
        words = [set(map(root, re.findall(r"\w+", leaf.label.lower()))) for leaf in leaves]
        self._sparse = [
            (_BRANCH, _Sets([ids - everywhere for ids in above])),
            (_LABEL_WORDS, _Sets(words)),
        ]

    def spread(self, errors: Matrix) -> Matrix:
        """Return each row of errors with each leaf's share of the others' added."""
        shared = np.zeros_like(errors)
        for weight, vectors in self._dense:
            shared += weight * (errors @ vectors) @ vectors.T
        for weight, sets in self._sparse:
            shared += weight * sets.spread(errors)
        return shared
