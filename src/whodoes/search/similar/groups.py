"""Clustering records into broad groups by their embeddings, and labelling the groups."""

from collections.abc import Iterator, Sequence
from math import sqrt

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.sparse import csr_array

from whodoes.search.similar.incidence import Incidence
from whodoes.text.keywords import stem
from whodoes.text.vectors import Matrix, unit
from whodoes.text.wordvectors import word_vectors

MAX_GROUPS = 500

_MAX_DEFAULT_GROUPS = 50
_SAMPLE = 3000
_ROUNDS = 10
_BLOCK = 10_000
_LABEL_WORDS, _CANDIDATES = 3, 40
_LABEL_STOP_WORDS = frozenset({"service", "services", "api", "get", "id", "description"})


def broad_groups(vectors: Matrix, count: int | None = None) -> list[list[int]]:
    """Return the row indexes in each group. Rows of zeros join no group.

    Ward's method clusters a sample, and its centroids seed k-means on all rows.
    """
    known = np.flatnonzero(vectors.any(axis=1))
    count = count or min(round(sqrt(len(known) / 2)), _MAX_DEFAULT_GROUPS)
    if len(known) < 2 or count < 2:
        return [known.tolist()] if len(known) else []
    points = vectors[known]
    points -= points.mean(axis=0)  # what all records share tells no groups apart
    points = unit(points)
    sample = points[np.sort(np.random.default_rng(0).permutation(len(points))[:_SAMPLE])]
    centres = _centres(sample, fcluster(ward(sample), count, "maxclust").tolist())
    for _ in range(_ROUNDS):
        blocks = (points[at : at + _BLOCK] for at in range(0, len(points), _BLOCK))
        nearest = np.concatenate([(block @ centres.T).argmax(axis=1) for block in blocks])
        centres = _centres(points, nearest.tolist())
    return [known[nearest == group].tolist() for group in np.unique(nearest)]


def _centres(points: Matrix, groups: Sequence[int]) -> Matrix:
    rows = np.unique(groups, return_inverse=True)[1]
    membership = csr_array((np.ones(len(rows), np.float32), (rows, np.arange(len(rows)))))
    return unit(membership @ points)


def group_labels(words: Incidence, vectors: Matrix, groups: Sequence[list[int]]) -> Iterator[str]:
    """Label each group with words that are frequent in it, rare elsewhere and near its meaning.

    By TF-IDF alone, words such as "up" and "second" would name a small group.
    """
    matrix, vocabulary = words.matrix(), list(words.columns)
    everywhere = np.bincount(matrix.indices, minlength=matrix.shape[1])
    idf = np.log((1 + matrix.shape[0]) / np.maximum(everywhere, 1))
    for members in groups:
        here = np.bincount(matrix[np.array(members)].indices, minlength=matrix.shape[1])
        weights = here * idf * (here >= min(2, here.max()))
        likely = np.argsort(-weights, kind="stable")[:_CANDIDATES]
        meanings = word_vectors().embed([[vocabulary[column]] for column in likely])
        nearness = (meanings @ vectors[members].mean(axis=0)).clip(1e-3)
        chosen: dict[str, str] = {}
        for column in likely[np.argsort(-weights[likely] * nearness**2, kind="stable")].tolist():
            word = vocabulary[column]
            if weights[column] and word[1:] and word not in _LABEL_STOP_WORDS:
                chosen.setdefault(stem(word), word)
        yield ", ".join(list(chosen.values())[:_LABEL_WORDS]) or "unnamed"
